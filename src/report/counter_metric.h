/* Metrics, worked out only from counts that describe the same thing. */
#pragma once

#include "report/counter_table.h"

/* The cgroup that a counter counts, or NULL. */
const char *counter_cgroup(const struct counter_layout *layout, size_t counter);

/* Whether the metric is shown on this counter's row. */
bool metric_is_beside(const struct metric *metric, const struct counter *counter);

/*
 * The metric in one part of a table, from the counters that have the same modifiers, cgroup and
 * clusters as the one that it is `beside`. NAN if any of them is not known.
 */
double metric_value(const struct metric *metric, const struct counter_layout *layout,
		    const struct counter_table *table, size_t beside, size_t part,
		    uint64_t elapsed_ns);
