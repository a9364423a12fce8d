/* Event names, resolved: what the catalog hands to whoever opens counters. */
#pragma once

#include <linux/perf_event.h>

#include "model/counter.h"

/* An event as one PMU understands it. */
struct event_encoding {
	char pmu[32];	   /* empty for a core that has no PMU in sysfs */
	bool core_pmu;	   /* it takes one of a core's few hardware counters */
	bool per_cpu_only; /* uncore, energy: cannot follow threads; open it on each of `cpus` */
	/* Other core types have the same PMU, so only opening it on each of `cpus` confines it. */
	bool shares_pmu;
	/* Where it applies. One event's encodings overlap only if they are per_cpu_only. */
	struct cpuset cpus;
	/* type, config*, and the bits that modifiers set; whoever opens it sets the rest */
	struct perf_event_attr attr;
	char *unsupported; /* why these CPUs cannot count it, though others can; else NULL */
};

struct event_spec {
	struct counter counter; /* with `unsupported` set, it has no encodings */
	struct event_encoding *encodings;
	size_t encoding_count;
	int group;	   /* neighbours with the same number above 0 are scheduled together */
	bool weak_group;   /* the group may be split if it does not fit */
	bool optional;	   /* a default that is dropped if it would cause multiplexing */
	bool levels_given; /* the user chose user or kernel mode, so it must not be narrowed */
};

/* A zeroed list is empty. It owns all that it points to. */
struct event_list {
	struct event_spec *specs;
	size_t count;
	struct metric *metrics; /* those whose counters are all in the list */
	size_t metric_count;
};
