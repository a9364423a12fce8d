/* The tables of threads and processes. */
#include "base/memory.h"
#include "base/units.h"
#include "report/sections.h"

#define COMMAND_THREADS 10

static void add_row(struct value *table, const struct findings *findings, const struct usage *usage)
{
	bool waits_known = findings->info->measures[MEASURE_DEPTH].source != SOURCE_NONE;
	struct value *row = value_add_record(table, NULL);

	if (usage->tid)
		value_add_integer(row, "tid", usage->tid);
	value_known_if(value_add_integer(row, "pid", usage->pid), usage->pid);
	value_add_text(row, "name", text_or_unknown(usage->name));
	value_add_flag(row, "in_command", usage->in_command);
	value_add_duration(row, "run_ns", usage->run_ns);
	value_known_if(value_add_duration(row, "wait_ns", usage->wait_ns), waits_known);
	value_known_if(value_add_duration(row, "worst_wait_ns", usage->worst_wait_ns), waits_known);
	value_add_integer(row, "switches", (int64_t)usage->switches);

	struct value *clusters = value_add_record(row, "cluster_ns");

	for (size_t i = 0; i < findings->summary->cluster_count; i++)
		value_add_duration(clusters, format_label("%zu", i).text, usage->cluster_ns[i]);
}

/* What has no row is summed, so that the table and the rest make the whole. */
static void add_table(struct value *parent, const char *key, const struct findings *findings,
		      const struct usage_table *usage, size_t most_rows)
{
	struct value *table = value_add_list(parent, key);
	struct usage_table rest = *usage;

	for (size_t i = 0; i < usage->count; i++) {
		if (i < most_rows)
			add_row(table, findings, usage->rows[i]);
		else
			usage_table_omit(&rest, usage->rows[i]);
	}
	struct value *others = value_add_record(parent, format_label("other_%s", key).text);

	value_add_integer(others, "count", (int64_t)rest.omitted);
	value_add_duration(others, "run_ns", rest.omitted_run_ns);
	value_known_if(value_add_duration(others, "wait_ns", rest.omitted_wait_ns),
		       findings->info->measures[MEASURE_DEPTH].source != SOURCE_NONE);
}

void add_usage(struct value *parent, const struct findings *findings, size_t most_rows)
{
	if (!findings->usage || !findings->info->transport[0])
		return;
	add_table(parent, "threads", findings, &findings->usage->threads, most_rows);
	add_table(parent, "processes", findings, &findings->usage->processes, most_rows);
}

static int by_delay(const void *a, const void *b)
{
	return COMPARE((*(struct usage *const *)b)->delayed_command_ns,
		       (*(struct usage *const *)a)->delayed_command_ns);
}

/* The processes that held a CPU while the command waited for it. */
static void add_rivals(struct value *command, const struct usage_table *processes)
{
	struct value *table = value_add_list(command, "waited_behind");
	AUTO_FREE struct usage **rivals = NULL;
	size_t count = 0;

	for (size_t i = 0; i < processes->count; i++)
		if (processes->rows[i]->delayed_command_ns)
			*ARRAY_PUSH(rivals, count) = processes->rows[i];
	if (count)
		qsort(rivals, count, sizeof(*rivals), by_delay);
	for (size_t i = 0; i < MIN(count, COMMAND_THREADS); i++) {
		struct value *row = value_add_record(table, NULL);

		value_add_integer(row, "pid", rivals[i]->pid);
		value_add_text(row, "name", text_or_unknown(rivals[i]->name));
		value_add_duration(row, "delay_ns", rivals[i]->delayed_command_ns);
	}
}

void add_command_threads(struct value *command, const struct findings *findings)
{
	if (!findings->usage || !findings->summary->has_command) {
		value_add_unknown(command, "threads");
		return;
	}
	const struct usage_table *usage = &findings->usage->threads;
	struct value *table = value_add_list(command, "threads");

	for (size_t i = 0, listed = 0; i < usage->count && listed < COMMAND_THREADS; i++) {
		if (!usage->rows[i]->in_command)
			continue;
		add_row(table, findings, usage->rows[i]);
		listed++;
	}
	add_rivals(command, &findings->usage->processes);
}
