/* What happened in one span of a stream. Summaries of one analysis can be added together. */
#pragma once

#include "analysis/histogram.h"
#include "model/stream.h"

/* A CPU's time by level. Each adds up to the span's duration. */
enum cpu_breakdown {
	CPU_DEPTH,
	CPU_ACTIVITY,	       /* enum activity */
	CPU_IDLE,	       /* 0 is active, and 1 + n is idle state n */
	CPU_FREQUENCY,	       /* a frequency level: see summary.khz */
	CPU_ACTIVE_FREQUENCY,  /* the same, or 0 while idle */
	CPU_COMMAND_FREQUENCY, /* the same, or 0 while the command is not running there */
	CPU_CAP,	       /* the frequency level of a limit below the hardware's, or 0 */
	CPU_BREAKDOWNS
};

enum activity {
	ACTIVITY_NONE,
	ACTIVITY_BUSY,	  /* a thread other than the idle task is running */
	ACTIVITY_STALLED, /* the idle task is, though threads are runnable there */
};

#define FIRST_CPU_TOTAL TOTAL_FREQUENCY_NS

struct cpu_summary {
	struct histogram time[CPU_BREAKDOWNS];
	struct histogram idle_entries, short_sleeps; /* counts by idle state */
	/* By idle state or frequency level, else at 0. Empty unless the stream gave that total. */
	struct histogram totals[TOTAL_KIND_COUNT - FIRST_CPU_TOTAL];
	uint64_t switches, frequency_changes, command_run_ns;
};

/* A cluster's or the system's time by the sum over its CPUs. */
enum group_breakdown {
	GROUP_DEPTH,
	GROUP_BUSY_CPUS,
	GROUP_AWAKE_CPUS, /* those in no idle state */
	GROUP_BREAKDOWNS
};

struct group_summary {
	struct histogram time[GROUP_BREAKDOWNS];
};

/* What one counter slot counted in a span. */
struct span_count {
	struct count count;
	uint64_t weight_ns; /* the time in which it can have counted: a core's time awake */
	uint64_t unread_ns; /* the part of that for which no reading came */
	bool starts_in_reading, ends_in_reading; /* so that its share of that one is an estimate */
};

/* Sums the amounts, and leaves the ends as they are. */
static inline void span_count_add(struct span_count *sum, const struct span_count *more)
{
	count_add(&sum->count, &more->count);
	sum->weight_ns += more->weight_ns;
	sum->unread_ns += more->unread_ns;
}

struct summary {
	uint64_t start_ns; /* from the window's opening */
	uint64_t duration_ns;
	bool cut_short;

	struct cpuset selected;	  /* the CPUs that it covers */
	struct cpu_summary *cpus; /* by CPU number */
	struct group_summary *clusters, system;
	struct histogram imbalance; /* at level 1 while a thread queues and another CPU has none */
	uint32_t *khz;		    /* by frequency level, from 1 up */
	int frequency_limit;

	bool has_command; /* some thread was followed as part of one */
	struct histogram command_depth;
	uint64_t command_wait_ns;

	struct span_count *counts; /* by counter slot */
	uint64_t hits, repairs;
	uint64_t totals[FIRST_CPU_TOTAL];
	uint32_t totals_given; /* a bit for each */

	int cpu_limit;
	size_t cluster_count, slot_count;
};

struct summary *summary_new(const struct stream_info *info);
void summary_free(struct summary *summary);
void summary_clear(struct summary *summary);

/* `more` follows `sum` in time. */
void summary_add(struct summary *sum, const struct summary *more);

void cpu_summary_add(struct cpu_summary *sum, const struct cpu_summary *more);
void cpu_summary_deinit(struct cpu_summary *cpu);

static inline bool summary_has_total(const struct summary *summary, enum total_kind kind)
{
	return summary->totals_given >> kind & 1;
}

static inline const struct histogram *cpu_total(const struct cpu_summary *cpu, enum total_kind kind)
{
	return &cpu->totals[kind - FIRST_CPU_TOTAL];
}
