#include "analysis/summary.h"

#include <string.h>

#include "base/memory.h"

typedef void histogram_action(struct histogram *own, const struct histogram *other);

static void visit_group(struct group_summary *own, const struct group_summary *other,
			histogram_action *action)
{
	for (int i = 0; i < GROUP_BREAKDOWNS; i++)
		action(&own->time[i], &other->time[i]);
}

static void visit_cpu(struct cpu_summary *own, const struct cpu_summary *other,
		      histogram_action *action)
{
	for (size_t i = 0; i < ARRAY_SIZE(own->time); i++)
		action(&own->time[i], &other->time[i]);
	for (size_t i = 0; i < ARRAY_SIZE(own->totals); i++)
		action(&own->totals[i], &other->totals[i]);
	action(&own->idle_entries, &other->idle_entries);
	action(&own->short_sleeps, &other->short_sleeps);
}

/* Calls the action for every histogram that is not a CPU's, with its twin in another summary. */
static void visit(struct summary *own, const struct summary *other, histogram_action *action)
{
	for (size_t i = 0; i < own->cluster_count; i++)
		visit_group(&own->clusters[i], &other->clusters[i], action);
	visit_group(&own->system, &other->system, action);
	action(&own->imbalance, &other->imbalance);
	action(&own->command_depth, &other->command_depth);
}

static void release(struct histogram *own, const struct histogram *other)
{
	(void)other;
	histogram_deinit(own);
}

void cpu_summary_add(struct cpu_summary *sum, const struct cpu_summary *more)
{
	visit_cpu(sum, more, histogram_add);
	sum->switches += more->switches;
	sum->frequency_changes += more->frequency_changes;
	sum->command_run_ns += more->command_run_ns;
}

void cpu_summary_deinit(struct cpu_summary *cpu)
{
	visit_cpu(cpu, cpu, release);
	*cpu = (struct cpu_summary){0};
}

struct summary *summary_new(const struct stream_info *info)
{
	struct summary *summary = xcalloc(1, sizeof(*summary));

	summary->cpu_limit = info->machine.cpu_limit;
	summary->cluster_count = info->machine.cluster_count;
	summary->slot_count = info->counters.slot_count;
	summary->cpus = xcalloc((size_t)summary->cpu_limit, sizeof(*summary->cpus));
	summary->clusters = xcalloc(summary->cluster_count, sizeof(*summary->clusters));
	summary->counts = xcalloc(summary->slot_count, sizeof(*summary->counts));
	return summary;
}

void summary_free(struct summary *summary)
{
	if (!summary)
		return;
	summary_clear(summary);
	free(summary->cpus);
	free(summary->clusters);
	free(summary->counts);
	free(summary->khz);
	free(summary);
}

void summary_clear(struct summary *summary)
{
	visit(summary, summary, release);
	for (int cpu = 0; cpu < summary->cpu_limit; cpu++)
		cpu_summary_deinit(&summary->cpus[cpu]);
	memset(summary->counts, 0, summary->slot_count * sizeof(*summary->counts));
	memset(summary->totals, 0, sizeof(summary->totals));
	summary->start_ns = summary->duration_ns = summary->command_wait_ns = 0;
	summary->hits = summary->repairs = summary->totals_given = 0;
	summary->cut_short = summary->has_command = false;
}

void summary_add(struct summary *sum, const struct summary *more)
{
	for (size_t slot = 0; slot < sum->slot_count; slot++) {
		struct span_count *count = &sum->counts[slot];

		span_count_add(count, &more->counts[slot]);
		if (!sum->duration_ns)
			count->starts_in_reading = more->counts[slot].starts_in_reading;
		count->ends_in_reading = more->counts[slot].ends_in_reading;
	}
	if (!sum->duration_ns)
		sum->start_ns = more->start_ns;
	sum->duration_ns += more->duration_ns;
	sum->cut_short |= more->cut_short;
	sum->selected = more->selected;
	visit(sum, more, histogram_add);
	for (int cpu = 0; cpu < sum->cpu_limit; cpu++)
		cpu_summary_add(&sum->cpus[cpu], &more->cpus[cpu]);
	/* An analysis only ever appends to its table of frequencies. */
	while (sum->frequency_limit < more->frequency_limit) {
		uint32_t khz = more->khz[sum->frequency_limit];

		*ARRAY_PUSH(sum->khz, sum->frequency_limit) = khz;
	}
	sum->has_command |= more->has_command;
	sum->command_wait_ns += more->command_wait_ns;
	sum->hits += more->hits;
	sum->repairs += more->repairs;
	/* Neighbours share a reading of the kernel's totals, so only the outer two add slack. */
	for (size_t kind = 0; kind < ARRAY_SIZE(sum->totals); kind++)
		sum->totals[kind] = kind == TOTAL_KERNEL_SLACK_NS
					    ? MAX(sum->totals[kind], more->totals[kind])
					    : sum->totals[kind] + more->totals[kind];
	sum->totals_given |= more->totals_given;
}
