/* The state of a capture, shared by the files that make up the driver. */
#pragma once

#include "capture/child.h"
#include "capture/delivered.h"
#include "capture/kernel_totals.h"
#include "capture/transport.h"
#include "capture/watch.h"
#include "host/throttling.h"

/* The cumulative figures at the start of a span. */
struct baselines {
	struct kernel_totals kernel;
	uint64_t kernel_time, kernel_slept; /* where the kernel's totals begin in the stream */
	uint64_t switches_outside, switches_inside;
	uint64_t own_cpu_ns, own_wakeups;
};

struct capture {
	const struct capture_plan *plan;
	struct sysroot root;
	struct stream_info info;
	struct event_list events;
	struct counter_options counter_options;
	struct counters *counters;
	struct delivered *delivered;
	struct transport *transport; /* NULL if nothing is traced */
	struct merger *merger;
	struct watch watch;
	bool begun, global_ids;
	uint64_t next_snapshot; /* not before this */

	struct inheritance inheritance;
	int signal_fd, hotplug_fd, resume_fd;
	int interruption;
	bool interrupted, resized; /* and not yet reported */

	struct child child;
	struct throttling *throttling;
	struct baselines baselines;
	uint64_t lost;	   /* as far as the stream has been told */
	struct hits *hits; /* NULL if only counters were asked for */
};

/* sources.c: starts the best tracing there is, and says in the info what each measure rests on. */
struct error *sources_open(struct capture *capture);

/* upkeep.c: passes on the events up to `horizon`. */
struct error *upkeep_flush(struct capture *capture, uint64_t horizon);

/* upkeep.c: the same up to about now, and repairs what hotplug and loss have broken. */
struct error *upkeep_run(struct capture *capture);
