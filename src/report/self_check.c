/* Holds the reconstruction against the kernel's own totals, read at the window's two ends. */
#include <inttypes.h>

#include "analysis/totals.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "report/sections.h"

/* The kernel starts timing a sleep after the tracepoint, and stops before the next. */
#define SLEEP_OVERHEAD_NS (20 * NS_PER_US)

/* Each repair stands for a switch or two that never arrived. This many are no cause for alarm. */
#define FEW_MISSING_SWITCHES 20

struct check {
	const struct machine *machine;
	const struct summary *summary;
	uint64_t slack;
	struct value *disagreements;
};

static void PRINTF_LIKE(2, 3) disagree(struct check *check, const char *format, ...)
{
	AUTO_FREE char *text = NULL;

	FORMAT_ARGUMENTS(text, format);
	value_add_text(check->disagreements, NULL, text);
}

/* The kernel's figure may also hold the time that we could not see, and that around the window. */
static bool times_agree(const struct check *check, const struct histogram *time, int level,
			uint64_t kernel, uint64_t tolerance)
{
	uint64_t ours = histogram_get(time, level),
		 unseen = check->summary->duration_ns - histogram_from(time, 0);

	return ours <= kernel + tolerance && kernel <= ours + unseen + check->slack + tolerance;
}

static bool check_idle(struct check *check, int number)
{
	const struct cpu_summary *cpu = &check->summary->cpus[number];
	const struct cpu_info *info = &check->machine->cpus[number];
	const struct histogram *kernel = cpu_total(cpu, TOTAL_IDLE_NS),
			       *time = &cpu->time[CPU_IDLE];

	if (!kernel->size || histogram_get(time, LEVEL_OFFLINE) || !histogram_from(time, 0))
		return false;
	for (int state = 0; state < info->idle_state_count; state++) {
		uint64_t tolerance = check->summary->duration_ns / 100 + NS_PER_MS +
				     histogram_get(&cpu->idle_entries, state) * SLEEP_OVERHEAD_NS;
		uint64_t rejected = histogram_get(cpu_total(cpu, TOTAL_IDLE_REJECTIONS), state);

		if (times_agree(check, time, 1 + state, histogram_get(kernel, state), tolerance))
			continue;
		disagree(check, "CPU %d spent %s in %s, but cpuidle has %s: %s", number,
			 format_duration(histogram_get(time, 1 + state)).text,
			 info->idle_states[state].name,
			 format_duration(histogram_get(kernel, state)).text,
			 rejected ? "firmware rejected the state that the kernel asked for"
				  : "the driver entered other states than it announced, or idle "
				    "events are hidden");
		break;
	}
	return true;
}

static bool check_frequency(struct check *check, int number)
{
	const struct summary *summary = check->summary;
	const struct histogram *kernel = cpu_total(&summary->cpus[number], TOTAL_FREQUENCY_NS);
	const struct histogram *time = &summary->cpus[number].time[CPU_FREQUENCY];

	if (!kernel->size || !histogram_from(time, 0))
		return false;
	for (int level = 1; level < summary->frequency_limit; level++) {
		if (times_agree(check, time, level, histogram_get(kernel, level),
				2 * KERNEL_TICK_NS + summary->duration_ns / 100))
			continue;
		disagree(check,
			 "CPU %d spent %s at %u MHz, but time_in_state has %s: the driver changes "
			 "frequency without an event, or to values outside its table",
			 number, format_duration(histogram_get(time, level)).text,
			 summary->khz[level] / 1000,
			 format_duration(histogram_get(kernel, level)).text);
		break;
	}
	return true;
}

static bool check_switches(struct check *check)
{
	const struct summary *summary = check->summary;
	uint64_t least = summary->totals[TOTAL_SWITCHES_AT_LEAST],
		 most = summary->totals[TOTAL_SWITCHES_AT_MOST];
	uint64_t ours = 0, tolerance = least / 1000 + MIN(2 * summary->repairs,
							  MAX(FEW_MISSING_SWITCHES, least / 100));

	if (!summary_has_total(summary, TOTAL_SWITCHES_AT_MOST) ||
	    !cpuset_equal(&summary->selected, &check->machine->present))
		return false;
	FOR_EACH_CPU(cpu, &summary->selected) {
		uint64_t offline =
			histogram_get(&summary->cpus[cpu].time[CPU_ACTIVITY], LEVEL_OFFLINE);

		/* A CPU switches untraced on its way down and up. */
		if (offline && offline < summary->duration_ns)
			return false;
		ours += summary->cpus[cpu].switches;
		tolerance++; /* the kernel counts a switch just before it traces it */
	}
	if (ours + tolerance < least || ours > most + tolerance)
		disagree(check,
			 "%" PRIu64 " context switches were traced, but the kernel made %" PRIu64
			 ": %s",
			 ours, ours < least ? least : most,
			 summary->totals[TOTAL_LOST_EVENTS]
				 ? "events were lost"
				 : "the kernel did not deliver them all, as when another tracer's "
				   "BPF program hides them");
	return true;
}

static const char *why_not_comparable(const struct findings *findings)
{
	const struct summary *summary = findings->summary;

	if (findings->info->measures[MEASURE_DEPTH].source == SOURCE_NONE &&
	    !findings->info->transport[0])
		return "nothing was traced";
	if (summary->totals[TOTAL_DAMAGED_CHUNKS])
		return "part of the recording is damaged";
	if (!summary_has_total(summary, TOTAL_KERNEL_SPAN_NS))
		return "the kernel's totals for this span were not recorded";
	if (summary->totals[TOTAL_KERNEL_SPAN_NS] != summary->duration_ns)
		return "the kernel's totals cover the whole recording, not a part";
	return NULL;
}

void add_self_check(struct value *quality, const struct findings *findings)
{
	struct value *result = value_add_record(quality, "self_check");
	struct value *compared = value_add_list(result, "compared");
	const struct provenance *measures = findings->info->measures;
	const char *reason = why_not_comparable(findings);
	struct check check = {
		.machine = &findings->info->machine,
		.summary = findings->summary,
		.slack = findings->summary->totals[TOTAL_KERNEL_SLACK_NS],
		.disagreements = value_add_list(result, "disagreements"),
	};
	bool frequency = false, idle = false;

	if (!reason && check_switches(&check))
		value_add_text(compared, NULL, "switches");
	FOR_EACH_CPU(cpu, &check.summary->selected) {
		frequency |= !reason && measures[MEASURE_FREQUENCY].source == SOURCE_TRACEPOINT &&
			     check_frequency(&check, cpu);
		idle |= !reason && measures[MEASURE_IDLE].source == SOURCE_TRACEPOINT &&
			check_idle(&check, cpu);
	}
	if (frequency)
		value_add_text(compared, NULL, "frequency");
	if (idle)
		value_add_text(compared, NULL, "idle");
	if (!reason && !value_first(compared))
		reason = "the kernel keeps no totals that cover these CPUs";
	value_add_text(result, "status",
		       reason				  ? "not_checked"
		       : value_first(check.disagreements) ? "disagrees"
							  : "agrees");
	value_add_text(result, "reason", reason);
}
