/* Where a handle's PMU counts come from: perf, or the raw-register module. */
#pragma once

#include "host/sysroot.h"
#include "lib/cpudwell.h"
#include "lib/user_mode.h"
#include "model/event_spec.h"

/* How often a user-mode read is tried before the kernel is asked instead. */
#define USER_READ_ATTEMPTS 8

/* What is inside a struct cpudwell_reading. */
struct __attribute__((may_alias)) reading {
	uint64_t counts[CPUDWELL_MAX_EVENTS];
	uint64_t serial;       /* a handle's readings are numbered from 1 */
	uint64_t elsewhere_ns; /* the time spent on CPUs that lack one of the events */
	uint64_t switches;     /* changes whenever the thread may have left its CPU */
	uint32_t outages;      /* how often the counters were found to have been taken away */
	uint32_t cpu;
	enum cpudwell_status status;
	bool in_user_mode;
};

/* The core types that can count all of a handle's PMU events, and how. */
struct source_plan {
	struct core_plan {
		struct event_encoding *encodings[CPUDWELL_MAX_EVENTS];
	} * cores;
	size_t core_count;
	size_t places[CPUDWELL_MAX_EVENTS]; /* where each event goes in a reading's counts */
	const char *names[CPUDWELL_MAX_EVENTS];
	size_t event_count;
};

struct source {
	/* NULL where user mode cannot read. If it returns false, the kernel is asked. */
	bool (*read_in_user_mode)(struct source *source, struct reading *reading);
	enum cpudwell_status (*read_in_kernel)(struct source *source, struct reading *reading);

	/* Whether the difference between two good readings is the thread's own, and all of it. */
	enum cpudwell_status (*judge)(struct source *source, const struct reading *before,
				      const struct reading *after);
	void (*close)(struct source *source);
};

/*
 * `watch` is the calling thread's, or NULL to forbid user-mode reads. These set `out` even if they
 * fail, for the caller to close. Opening and closing happen under one lock.
 */
struct error *perf_source_open(const struct sysroot *root, const struct source_plan *plan,
			       struct thread_watch *watch, struct source **out);
struct error *module_source_open(const struct sysroot *root, const struct source_plan *plan,
				 struct thread_watch *watch, struct source **out);

/* Opens a perf event on the calling thread. `cpu` and `leader` may be -1. */
struct error *open_thread_event(const struct sysroot *root, struct perf_event_attr attr, int cpu,
				int leader, int *fd);
