/* Counts by counter and by part of the machine, with multiplexing allowed for. */
#pragma once

#include "base/units.h"
#include "report/counters.h"

enum count_status {
	COUNT_EXACT,
	COUNT_SCALED,	   /* an estimate */
	COUNT_DID_NOT_RUN, /* there was no time in which to count */
	COUNT_STARVED,	   /* there was, but the event had no hardware counter */
	COUNT_UNREAD,	   /* it had one, but too much of what it counted was never read */
	COUNT_DEAD,	   /* it stood still when it cannot have */
	COUNT_DETACHED,	   /* the kernel took it off some of the command's processes */
	COUNT_UNSUPPORTED,
};

/* The sum of some of one counter's slots. */
struct tally {
	struct count count;
	double estimated;	       /* what was missed while multiplexed out */
	uint64_t unknown_ns;	       /* the part of wanted_ns for which there is no estimate */
	uint64_t weight_ns, unread_ns; /* as in struct span_count */
	bool detached;
	bool interpolated;     /* a reading lies across an end of the span */
	double per_second;     /* of wanted_ns, summed over the slots */
	uint64_t cluster_mask; /* the clusters that can count it, modulo 64 */
	size_t slots;	       /* those that can count */
	const char *refusal;   /* why one of the others cannot */
	size_t dead_count;
	const struct counter_slot *dead; /* one of them */
};

struct counter_part {
	struct label name; /* as perf writes it: CPU3, S0-D0-C1 */
	int index;	   /* of the CPU, cluster or thread; else of its first CPU */
	int cpu_count;
};

struct counter_table {
	struct counter_part *parts;
	size_t part_count;
	struct tally *tallies;
};

/* SPLIT_NONE gives one part, the total. Slots that belong to no one part are left out. */
struct counter_table counter_table_new(const struct stream_info *info,
				       const struct summary *summary, enum counter_split split,
				       bool no_scale);
void counter_table_deinit(struct counter_table *table);

#define AUTO_TABLE __attribute__((cleanup(counter_table_deinit)))

static inline size_t counter_table_cell(const struct counter_table *table, size_t counter,
					size_t part)
{
	return counter * table->part_count + part;
}

static inline const struct tally *counter_table_at(const struct counter_table *table,
						   size_t counter, size_t part)
{
	return &table->tallies[counter_table_cell(table, counter, part)];
}

enum count_status tally_status(const struct tally *tally);

/* Before the counter's own scale is applied. NAN unless it is exact or scaled. */
double tally_value(const struct tally *tally);
