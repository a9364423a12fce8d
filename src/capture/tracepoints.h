/* The tracepoints that we follow, and their layouts in the running kernel. */
#pragma once

#include "capture/hits.h"

enum tracepoint {
	TRACE_SWITCH,
	TRACE_WAKEUP,
	TRACE_IDLE,
	TRACE_MIGRATE,
	TRACE_WAKEUP_NEW,
	TRACE_FORK,
	TRACE_EXEC,
	TRACE_FREQUENCY,
	TRACE_LIMITS,
	TRACE_HOTPLUG,
	TRACE_SUSPEND,
	TRACEPOINT_COUNT
};

#define MAX_TRACEPOINT_FIELDS 5

struct tracepoint_layout {
	uint16_t id; /* 0 if it is not followed */
	uint16_t least_size;
	struct tracepoint_field {
		uint16_t offset, size;
		bool elsewhere; /* it holds the place of a string, not the string */
	} fields[MAX_TRACEPOINT_FIELDS];
};

struct tracepoints {
	struct tracepoint_layout layouts[TRACEPOINT_COUNT];
	const struct sysroot *tracefs;
	char *strings; /* printk_formats, once it has been needed */
};

/* Fails if the scheduler's are missing. tracefs outlives the tracepoints. */
struct error *tracepoints_load(const struct sysroot *tracefs, bool frequency, bool suspend,
			       struct tracepoints *out);
void tracepoints_deinit(struct tracepoints *tracepoints);

/* Whether this address, from suspend_resume's action, is that of "machine_suspend". */
bool tracepoints_is_machine_suspend(struct tracepoints *tracepoints, uint64_t action);

/* Passes on one raw record. hit.tid comes from the record. Anything malformed is ignored. */
void tracepoints_decode(struct tracepoints *tracepoints, struct hits *hits, struct hit hit,
			const char *bytes, size_t size);
