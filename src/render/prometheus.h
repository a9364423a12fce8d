/*
 * Running totals in Prometheus's text format. No counter ever goes down, no series that has
 * appeared goes away, and the machine bounds their number.
 */
#pragma once

#include <stdio.h>

#include "analysis/analysis.h"

/* Every file begins with this. */
#define PROMETHEUS_SIGNATURE "# HELP cpudwell_"

/* Frequencies beyond the first this many that a machine uses share the label "other". */
#define PROMETHEUS_MOST_FREQUENCIES 128

/* What a total of the summary cannot tell. Zeroed, it is that of a run that is just starting. */
struct prometheus {
	uint64_t interval_ns;
	uint64_t updated_at; /* nanoseconds since 1970 */
	uint64_t write_failures;
	bool stopped;

	struct event_total *events; /* by counter, then by CPU */
	struct cpuset counted;	    /* the CPUs that those are for, in order */
};

/* An on_step. It scales each interval's counts apart: an estimate over the run could go down. */
struct error *prometheus_on_step(void *prometheus, const struct findings *step);

void prometheus_write(FILE *file, const struct prometheus *prometheus,
		      const struct findings *total);

void prometheus_deinit(struct prometheus *prometheus);
