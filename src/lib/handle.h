/* What is inside a struct cpudwell. */
#pragma once

#include "lib/source.h"

/* An event that the kernel counts by itself, and that is read on its own. */
struct kernel_event {
	int fd;
	size_t place; /* in a reading's counts, or ELSEWHERE */
};

#define ELSEWHERE SIZE_MAX /* it adds to a reading's elsewhere_ns */

struct cpudwell {
	uint64_t thread; /* the number of the thread that owns it */
	uint64_t serial;
	struct source *source; /* NULL if no event needs the PMU */
	bool uses_module, user_reads;
	struct kernel_event *kernel_events;
	size_t kernel_event_count;
	char *names[CPUDWELL_MAX_EVENTS];
	size_t event_count;
	uint64_t costs[2][CPUDWELL_MAX_EVENTS]; /* by a reading's in_user_mode */
};

/* Resolves and opens the events. If it fails, the handle still needs handle_close_events. */
struct error *handle_open_events(struct cpudwell *handle, const char *events, bool user_reads);
void handle_close_events(struct cpudwell *handle);

/* Fills in the costs, and settles whether user mode can read. */
struct error *handle_calibrate(struct cpudwell *handle);

/* Not 0 once the thread has opened a handle; never the same in two threads, or after a fork. */
extern __thread uint64_t thread_number;
