/*
 * A text trace, read once. What it can measure, and how its states are encoded, is known only at
 * its end, so its events wait in a spill, beside the facts that were gathered on the way.
 */
#pragma once

#include "import/payload.h"
#include "import/spill.h"
#include "import/states.h"

struct trace_cpu {
	uint64_t last_time;  /* of the latest line that it logged; 0 if there is none */
	uint64_t first_seen; /* when an event first showed what was running; 0 if none has */
	bool starts_idle;
	uint32_t running;
	bool running_known;
	bool in_gap;
	uint64_t lost; /* in that gap */
};

/* A gap begins before its notice, by any length of time. */
struct gap_start {
	uint64_t time;
	uint16_t cpu;
};

struct trace {
	struct spill *spill;
	struct roster *roster;
	struct gap_start *gap_starts;
	size_t gap_start_count;

	uint64_t first_time, last_time;
	uint64_t lines, event_lines;
	uint64_t counts[IMPORT_KIND_COUNT];
	uint64_t broken_switches; /* those that take off a thread that was not running */
	struct state_evidence states;
	struct cpuset named_cpus;
	bool gives_processes;
	bool cut_short;
	bool abandoned; /* so much text came without an event that the rest was not read */

	/* Where something looked like an event but could not be read; 0 if nothing did. */
	uint64_t first_unreadable_line;

	/* From the text around the events */
	const char *format;
	struct machine machine; /* only its text */
	uint32_t cpu_count, online_cpu_count;
	bool wrapped;	       /* so some CPUs' events begin later than others' */
	uint64_t overwritten;  /* and not yet counted as lost */
	bool lists_migrations; /* they were being recorded, whether or not there were any */

	uint16_t unfinished_cpu;
	char *unfinished; /* a line that may go on, because a name in it holds a line break */
	struct trace_cpu cpus[MAX_CPUS];
};

struct trace *trace_new(void);
void trace_free(struct trace *trace);

struct error *trace_add_line(struct trace *trace, const char *line);
struct error *trace_finish(struct trace *trace);

/* Events are missing between the CPU's last line and its next. */
void trace_note_loss(struct trace *trace, uint32_t cpu, uint64_t count);

/* Takes what it can from a line that is no event: headers and notices. */
void trace_read_note(struct trace *trace, const char *line);

/* Switches that mostly do not follow from one another were filtered, and say nothing of a CPU. */
static inline bool trace_has_switches(const struct trace *trace)
{
	return trace->counts[EVENT_SWITCH] > 4 * trace->broken_switches;
}

/* Fills in the machine and the sources. `clusters` may be NULL. */
struct error *trace_describe(const struct trace *trace, const char *clusters,
			     struct stream_info *info);

/* Feeds the sink's `events` the whole window. */
struct error *trace_replay(struct trace *trace, const struct stream_info *info, struct sink *sink);
