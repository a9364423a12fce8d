/* What counter_open.c sets up, and counters.c reads. */
#pragma once

#include "perf/counter_sampler.h"
#include "perf/counter_targets.h"

struct counters {
	struct counter_plan plan;
	const struct event_list *events;
	bool planned, enabled, waits_for_exec, has_paused;
	int *cgroups;
	size_t cgroup_count;
	struct thread_list threads; /* when counting CPUs, one that stands for none */
	struct gauge *gauges;	    /* by thread, then by tap */
	size_t gauge_count;
	struct count *pending;	 /* by slot: read, but not pushed yet */
	struct sampler *sampler; /* with over_time */
	uint64_t read_at;
};

/* A gauge that cannot be opened because its thread or CPU is gone stays closed, with no error. */
struct error *gauge_open(struct counters *counters, struct gauge *gauge);

/* Forgets its totals too. */
void gauge_close(struct counters *counters, struct gauge *gauge);

/* Does nothing to a member of a group, which follows its leader. */
void gauge_enable(struct gauge *gauge, bool enabled);
