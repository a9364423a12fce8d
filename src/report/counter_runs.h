/* The counts of repeated runs, for their mean and spread. */
#pragma once

#include "report/counters.h"

/* A running mean and variance. A zeroed one is empty. */
struct spread {
	double count, mean, squares;
};

/* NAN is left out. */
void spread_add(struct spread *spread, double value);

/* The standard error of the mean, as a share of the mean. NAN with fewer than two values. */
double spread_error(const struct spread *spread);

/* Zeroed, it holds no runs. */
struct counter_runs {
	size_t count;
	struct summary *sum;
	struct spread elapsed;
	struct spread *totals, *parts; /* laid out as a counter_table's tallies are */
};

/* Every run has the same layout, and is seen through the same view. */
void counter_runs_add(struct counter_runs *runs, const struct stream_info *info,
		      const struct summary *summary, const struct counter_view *view);
void counter_runs_deinit(struct counter_runs *runs);
