/* How much threads and processes ran and waited. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/event.h"

/* Of those that have exited, only this many of the busiest keep a row of their own. */
#define MAX_EXITED_ROWS ((size_t)1000)

struct usage {
	uint32_t tid; /* 0 in a process's row */
	uint32_t pid; /* 0 if not known */
	char name[THREAD_NAME_SIZE];
	bool in_command;
	uint64_t run_ns, wait_ns, worst_wait_ns, switches;
	uint64_t delayed_command_ns; /* it ran while a thread of the command waited for that CPU */
	uint64_t cluster_ns[];	     /* run time by cluster */
};

/* Busiest first. Rows with no time are left out. A zeroed table is empty. */
struct usage_table {
	struct usage **rows;
	size_t count;
	uint64_t least_run_ns; /* a row with less can no longer be among the busiest */
	uint64_t omitted, omitted_run_ns, omitted_wait_ns; /* exited, and beyond MAX_EXITED_ROWS */
};

struct usage_tables {
	struct usage_table threads, processes;
};

static inline size_t usage_size(size_t cluster_count)
{
	return sizeof(struct usage) + cluster_count * sizeof(uint64_t);
}

void usage_add(struct usage *sum, const struct usage *more, size_t cluster_count);

/* Zeroes the row's figures, after copying it to the table if there is one and it has any time. */
void usage_table_take(struct usage_table *table, struct usage *row, size_t cluster_count);

/* Counts a row among the omitted ones. */
void usage_table_omit(struct usage_table *table, const struct usage *row);

/* Sorts the rows, and folds those after the first `keep` into the omitted ones. */
void usage_table_rank(struct usage_table *table, size_t keep);

void usage_tables_deinit(struct usage_tables *tables);
