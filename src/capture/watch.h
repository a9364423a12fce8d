/*
 * The last stage of a capture. It sees the merged events on their way to the sink, follows CPUs
 * through hotplug, keeps time running through suspend, and notes what the capture must repair.
 */
#pragma once

#include "capture/hits.h"

struct watch {
	struct sink sink;
	struct sink *next;
	struct watched_cpu {
		enum {
			CPU_TRACED,
			CPU_LEAVING,
			CPU_GONE,
			CPU_ARRIVING
		} phase;
		uint64_t checked_at; /* notices from before this are old news */
	} * cpus;
	struct cpuset to_check; /* CPUs that may have gone or come back */
	bool needs_snapshot;
	uint64_t slept_at_start,
		slept; /* CLOCK_MONOTONIC stops during suspend; stream time does not */
};

void watch_init(struct watch *watch, const struct machine *machine, struct sink *next);
void watch_deinit(struct watch *watch);
