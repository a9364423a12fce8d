#include "analysis/usage.h"

#include <string.h>

#include "base/memory.h"

void usage_add(struct usage *sum, const struct usage *more, size_t cluster_count)
{
	sum->in_command |= more->in_command;
	sum->run_ns += more->run_ns;
	sum->wait_ns += more->wait_ns;
	sum->worst_wait_ns = MAX(sum->worst_wait_ns, more->worst_wait_ns);
	sum->switches += more->switches;
	sum->delayed_command_ns += more->delayed_command_ns;
	for (size_t i = 0; i < cluster_count; i++)
		sum->cluster_ns[i] += more->cluster_ns[i];
}

void usage_table_take(struct usage_table *table, struct usage *row, size_t cluster_count)
{
	size_t size = usage_size(cluster_count);

	bool wanted = table && (row->run_ns || row->wait_ns);

	if (wanted && row->run_ns < table->least_run_ns)
		usage_table_omit(table, row);
	else if (wanted)
		*ARRAY_PUSH(table->rows, table->count) = memcpy(xcalloc(1, size), row, size);
	memset((char *)row + offsetof(struct usage, run_ns), 0,
	       size - offsetof(struct usage, run_ns));
}

static int by_rank(const void *first, const void *second)
{
	const struct usage *a = *(struct usage *const *)first, *b = *(struct usage *const *)second;

	return COMPARE(b->run_ns, a->run_ns) ?: COMPARE(b->wait_ns, a->wait_ns) ?: COMPARE(a->tid, b->tid) ?: COMPARE(a->pid, b->pid);
}

void usage_table_omit(struct usage_table *table, const struct usage *row)
{
	table->omitted++;
	table->omitted_run_ns += row->run_ns;
	table->omitted_wait_ns += row->wait_ns;
}

void usage_table_rank(struct usage_table *table, size_t keep)
{
	if (table->count)
		qsort(table->rows, table->count, sizeof(*table->rows), by_rank);
	while (table->count > keep) {
		struct usage *row = table->rows[--table->count];

		usage_table_omit(table, row);
		table->least_run_ns = row->run_ns;
		free(row);
	}
}

static void table_deinit(struct usage_table *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->rows[i]);
	free(table->rows);
	*table = (struct usage_table){0};
}

void usage_tables_deinit(struct usage_tables *tables)
{
	table_deinit(&tables->threads);
	table_deinit(&tables->processes);
}
