#include "report/counters.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "report/counter_metric.h"
#include "report/counter_runs.h"

struct rows {
	const struct stream_info *info;
	const struct counter_layout *layout;
	const struct summary *summary;
	const struct counter_runs *runs; /* or NULL */
	uint64_t run_count;
	struct counter_table total, clusters, cpus;
};

static const char *const status_names[] = {
	[COUNT_EXACT] = "counted",	     [COUNT_SCALED] = "scaled",
	[COUNT_DID_NOT_RUN] = "not_counted", [COUNT_STARVED] = "not_counted",
	[COUNT_UNREAD] = "not_counted",	     [COUNT_DETACHED] = "not_counted",
	[COUNT_DEAD] = "not_counted",	     [COUNT_UNSUPPORTED] = "not_supported",
};

static const char *const scope_names[] = {
	[COUNTS_COMMAND] = "command",
	[COUNTS_CPUS] = "cpus",
	[COUNTS_CGROUPS] = "cgroups",
	[COUNTS_RAW_CPUS] = "raw_cpus",
};

static bool follows_threads(const struct rows *rows)
{
	return rows->layout->scope == COUNTS_COMMAND || rows->layout->scope == COUNTS_CGROUPS;
}

/* Threads that ran elsewhere counted nothing here. A CPU that was not read is not known. */
static bool ran_elsewhere(const struct rows *rows, size_t index, const struct tally *tally)
{
	return follows_threads(rows) && tally_status(tally) == COUNT_DID_NOT_RUN &&
	       tally_status(counter_table_at(&rows->total, index, 0)) != COUNT_DID_NOT_RUN;
}

static void add_count(struct value *parent, const char *key, const struct rows *rows, size_t index,
		      const struct tally *tally)
{
	const struct counter *counter = &rows->layout->counters[index];
	double value = ran_elsewhere(rows, index, tally) ? 0 : tally_value(tally);

	if (counter->scale != 1 || !(value < 0x1p62)) {
		value_add_real(parent, key, value * counter->scale / (double)rows->run_count);
		return;
	}
	/* A double would drop the last digits of a long run's cycles. */
	uint64_t sum = tally->count.value + (uint64_t)llround(tally->estimated);
	uint64_t mean = (sum + rows->run_count / 2) / rows->run_count;

	if (counter->unit && text_equal(counter->unit, "ns"))
		value_add_duration(parent, key, mean);
	else
		value_add_integer(parent, key, (int64_t)mean);
}

static char *describe_death(const struct rows *rows, const struct tally *tally)
{
	const struct counter_slot *slot = tally->dead;
	char *text = xstrdup("the counter is dead: it stayed at 0");

	if (tally->dead_count < tally->slots && slot->cpu != NO_INDEX)
		text_append(&text, " on CPU %d%s", slot->cpu,
			    tally->dead_count > 1 ? " and others" : "");
	else if (tally->dead_count < tally->slots && slot->cluster != NO_INDEX)
		text_append(&text, " on the %s cores%s",
			    rows->info->machine.clusters[slot->cluster].name,
			    tally->dead_count > 1 ? " and others" : "");
	text_append(&text, " while time went by; firmware or a hypervisor may forbid counting");
	return text;
}

/* Why the count is not known, or is not the whole story; else NULL. */
static char *explain(const struct rows *rows, const struct counter *counter,
		     const struct tally *tally)
{
	switch (tally_status(tally)) {
	case COUNT_UNSUPPORTED:
		return xstrdup(counter->unsupported ?: tally->refusal ?: "it is not counted here");
	case COUNT_DEAD:
		return describe_death(rows, tally);
	case COUNT_DETACHED:
		return xasprintf(
			"the kernel left %s of the command's CPU time uncounted, as it does for a "
			"set-user-ID program such as sudo; start that directly under 'sudo "
			"cpudwell'",
			format_duration(rows->summary->totals[TOTAL_UNCOUNTED_NS] / rows->run_count)
				.text);
	case COUNT_UNREAD:
		return xstrdup(
			"a core was not read again in time, or before the recording broke off");
	case COUNT_STARVED:
		if (rows->layout->scope == COUNTS_RAW_CPUS)
			return xstrdup(
				"it stayed at 0, and the core does not say whether it has it");
		return xasprintf(
			"it never got a hardware counter%s; count fewer events, or for longer",
			tally->count.running_ns ? " on one core type" : "");
	case COUNT_DID_NOT_RUN:
		return xstrdup(follows_threads(rows)
				       ? "no thread ran where and while it was counted"
				       : "counting was off, or no CPU was read");
	default:
		return tally->refusal ? xasprintf("some CPUs are left out: %s", tally->refusal)
				      : NULL;
	}
}

static const char *status_of_part(const struct rows *rows, size_t index, const struct tally *tally)
{
	return ran_elsewhere(rows, index, tally) ? "did_not_run"
						 : status_names[tally_status(tally)];
}

static struct value *add_row(struct value *list, const struct rows *rows, size_t index,
			     const struct counter_table *table, size_t part)
{
	const struct counter *counter = &rows->layout->counters[index];
	const struct tally *tally = counter_table_at(table, index, part);
	const char *cgroup = counter_cgroup(rows->layout, index);
	AUTO_FREE char *reason = explain(rows, counter, tally);
	struct value *row = value_add_record(list, NULL);

	value_add_text(row, "event", counter->name);
	value_add_text(row, "status", status_of_part(rows, index, tally));
	add_count(row, "value", rows, index, tally);
	if (counter->unit)
		value_add_text(row, "unit", counter->unit);
	if (reason && !ran_elsewhere(rows, index, tally))
		value_add_text(row, "reason", reason);
	if (counter->canonical)
		value_add_text(row, "canonical", counter->canonical);
	if (counter->modifiers)
		value_add_text(row, "modifiers", counter->modifiers);
	if (cgroup)
		value_add_text(row, "cgroup", cgroup);
	if (tally->interpolated)
		value_add_flag(row, "interpolated", true);
	if (!tally->slots)
		return row;
	value_add_duration(row, "running_ns", tally->count.running_ns / rows->run_count);
	value_add_share(row, "running_share",
			(double)MIN(tally->count.running_ns, tally->count.wanted_ns) /
				(double)tally->count.wanted_ns);
	if (rows->runs) {
		const struct spread *spreads =
			table == &rows->total ? rows->runs->totals : rows->runs->parts;

		value_add_share(row, "spread",
				spread_error(&spreads[counter_table_cell(table, index, part)]));
	}
	return row;
}

static bool has_place(const struct tally *tally)
{
	return tally->slots || tally->refusal;
}

static struct label part_key(const struct counter_table *table, size_t part)
{
	return format_label("%d", table->parts[part].index);
}

enum split_field {
	FIELD_COUNT,
	FIELD_STATUS,
	FIELD_RATE
};

static void add_split(struct value *row, const char *key, const struct rows *rows, size_t index,
		      const struct counter_table *table, enum split_field field)
{
	struct value *split = NULL;

	for (size_t part = 0; part < table->part_count; part++) {
		const struct tally *tally = counter_table_at(table, index, part);
		struct label name = part_key(table, part);

		if (!has_place(tally))
			continue;
		split = split ?: value_add_record(row, key);
		if (field == FIELD_COUNT)
			add_count(split, name.text, rows, index, tally);
		else if (field == FIELD_STATUS)
			value_add_text(split, name.text, status_of_part(rows, index, tally));
		else
			value_known_if(value_add_real(split, name.text,
						      tally->per_second *
							      rows->layout->counters[index].scale),
				       !isnan(tally_value(tally)));
	}
}

static void add_total_row(struct value *list, const struct rows *rows, size_t index)
{
	struct value *row = add_row(list, rows, index, &rows->total, 0);
	const struct tally *total = counter_table_at(&rows->total, index, 0);

	if (follows_threads(rows) && total->slots && !total->cluster_mask)
		value_add_flag(row, "whole_system", true);
	add_split(row, "per_cluster", rows, index, &rows->clusters, FIELD_COUNT);
	add_split(row, "cluster_status", rows, index, &rows->clusters, FIELD_STATUS);
	add_split(row, "per_cpu", rows, index, &rows->cpus, FIELD_COUNT);
	if (!follows_threads(rows))
		add_split(row, "per_cpu_per_second", rows, index, &rows->cpus, FIELD_RATE);
}

static double evaluate(const struct rows *rows, const struct metric *metric, size_t index,
		       const struct counter_table *table, size_t part)
{
	return metric_value(metric, rows->layout, table, index, part, rows->summary->duration_ns);
}

static void add_metric_split(struct value *entry, const char *key, const struct rows *rows,
			     const struct metric *metric, size_t index,
			     const struct counter_table *table)
{
	struct value *split = NULL;

	for (size_t part = 0; part < table->part_count; part++) {
		if (!has_place(counter_table_at(table, index, part)))
			continue;
		split = split ?: value_add_record(entry, key);
		value_add_real(split, part_key(table, part).text,
			       evaluate(rows, metric, index, table, part));
	}
}

static void add_metrics(struct value *list, const struct rows *rows, size_t index, size_t row,
			const struct counter_table *table, size_t part)
{
	for (size_t i = 0; i < rows->layout->metric_count; i++) {
		const struct metric *metric = &rows->layout->metrics[i];

		if (!metric_is_beside(metric, &rows->layout->counters[index]) ||
		    !counter_table_at(table, index, part)->slots)
			continue;
		struct value *entry = value_add_record(list, NULL);

		value_add_text(entry, "name", metric->name);
		value_add_real(entry, "value", evaluate(rows, metric, index, table, part));
		value_add_text(entry, "unit", metric->unit);
		value_add_integer(entry, "counter", (int64_t)row);
		if (table != &rows->total)
			continue;
		add_metric_split(entry, "per_cluster", rows, metric, index, &rows->clusters);
		add_metric_split(entry, "per_cpu", rows, metric, index, &rows->cpus);
	}
}

static void add_rows(struct value *parent, const struct rows *rows,
		     const struct counter_table *table, size_t part)
{
	struct value *counters = value_add_list(parent, "counters");
	struct value *metrics = value_add_list(parent, "metrics");

	for (size_t index = 0, row = 0; index < rows->layout->counter_count; index++) {
		if (rows->layout->counters[index].hidden)
			continue;
		if (table == &rows->total)
			add_total_row(counters, rows, index);
		else
			add_row(counters, rows, index, table, part);
		add_metrics(metrics, rows, index, row++, table, part);
	}
}

static void add_parts(struct value *report, const struct rows *rows,
		      const struct counter_view *view)
{
	AUTO_TABLE struct counter_table table =
		counter_table_new(rows->info, rows->summary, view->split, view->no_scale);
	struct value *list = value_add_list(report, "counter_parts");

	for (size_t i = 0; i < table.part_count; i++) {
		struct value *part = value_add_record(list, NULL);

		value_add_text(part, "name", table.parts[i].name.text);
		if (view->split != SPLIT_THREAD)
			value_add_integer(part, "cpu_count", table.parts[i].cpu_count);
		add_rows(part, rows, &table, i);
	}
}

static void add_description(struct value *report, const struct rows *rows,
			    const struct counter_view *view)
{
	static const char *const split_names[] = {
		[SPLIT_CPU] = "cpu", [SPLIT_CORE] = "core",	[SPLIT_CLUSTER] = "cluster",
		[SPLIT_DIE] = "die", [SPLIT_SOCKET] = "socket", [SPLIT_THREAD] = "thread",
	};
	const struct machine *machine = &rows->info->machine;
	struct value *counting = value_add_record(report, "counting");

	value_add_text(counting, "scope", scope_names[rows->layout->scope]);
	value_add_flag(counting, "scaling", !view->no_scale);
	if (view->ungrouped)
		value_add_flag(counting, "ungrouped", true);
	if (view->split != SPLIT_NONE)
		value_add_text(counting, "split", split_names[view->split]);
	if (rows->runs) {
		value_add_integer(counting, "runs", (int64_t)rows->run_count);
		value_add_duration(counting, "elapsed_ns", (uint64_t)rows->runs->elapsed.mean);
		value_add_share(counting, "elapsed_spread", spread_error(&rows->runs->elapsed));
	}
	struct value *clusters = value_add_list(counting, "clusters");

	for (size_t i = 0; i < machine->cluster_count; i++) {
		AUTO_FREE char *cpus = cpuset_format(&machine->clusters[i].cpus);
		AUTO_FREE char *label = xasprintf("%s %s", machine->clusters[i].name, cpus);

		value_add_text(clusters, NULL, label);
	}
}

void report_add_counters(struct value *report, const struct stream_info *info,
			 const struct summary *summary, const struct counter_view *view)
{
	const struct summary *counts = view->runs ? view->runs->sum : summary;
	struct rows rows = {
		.info = info,
		.layout = &info->counters,
		.summary = counts,
		.runs = view->runs,
		.run_count = view->runs ? view->runs->count : 1,
		.total = counter_table_new(info, counts, SPLIT_NONE, view->no_scale),
		.clusters = counter_table_new(info, counts, SPLIT_CLUSTER, view->no_scale),
		.cpus = counter_table_new(info, counts, SPLIT_CPU, view->no_scale),
	};

	add_rows(report, &rows, &rows.total, 0);
	if (view->split != SPLIT_NONE)
		add_parts(report, &rows, view);
	if (rows.layout->counter_count)
		add_description(report, &rows, view);
	counter_table_deinit(&rows.total);
	counter_table_deinit(&rows.clusters);
	counter_table_deinit(&rows.cpus);
}

/* The command's count of an event; `whole` refuses one that modifiers narrow. */
static double counted(const struct stream_info *info, const struct summary *summary, int cluster,
		      const char *canonical, bool whole)
{
	const struct counter_layout *layout = &info->counters;

	for (size_t i = 0; layout->scope == COUNTS_COMMAND && i < layout->counter_count; i++) {
		const struct counter *counter = &layout->counters[i];

		if (!counter->canonical || !text_equal(counter->canonical, canonical) ||
		    counter->unsupported || (whole && counter->modifiers))
			continue;
		AUTO_TABLE struct counter_table table = counter_table_new(
			info, summary, cluster == NO_INDEX ? SPLIT_NONE : SPLIT_CLUSTER, false);
		const struct tally *tally = counter_table_at(&table, i, (size_t)MAX(cluster, 0));

		if (tally_status(tally) == COUNT_DID_NOT_RUN)
			return 0;
		if (!tally->refusal && !isnan(tally_value(tally)))
			return tally_value(tally);
	}
	return NAN;
}

/* A clock runs in both modes, whatever its modifiers say. */
double counted_run_ns(const struct stream_info *info, const struct summary *summary, int cluster)
{
	return counted(info, summary, cluster, "task-clock", false);
}

double counted_cycles(const struct stream_info *info, const struct summary *summary, int cluster)
{
	return counted(info, summary, cluster, "cycles", true);
}
