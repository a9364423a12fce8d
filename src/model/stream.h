/* A stream is a description of where it came from, then events in order of time. */
#pragma once

#include "base/error.h"
#include "model/counter.h"
#include "model/event.h"
#include "model/machine.h"

enum measure {
	MEASURE_FREQUENCY,
	MEASURE_IDLE,
	MEASURE_DEPTH,
	MEASURE_COUNT
};

/* How a measure was obtained. Recordings store these numbers. */
enum source {
	SOURCE_NONE,
	SOURCE_TRACEPOINT,
	SOURCE_MEASURED,      /* averages from counters */
	SOURCE_KERNEL_TOTALS, /* differences of the kernel's cumulative residency */
	SOURCE_APPROXIMATE,   /* depth without migrations, or from sched_waking */
};

/* The reason for every measure when the user wanted none. */
#define ONLY_COUNTERS "only counters were asked for"

struct provenance {
	enum source source;
	char reason[200]; /* why it is not SOURCE_TRACEPOINT, or not for every CPU; else empty */
};

/* A zeroed one is empty. It owns all that it points to. */
struct stream_info {
	struct machine machine;
	struct counter_layout counters;
	struct provenance measures[MEASURE_COUNT];
	char transport[32];   /* "perf", "bpf", "ftrace text"; empty if nothing was traced */
	char remedy[200];     /* one line on how to get what is missing, or empty */
	char **argv;	      /* the command, ending in NULL; NULL if there was none */
	char unfollowed[200]; /* why the command's threads could not be followed, or empty */
	uint64_t started_at;  /* nanoseconds since 1970, or 0 */
	uint32_t own_tid;     /* the capturing thread, whose wake-ups perf may not deliver, or 0 */
};

void stream_info_deinit(struct stream_info *info);

const char *measure_name(enum measure measure);
const char *source_name(enum source source);

/*
 * Where a stream goes. `begin` comes once, first, and `info` outlives the sink's use. A source
 * may still correct `measures` later, as an importer does when it has seen the whole trace.
 * Events name only CPUs below machine.cpu_limit and slots of the layout, and never go back in time:
 * a source that reads a file makes sure of that.
 */
struct sink {
	struct error *(*begin)(struct sink *sink, const struct stream_info *info);
	struct error *(*events)(struct sink *sink, const struct event *events, size_t count);
};
