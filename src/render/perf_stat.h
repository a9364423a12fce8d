/* A report's counters in perf stat's formats for programs: -x and -j. */
#pragma once

#include <stdio.h>

#include "report/value.h"

struct perf_stat_format {
	const char *separator; /* NULL for JSON lines */
	bool intervals;	       /* each line starts with the time at which its step ended */
};

/* `report` is a whole window or a step. */
void perf_stat_write(FILE *file, const struct value *report, const struct perf_stat_format *format);
