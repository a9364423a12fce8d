/* What serves counts: perf_event_open, or the Arm raw-register module. */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include "host/sysroot.h"
#include "model/event.h"

#define NO_HANDLE (-1)

/* One event in one place. The fields mean what perf_event_open's arguments do. */
struct counter_request {
	struct perf_event_attr attr;
	pid_t pid;
	int cpu;
	int leader; /* a handle, or NO_HANDLE */
	unsigned long flags;
};

struct counter_backend {
	/*
	 * Returns a handle from 0 up, or minus an errno: ENOENT for an event that the CPU does not
	 * have, ENOSPC if it has no counter left, ENODEV if it is offline.
	 */
	int (*open)(struct counter_backend *backend, const struct counter_request *request);

	/* The totals since it was opened; wanted_ns is the time for which it was enabled. */
	bool (*read)(struct counter_backend *backend, int handle, struct count *total);

	/* Called for leaders. NULL if events count from the moment that they are opened. */
	void (*enable)(struct counter_backend *backend, int handle, bool enabled);

	void (*close)(struct counter_backend *backend, int handle);

	/* Every handle has been closed by then. NULL if there is nothing to free. */
	void (*free)(struct counter_backend *backend);
};

/* Its handles are descriptors. */
struct counter_backend *perf_backend(void);

/*
 * NULL if the module is not loaded, or not open to this user; module_diagnose explains its errors.
 * It is asked for core events only, with a pid of -1 and no leader, and it keeps counting across
 * hotplug by itself.
 */
struct counter_backend *module_backend_new(const struct sysroot *root);
