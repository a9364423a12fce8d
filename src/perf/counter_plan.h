/*
 * What to open, and where. A plan is made in three steps, each in a file of its own: find what
 * the kernel accepts, fit the groups to the hardware, and place each event on CPUs.
 */
#pragma once

#include "perf/counter_backend.h"
#include "perf/counters.h"

/* One event in one place. If it follows threads, it is opened once for each. */
struct tap {
	const struct event_encoding *encoding; /* NULL for a trigger: see counter_sampler.h */
	uint32_t counter, slot;
	int cpu;	    /* NO_INDEX: wherever its PMU is */
	int cluster;	    /* NO_INDEX for a PMU that belongs to no core */
	int leader;	    /* an earlier tap, or NO_INDEX */
	bool follows;	    /* it counts threads, not a CPU */
	bool multiplexable; /* it, or its group, competes for hardware */
};

struct counter_plan {
	const struct sysroot *root;
	const struct machine *machine;
	const struct counter_options *options;
	enum counter_scope scope;
	struct counter_backend *module; /* serves the core events, if set */
	struct cpuset cpus;		/* those to count on */

	/* The events, amended: an owned copy. Those with equal groups are scheduled together. */
	struct event_spec *specs;
	size_t spec_count;
	bool crowded; /* the core events cannot all count at once */
	int clock;    /* the counter that times the threads on each CPU, or NO_INDEX */

	struct tap *taps;
	size_t tap_count;
	struct counter_slot *slots; /* of one thread; their strings belong to the specs */
	size_t slot_count;

	/*
	 * The first open and last close of a software event patch the kernel's code, and those of a
	 * tracepoint also wait for grace periods. An idle event of each kind spares all the others.
	 */
	struct anchors {
		int *handles;
		size_t count;
	} software, tracepoints;
};

/* Set root, machine, options and scope first. On failure, deinit it all the same. */
struct error *counter_plan_make(struct counter_plan *plan, const struct event_list *events);
void counter_plan_deinit(struct counter_plan *plan);

struct error *counter_plan_fit(struct counter_plan *plan);
void counter_plan_place(struct counter_plan *plan);

struct counter_backend *counter_plan_backend(const struct counter_plan *plan,
					     const struct event_encoding *encoding);

/* Opens a request, and closes it unless it is needed as an anchor. Returns 0 or an errno. */
int counter_plan_try(struct counter_plan *plan, struct counter_backend *backend,
		     const struct counter_request *request);

/* Why the backend refused a request. */
struct error *counter_plan_diagnose(const struct counter_plan *plan,
				    const struct event_encoding *encoding,
				    const struct counter_request *request, int errnum);

/* A request like the real ones, for trying an event out without counting anything. */
struct counter_request counter_plan_trial(const struct counter_plan *plan,
					  const struct event_encoding *encoding, int cpu);

/* The first of these CPUs that is online and counted on, or -1. */
int counter_plan_first_cpu(const struct counter_plan *plan, const struct cpuset *cpus);

/* The encoding that applies on a CPU, or NULL. It may be unsupported. */
const struct event_encoding *spec_encoding_on(const struct event_spec *spec, int cpu);

/* Whether it will be opened and needs one of a core's hardware counters. */
bool spec_is_core(const struct event_spec *spec);

/* Whether it is an energy or uncore event, which belongs to no core. */
bool spec_is_chip_wide(const struct event_spec *spec);

/* Leaves an optional event out of the results. */
void spec_drop(struct event_spec *spec);
