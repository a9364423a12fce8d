#include "analysis/totals.h"

#include "analysis/frequency.h"
#include "base/memory.h"

/* The kernel's totals stand in for a span only if it is this many times their uncertainty. */
#define LEAST_PRECISION 10

void totals_on_event(struct summary *summary, const struct event *event)
{
	uint32_t kind = event->total.kind, key = event->total.key;

	if (kind < FIRST_CPU_TOTAL) {
		summary->totals[kind] += event->total.value;
		summary->totals_given |= 1U << kind;
	} else if (kind < TOTAL_KIND_COUNT && event->cpu < summary->cpu_limit) {
		int level = kind == TOTAL_FREQUENCY_NS ? frequency_level(summary, key)
						       : (int)MIN(key, MAX_IDLE_STATES - 1);

		*histogram_bin(&summary->cpus[event->cpu].totals[kind - FIRST_CPU_TOTAL], level) +=
			event->total.value;
	}
}

const struct histogram *domain_total(const struct summary *summary, const struct machine *machine,
				     int cpu, enum total_kind kind)
{
	int domain = machine->cpus[cpu].domain;
	int first = domain == NO_INDEX ? cpu : cpuset_next(&machine->domains[domain].cpus, 0);

	return cpu_total(&summary->cpus[first < 0 ? cpu : first], kind);
}

/* Moves `ns` of unknown time to levels, in proportion to `shares`, losing none to rounding. */
static void share_out(struct histogram *time, uint64_t ns, const struct histogram *shares,
		      int level_offset)
{
	uint64_t shares_left = histogram_from(shares, 0);

	for (int level = 0; shares_left; level++) {
		uint64_t share = histogram_get(shares, level);
		uint64_t part =
			share == shares_left
				? ns
				: (uint64_t)((double)ns * ((double)share / (double)shares_left));

		part = MIN(part, ns);
		*histogram_bin(time, level + level_offset) += part;
		*histogram_bin(time, LEVEL_UNKNOWN) -= part;
		ns -= part;
		shares_left -= share;
	}
}

/* Steps may be too short for the totals where their sum is not. Returns the time to fill. */
static uint64_t start_over(struct histogram *time)
{
	if (histogram_get(time, LEVEL_UNKNOWN) <= histogram_from(time, 0))
		return 0;
	for (int level = 0; level < histogram_limit(time); level++) {
		*histogram_bin(time, LEVEL_UNKNOWN) += histogram_get(time, level);
		*histogram_bin(time, level) = 0;
	}
	return histogram_get(time, LEVEL_UNKNOWN);
}

/* Ticks are stretched to fit if rounding explains the difference. A real shortfall stays unknown.
 */
static void fill_frequency(struct histogram *time, const struct histogram *kernel, uint64_t slack)
{
	uint64_t unknown = start_over(time), ticked = histogram_from(kernel, 0);
	uint64_t rounding = KERNEL_TICK_NS;

	for (int level = 0; level < histogram_limit(kernel); level++)
		rounding += histogram_get(kernel, level) ? KERNEL_TICK_NS : 0;
	if (unknown / LEAST_PRECISION >= MAX(slack, KERNEL_TICK_NS))
		share_out(time, ticked + rounding >= unknown ? unknown : ticked, kernel, 0);
}

static void fill_idle(struct histogram *time, const struct histogram *kernel, uint64_t slack)
{
	uint64_t unknown = start_over(time);

	if (!unknown || !kernel->size || unknown / LEAST_PRECISION < slack)
		return;
	share_out(time, MIN(unknown, histogram_from(kernel, 0)), kernel, 1);
	uint64_t active = histogram_get(time, LEVEL_UNKNOWN);
	*histogram_bin(time, 0) += active;
	*histogram_bin(time, LEVEL_UNKNOWN) = 0;
}

void totals_fill_unknown(struct summary *summary, const struct stream_info *info)
{
	uint64_t slack = summary->totals[TOTAL_KERNEL_SLACK_NS];

	if (summary->totals[TOTAL_KERNEL_SPAN_NS] != summary->duration_ns)
		return;
	FOR_EACH_CPU(number, &summary->selected) {
		struct cpu_summary *cpu = &summary->cpus[number];

		if (info->measures[MEASURE_FREQUENCY].source == SOURCE_KERNEL_TOTALS)
			fill_frequency(
				&cpu->time[CPU_FREQUENCY],
				domain_total(summary, &info->machine, number, TOTAL_FREQUENCY_NS),
				slack);
		if (info->measures[MEASURE_IDLE].source == SOURCE_KERNEL_TOTALS) {
			fill_idle(&cpu->time[CPU_IDLE], cpu_total(cpu, TOTAL_IDLE_NS), slack);
			histogram_clear(&cpu->idle_entries);
			histogram_add(&cpu->idle_entries, cpu_total(cpu, TOTAL_IDLE_ENTRIES));
		}
	}
}
