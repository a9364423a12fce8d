/* The figure that perf stat prints at the end of a row, under the words that it uses. */
#pragma once

#include "report/value.h"

struct perf_metric {
	double value;
	int decimals;
	const char *unit; /* NULL if the row has none */
};

/* `row` is number `index` of the counters of `part`, which may be a whole report. */
struct perf_metric perf_metric_of(const struct value *part, const struct value *row, size_t index);
