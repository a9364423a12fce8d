/* The "command" record: the wrapped command's whole tree, or the threads that were picked. */
#include <math.h>

#include "base/memory.h"
#include "report/sections.h"

/* From hits if they followed it all. Where some are missing, its counters know more. */
static double run_ns_on(const struct findings *findings, const struct cpu_summary *sum, int cluster)
{
	const struct summary *summary = findings->summary;
	bool traced = summary->has_command && histogram_from(&sum->time[CPU_ACTIVITY], 0);
	double ns = traced ? (double)sum->command_run_ns : NAN;

	if (traced && !histogram_get(&summary->command_depth, LEVEL_UNKNOWN))
		return ns;
	return fmax(ns, counted_run_ns(findings->info, summary, cluster));
}

/* One cluster's part in the command. */
struct part {
	struct cpu_summary sum;
	double run_ns;
};

/* A cluster that is offline, or was not chosen, has no figure and adds nothing. */
static double run_ns(const struct findings *findings, const struct part *parts)
{
	double ns = NAN;

	if (!findings->summary->has_command)
		return counted_run_ns(findings->info, findings->summary, NO_INDEX);
	for (size_t i = 0; i < findings->summary->cluster_count; i++)
		if (!isnan(parts[i].run_ns))
			ns = (isnan(ns) ? 0 : ns) + parts[i].run_ns;
	return ns;
}

static void add_frequencies(struct value *parent, const struct summary *summary,
			    const struct cpu_summary *sum, double ns)
{
	const struct histogram *time = &sum->time[CPU_COMMAND_FREQUENCY];
	uint64_t placed = histogram_from(time, 1);

	if (summary->has_command)
		value_add_duration(add_frequency_levels(parent, "frequency_ns", time, summary),
				   "unknown", ns > (double)placed ? (uint64_t)ns - placed : 0);
	else
		value_add_unknown(parent, "frequency_ns");
	value_add_khz(parent, "mean_khz", mean_khz(time, summary));
}

static void add_clusters(struct value *command, const struct findings *findings,
			 const struct part *parts, double all_ns)
{
	const struct machine *machine = &findings->info->machine;
	struct value *table = value_add_list(command, "clusters");

	for (int i = 0; i < (int)machine->cluster_count; i++) {
		struct value *row = value_add_record(table, NULL);
		double ns = parts[i].run_ns;

		value_add_integer(row, "cluster", i);
		value_add_text(row, "name", machine->clusters[i].name);
		value_add_number(row, "run_ns", VALUE_DURATION, ns);
		value_add_share(row, "share", ns / all_ns);
		add_frequencies(row, findings->summary, &parts[i].sum, ns);
		value_add_khz(row, "delivered_khz",
			      counted_cycles(findings->info, findings->summary, i) /
				      counted_run_ns(findings->info, findings->summary, i) * 1e6);
	}
}

static void add_outcome(struct value *command, const struct findings *findings)
{
	const struct summary *summary = findings->summary;
	const uint64_t *totals = summary->totals;
	bool exited = totals[TOTAL_COMMAND_EXITS] == 1;
	bool whole = summary->start_ns == 0; /* these totals run from the window's opening */
	struct value *argv = findings->info->argv ? value_add_list(command, "argv")
						  : value_add_unknown(command, "argv");

	for (char **word = findings->info->argv; word && *word; word++)
		value_add_text(argv, NULL, *word);
	value_known_if(
		value_add_integer(command, "exit_status", (int64_t)totals[TOTAL_COMMAND_STATUS]),
		exited);
	value_known_if(value_add_duration(command, "user_ns", totals[TOTAL_COMMAND_USER_NS]),
		       exited && whole);
	value_known_if(value_add_duration(command, "system_ns", totals[TOTAL_COMMAND_SYSTEM_NS]),
		       exited && whole);
	value_known_if(value_add_integer(command, "peak_memory_bytes",
					 (int64_t)totals[TOTAL_COMMAND_PEAK_BYTES]),
		       exited && whole && totals[TOTAL_COMMAND_PEAK_BYTES]);
	value_known_if(value_add_duration(command, "throttled_ns", totals[TOTAL_THROTTLED_NS]),
		       whole && summary_has_total(summary, TOTAL_THROTTLED_NS));
	value_add_text(command, "reason", text_or_unknown(findings->info->unfollowed));
}

static bool is_attached(const struct stream_info *info)
{
	return info->counters.counter_count && info->counters.scope == COUNTS_COMMAND;
}

void add_command(struct value *report, const struct findings *findings, bool step)
{
	const struct summary *summary = findings->summary;
	const struct histogram *depth = &summary->command_depth;

	if (!findings->info->argv && !summary->has_command && !is_attached(findings->info)) {
		value_add_unknown(report, "command");
		return;
	}
	struct value *command = value_add_record(report, "command");
	struct cpu_summary sum = sum_over(summary, &summary->selected);
	AUTO_FREE struct part *parts = xcalloc(summary->cluster_count, sizeof(*parts));

	for (size_t i = 0; i < summary->cluster_count; i++) {
		parts[i].sum = sum_over(summary, &findings->info->machine.clusters[i].cpus);
		parts[i].run_ns = run_ns_on(findings, &parts[i].sum, (int)i);
	}
	double ns = run_ns(findings, parts);

	if (!step)
		add_outcome(command, findings);
	value_add_number(command, "run_ns", VALUE_DURATION, ns);
	value_known_if(value_add_duration(command, "wait_ns", summary->command_wait_ns),
		       histogram_from(depth, 0));
	add_depth(command, depth);
	add_frequencies(command, summary, &sum, ns);
	add_clusters(command, findings, parts, ns);
	if (!step)
		add_command_threads(command, findings);
	for (size_t i = 0; i < summary->cluster_count; i++)
		cpu_summary_deinit(&parts[i].sum);
	cpu_summary_deinit(&sum);
}
