/* An open tap, and how much of its time it lost to multiplexing. */
#pragma once

#include "perf/counter_plan.h"

/* Its counts and times are totals since it was opened. */
struct gauge {
	const struct tap *tap;
	struct counter_backend *backend;
	const struct gauge *leader; /* or NULL */
	pid_t thread;
	size_t slot; /* in the layout */
	int handle;
	struct count latest; /* as the backend gave it */
	uint64_t missed_ns;  /* there was something to count, and it had no counter */
	uint64_t failed_ns;  /* it could not even be read */
	struct count taken;  /* handed on so far; its wanted_ns holds only the time missed */
};

/* Works out missed_ns. `gauges` are those of one thread, one for each tap. */
void gauges_settle(const struct counter_plan *plan, struct gauge *gauges);

/* The same for one that does not follow threads. */
void gauge_settle(struct gauge *gauge);

/* Adds what is new since the last call to `sum`. */
void gauge_take(struct gauge *gauge, struct count *sum);
