/*
 * libcpudwell counts events in a region of the calling thread's own code:
 *
 *	cpudwell_read(counters, &before);
 *	work();
 *	cpudwell_read(counters, &after);
 *	status = cpudwell_difference(counters, &before, &after, counts);
 *
 * A handle belongs to the thread that opened it. The library prints nothing, installs no signal
 * handler and never ends the program.
 */
#ifndef CPUDWELL_H
#define CPUDWELL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define CPUDWELL_MAX_EVENTS 16

/* A flag for cpudwell_open: read through the kernel even where user mode could. */
#define CPUDWELL_NO_USER_READS 1U

struct cpudwell;

/* Means something only to cpudwell_difference, with the handle that filled it. */
struct cpudwell_reading {
	uint64_t opaque[CPUDWELL_MAX_EVENTS + 8];
};

enum cpudwell_status {
	CPUDWELL_OK,
	CPUDWELL_MIGRATED,     /* the thread ran on a CPU that these counters do not cover */
	CPUDWELL_SWITCHED_OUT, /* the counters are the CPU's, and other threads had it meanwhile */
	CPUDWELL_NOT_COUNTING, /* the counters were taken away for a while */
	CPUDWELL_MISUSED       /* another thread, a forked child, or readings out of order */
};

/* How the PMU is read. Events that the kernel counts in software always take a system call. */
enum cpudwell_method {
	CPUDWELL_PERF_SYSTEM_CALL,
	CPUDWELL_PERF_USER_MODE,
	CPUDWELL_MODULE_SYSTEM_CALL,
	CPUDWELL_MODULE_USER_MODE
};

/*
 * `events` is a list as for "cpudwell stat -e", such as "cycles,instructions". PMU events count
 * user mode only, unless they end in ":k" or ":uk". On failure, returns NULL, sets errno, and
 * writes the cause and the remedy to `why`, which may be NULL.
 */
struct cpudwell *cpudwell_open(const char *events, unsigned int flags, char *why, size_t why_size);

/* Any thread may close a handle that is no longer in use. NULL is allowed. */
void cpudwell_close(struct cpudwell *counters);

/* If this fails, cpudwell_difference says why. */
void cpudwell_read(struct cpudwell *counters, struct cpudwell_reading *reading);

/*
 * Writes one count for each event: what happened between the readings, less the cost of reading,
 * and never below zero. Unless the result is CPUDWELL_OK, `counts` is left alone.
 */
__attribute__((warn_unused_result)) enum cpudwell_status
cpudwell_difference(struct cpudwell *counters, const struct cpudwell_reading *before,
		    const struct cpudwell_reading *after, uint64_t *counts);

/* What cpudwell_difference takes off: the least that an empty region counted at opening. */
uint64_t cpudwell_read_cost(const struct cpudwell *counters, size_t event);

size_t cpudwell_event_count(const struct cpudwell *counters);

/* NULL past the last event. */
const char *cpudwell_event_name(const struct cpudwell *counters, size_t event);

enum cpudwell_method cpudwell_read_method(const struct cpudwell *counters);

const char *cpudwell_status_text(enum cpudwell_status status);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
