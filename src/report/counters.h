/* Counts as rows: scaled, summed and split. */
#pragma once

#include "analysis/summary.h"
#include "report/value.h"

/* What gets a set of rows of its own. */
enum counter_split {
	SPLIT_NONE,
	SPLIT_CPU,
	SPLIT_CORE,
	SPLIT_CLUSTER,
	SPLIT_DIE,
	SPLIT_SOCKET,
	SPLIT_THREAD,
};

struct counter_runs;

/* Zeroed: totals, with the split by cluster. */
struct counter_view {
	bool no_scale;
	bool ungrouped;			 /* text gives whole counts without separators */
	enum counter_split split;	 /* adds "counter_parts" */
	const struct counter_runs *runs; /* if set, their means stand in for the summary's counts */
};

/* Adds "counters", and whatever else is made of counts alone. */
void report_add_counters(struct value *report, const struct stream_info *info,
			 const struct summary *summary, const struct counter_view *view);

/*
 * The command's time on a cluster's CPUs (NO_INDEX: on all), from counters alone, and its cycles
 * there in user and kernel mode together. NAN if the counts do not tell.
 */
double counted_run_ns(const struct stream_info *info, const struct summary *summary, int cluster);
double counted_cycles(const struct stream_info *info, const struct summary *summary, int cluster);
