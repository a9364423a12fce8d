/* The "cpus", "clusters", "system" and "domains" tables. A group's residency is its CPUs' sum. */
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "report/sections.h"

/* A delivered clock within this share of the requested one is taken to agree with it. */
#define CLOCK_TOLERANCE 0.05

/* Over less active time than this, entering and leaving idle distort a measured clock. */
#define LEAST_MEASURED_NS (10 * NS_PER_MS)

struct clock {
	double cycles, ns;
};

static struct clock measured_clock(const struct findings *findings, int number)
{
	const struct summary *summary = findings->summary;
	const struct machine *machine = &findings->info->machine;
	const struct cpu_summary *cpu = &summary->cpus[number];
	const struct histogram *idle = &cpu->time[CPU_IDLE];
	struct clock clock = {(double)histogram_get(cpu_total(cpu, TOTAL_CYCLES), 0),
			      (double)histogram_get(cpu_total(cpu, TOTAL_CYCLES_NS), 0)};

	if (summary->totals[TOTAL_CYCLES_SPAN_NS] != summary->duration_ns || clock.cycles == 0)
		return (struct clock){0};
	if (clock.ns > 0)
		return clock;
	clock.ns = (double)histogram_get(idle, 0);
	if (clock.ns < LEAST_MEASURED_NS ||
	    (double)histogram_get(idle, LEVEL_UNKNOWN) > clock.ns / 100)
		return (struct clock){0};

	/*
	 * An Arm core's cycle counter may run on while it waits for an interrupt, which would show
	 * as too fast a clock. The kernel stops it for cpuidle's deeper states.
	 */
	uint64_t waiting = machine->cpus[number].idle_state_count ? histogram_get(idle, 1)
								  : histogram_from(idle, 1);
	bool stops_in_idle = text_starts_with(machine->architecture, "x86");

	return stops_in_idle || (double)waiting <= clock.ns * CLOCK_TOLERANCE ? clock
									      : (struct clock){0};
}

static void add_clocks(struct value *row, const struct findings *findings,
		       const struct cpuset *cpus, const struct cpu_summary *sum)
{
	const struct summary *summary = findings->summary;
	struct clock total = {0};
	double left_out_ns = 0;
	double requested_cycles = 0; /* on the CPUs that were measured */

	FOR_EACH_CPU(cpu, cpus) {
		struct clock clock = measured_clock(findings, cpu);

		total.cycles += clock.cycles;
		total.ns += clock.ns;
		if (clock.ns == 0)
			left_out_ns += (double)histogram_get(&summary->cpus[cpu].time[CPU_IDLE], 0);
		else
			requested_cycles +=
				mean_khz(&summary->cpus[cpu].time[CPU_ACTIVE_FREQUENCY], summary) *
				clock.ns / 1e6;
	}
	/* A group's clock is not that of the few CPUs in it that could be measured. */
	if (left_out_ns > total.ns * CLOCK_TOLERANCE * 2)
		total.ns = NAN;
	value_add_khz(row, "mean_khz", mean_khz(&sum->time[CPU_FREQUENCY], summary));
	value_add_khz(row, "active_khz", mean_khz(&sum->time[CPU_ACTIVE_FREQUENCY], summary));
	value_add_khz(row, "delivered_khz", total.cycles / total.ns * 1e6);
	value_known_if(value_add_flag(row, "delivered_below_requested",
				      total.cycles < requested_cycles * (1 - CLOCK_TOLERANCE)),
		       requested_cycles > 0);
}

static void add_frequency(struct value *row, const struct findings *findings,
			  const struct cpu_summary *sum)
{
	const struct summary *summary = findings->summary;
	const struct histogram *active = &sum->time[CPU_ACTIVE_FREQUENCY],
			       *cap = &sum->time[CPU_CAP];
	uint64_t all_active = histogram_get(&sum->time[CPU_IDLE], 0),
		 placed = histogram_from(active, 1);

	add_valueless(add_frequency_levels(row, "frequency_ns", &sum->time[CPU_FREQUENCY], summary),
		      &sum->time[CPU_FREQUENCY]);

	struct value *while_active =
		add_frequency_levels(row, "frequency_active_ns", active, summary);

	if (all_active > placed)
		value_add_duration(while_active, "unknown", all_active - placed);
	if (histogram_from(cap, 0))
		add_frequency_levels(row, "capped_ns", cap, summary);
	else
		value_add_unknown(row, "capped_ns");
}

/* NULL if the CPUs do not all have that state under one name. */
static const char *idle_state_name(const struct machine *machine, const struct cpuset *cpus,
				   int state)
{
	const char *name = NULL;

	FOR_EACH_CPU(cpu, cpus) {
		if (state >= machine->cpus[cpu].idle_state_count)
			continue;
		if (name && !text_equal(name, machine->cpus[cpu].idle_states[state].name))
			return NULL;
		name = machine->cpus[cpu].idle_states[state].name;
	}
	return name;
}

static void add_idle_states(struct value *row, const struct findings *findings,
			    const struct cpuset *cpus, const struct cpu_summary *sum)
{
	const struct histogram *time = &sum->time[CPU_IDLE];
	bool known = histogram_from(time, 0),
	     traced = findings->info->measures[MEASURE_IDLE].source == SOURCE_TRACEPOINT;
	struct value *states = value_add_list(row, "idle_states");

	for (int index = 0; index < MAX_IDLE_STATES; index++) {
		const char *name = idle_state_name(&findings->info->machine, cpus, index);

		if (!name && !histogram_get(time, 1 + index))
			continue;
		struct value *state = value_add_record(states, NULL);

		value_add_integer(state, "state", index);
		value_add_text(state, "name", name);
		value_known_if(value_add_duration(state, "time_ns", histogram_get(time, 1 + index)),
			       known);
		value_known_if(value_add_integer(state, "entries",
						 (int64_t)histogram_get(&sum->idle_entries, index)),
			       known);
		value_known_if(value_add_integer(state, "too_short",
						 (int64_t)histogram_get(&sum->short_sleeps, index)),
			       known && traced && name);
	}
}

static void add_activity(struct value *row, const struct cpu_summary *sum)
{
	const struct histogram *activity = &sum->time[CPU_ACTIVITY];
	uint64_t known = histogram_from(activity, 0), busy = histogram_get(activity, ACTIVITY_BUSY);

	value_known_if(value_add_duration(row, "busy_ns", busy), known);
	value_add_duration(row, "busy_unknown_ns", histogram_get(activity, LEVEL_UNKNOWN));
	value_add_share(row, "busy_share", (double)busy / (double)known);
	value_known_if(value_add_duration(row, "runnable_on_idle_ns",
					  histogram_get(activity, ACTIVITY_STALLED)),
		       histogram_from(&sum->time[CPU_DEPTH], 0));
	value_known_if(value_add_integer(row, "switches", (int64_t)sum->switches),
		       known || sum->switches);
}

static void add_residency(struct value *row, const struct findings *findings,
			  const struct cpuset *cpus, const struct cpu_summary *sum)
{
	add_frequency(row, findings, sum);
	add_clocks(row, findings, cpus, sum);
	add_idle_levels(row, "idle_ns", &sum->time[CPU_IDLE]);
	add_idle_states(row, findings, cpus, sum);
	add_activity(row, sum);
}

static void add_cpu(struct value *row, const struct findings *findings, int number)
{
	const struct cpu_info *info = &findings->info->machine.cpus[number];
	const struct cpu_summary *cpu = &findings->summary->cpus[number];
	bool traced = findings->info->measures[MEASURE_FREQUENCY].source == SOURCE_TRACEPOINT;
	struct cpuset alone = {0};

	cpuset_add(&alone, number);
	value_add_integer(row, "cpu", number);
	value_add_integer(row, "cluster", info->cluster);
	value_known_if(value_add_integer(row, "domain", info->domain), info->domain != NO_INDEX);
	add_residency(row, findings, &alone, cpu);
	value_known_if(value_add_integer(row, "frequency_changes", (int64_t)cpu->frequency_changes),
		       traced && histogram_from(&cpu->time[CPU_FREQUENCY], 0));
	add_depth(row, &cpu->time[CPU_DEPTH]);
}

static void add_group(struct value *row, const struct findings *findings,
		      const struct cpuset *members, const struct group_summary *group)
{
	const struct histogram *awake = &group->time[GROUP_AWAKE_CPUS];
	struct cpuset cpus = *members;

	cpuset_intersect(&cpus, &findings->summary->selected);
	struct cpu_summary sum = sum_over(findings->summary, &cpus);

	value_add_cpus(row, "cpus", &cpus);
	add_residency(row, findings, &cpus, &sum);
	value_known_if(value_add_duration(row, "all_idle_ns", histogram_get(awake, 0)),
		       histogram_from(awake, 0));
	add_levels(row, "busy_cpus_ns", &group->time[GROUP_BUSY_CPUS]);
	add_depth(row, &group->time[GROUP_DEPTH]);
	cpu_summary_deinit(&sum);
}

static void add_cluster(struct value *row, const struct findings *findings, size_t index, bool step)
{
	const struct cluster *cluster = &findings->info->machine.clusters[index];

	value_add_integer(row, "cluster", (int64_t)index);
	value_add_text(row, "name", cluster->name);
	if (!step) {
		value_add_text(row, "core", text_or_unknown(cluster->core));
		value_add_text(row, "pmu", text_or_unknown(cluster->pmu));
		value_known_if(value_add_integer(row, "capacity", cluster->capacity),
			       cluster->capacity);
	}
	add_group(row, findings, &cluster->cpus, &findings->summary->clusters[index]);
}

static void add_system(struct value *row, const struct findings *findings, bool step)
{
	const struct summary *summary = findings->summary;
	const struct histogram *depth = &summary->system.time[GROUP_DEPTH];
	uint64_t known = histogram_from(depth, 0), within = histogram_get(depth, 0);

	add_group(row, findings, &summary->selected, &summary->system);
	value_known_if(value_add_duration(row, "queued_while_idle_ns",
					  histogram_get(&summary->imbalance, 1)),
		       known);
	if (step)
		return;
	struct value *enough = known ? value_add_record(row, "cores_enough")
				     : value_add_unknown(row, "cores_enough");

	int most = MAX(cpuset_count(&summary->selected), histogram_percentile(depth, 99));

	for (int cores = 1; known && cores <= most; cores++) {
		within += histogram_get(depth, cores);
		value_add_share(enough, format_label("%d", cores).text,
				(double)within / (double)known);
	}
}

static void add_domain(struct value *row, const struct frequency_domain *domain, size_t index)
{
	value_add_integer(row, "domain", (int64_t)index);
	value_add_cpus(row, "cpus", &domain->cpus);
	value_add_text(row, "driver", text_or_unknown(domain->driver));
	value_add_text(row, "governor", text_or_unknown(domain->governor));
	value_known_if(value_add_khz(row, "lowest_khz", domain->lowest_khz), domain->lowest_khz);
	value_known_if(value_add_khz(row, "highest_khz", domain->highest_khz), domain->highest_khz);
	value_add_flag(row, "set_by_hardware", domain->silent);
}

void add_cpus(struct value *report, const struct findings *findings, bool step)
{
	const struct machine *machine = &findings->info->machine;
	struct value *table = value_add_list(report, "cpus");

	FOR_EACH_CPU(cpu, &findings->summary->selected)
		add_cpu(value_add_record(table, NULL), findings, cpu);
	table = value_add_list(report, "clusters");
	for (size_t i = 0; i < machine->cluster_count; i++)
		add_cluster(value_add_record(table, NULL), findings, i, step);
	add_system(value_add_record(report, "system"), findings, step);
	if (step)
		return;
	table = value_add_list(report, "domains");
	for (size_t i = 0; i < machine->domain_count; i++)
		add_domain(value_add_record(table, NULL), &machine->domains[i], i);
}
