/* Counters, planned for each PMU and each CPU, whatever opens them. */
#pragma once

#include <sys/types.h>

#include "host/sysroot.h"
#include "model/event_spec.h"
#include "model/merger.h"

/* Zeroed, it counts the command's process tree from exec on. */
struct counter_options {
	bool system_wide;
	const struct cpuset *cpus; /* only these; NULL for all */
	const pid_t *attached;	   /* count these running processes instead of a command */
	size_t attached_count;
	bool attached_threads; /* they are single threads */
	char *const *cgroups;  /* ending in NULL: one for all the events, or one for each */
	bool per_cpu, per_thread, no_inherit;
	bool start_disabled; /* until counters_enable */
	bool over_time;	     /* counters_drain yields counts, and wakes no sleeping core */
	bool time_on_cpus;   /* nothing is traced: find out where the command ran */
	bool required;	     /* it is an error if this user may count nothing at all */
	int reserved;	     /* hardware counters on each core that are taken by others */
};

struct counters;

/* All the arguments outlive the counters. */
struct counters *counters_new(const struct sysroot *root, const struct machine *machine,
			      const struct event_list *events,
			      const struct counter_options *options);
void counters_free(struct counters *counters);

/*
 * Opens the counters. `command` is a child that has not run exec yet, or 0. The first call fills
 * `layout`; later ones, for further commands, keep to it. An event that this machine cannot count
 * is no error: the layout says why. A group that cannot be scheduled is one.
 */
struct error *counters_open(struct counters *counters, pid_t command,
			    struct counter_layout *layout);

void counters_enable(struct counters *counters, bool enabled);

/*
 * Pushes EVENT_COUNTs at `time`, on LANE_CONTROL, with what was counted since the last read; NULL
 * discards that. It interrupts every CPU that is counting.
 */
void counters_read(struct counters *counters, uint64_t time, struct merger *out);

/*
 * The CPU time for which the command's counters had been with it at the last read. 0 if they were
 * not meant to follow all of its tree from start to end.
 */
uint64_t counters_followed_ns(const struct counters *counters);

/* Called at least once a second. Pushes what over_time has gathered. */
void counters_drain(struct counters *counters, struct merger *out);

/* The kernel leaves a CPU's events dead once it has been offline. */
void counters_cpu_returned(struct counters *counters, int cpu);
