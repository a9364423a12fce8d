#include "analysis/state.h"

#include "base/memory.h"

/* How many changes back a repair can reach. A group changes as often as all its CPUs together. */
#define DEPTH_JOURNAL 64
#define CPU_JOURNAL 8
#define GROUP_JOURNAL 4096

/* With no hits there is nothing to repair, and a short run should not pay for the memory. */
static uint32_t group_journal(const struct state *state)
{
	return state->info->transport[0] ? GROUP_JOURNAL : 1;
}

static void group_init(const struct state *state, struct group_state *group)
{
	for (int i = 0; i < GROUP_BREAKDOWNS; i++)
		tally_init(&group->gauges[i].tally, group_journal(state));
}

static void group_deinit(struct group_state *group)
{
	for (int i = 0; i < GROUP_BREAKDOWNS; i++)
		tally_deinit(&group->gauges[i].tally);
}

static void cpu_init(struct state *state, int number)
{
	const struct machine *machine = &state->info->machine;
	struct cpu_state *cpu = &state->cpus[number];

	*cpu = (struct cpu_state){
		.number = (uint16_t)number,
		.cluster = (uint16_t)MAX(machine->cpus[number].cluster, 0),
		.selected = cpuset_has(&state->summary->selected, number),
		.offline = !cpuset_has(&machine->online, number),
		.summary = &state->summary->cpus[number],
		.idle = LEVEL_UNKNOWN,
		.frequency = LEVEL_UNKNOWN,
		.cap = LEVEL_UNKNOWN,
	};
	if (machine->cluster_count > 1)
		cpu->group = &state->clusters[cpu->cluster];
	for (int i = 0; i < CPU_BREAKDOWNS; i++)
		tally_init(&cpu->tallies[i], i == CPU_DEPTH ? DEPTH_JOURNAL : CPU_JOURNAL);
	for (int i = 0; i < GROUP_BREAKDOWNS && cpu->selected; i++) {
		gauge_add_member(&state->system.gauges[i]);
		if (cpu->group)
			gauge_add_member(&cpu->group->gauges[i]);
	}
}

void state_init(struct state *state, const struct stream_info *info,
		const struct analysis_options *options)
{
	const struct machine *machine = &info->machine;

	*state = (struct state){
		.info = info,
		.options = options,
		.summary = summary_new(info),
		.cpus = xcalloc((size_t)machine->cpu_limit, sizeof(*state->cpus)),
		.clusters = xcalloc(machine->cluster_count, sizeof(*state->clusters)),
		.depth_source = info->measures[MEASURE_DEPTH].source,
		.idle_source = info->measures[MEASURE_IDLE].source,
		.has_command = options->pid || options->name,
		.command_known = true,
	};
	state->summary->selected = machine->present;
	if (options->cpus)
		cpuset_intersect(&state->summary->selected, options->cpus);
	(void)ARRAY_PUSH(state->summary->khz,
			 state->summary->frequency_limit); /* level 0 is none */
	threads_init(&state->threads, machine->cluster_count, state->has_command);
	group_init(state, &state->system);
	for (size_t i = 0; i < machine->cluster_count; i++)
		group_init(state, &state->clusters[i]);
	for (int cpu = 0; cpu < machine->cpu_limit; cpu++)
		cpu_init(state, cpu);
	tally_init(&state->imbalance, group_journal(state));
	tally_init(&state->command_depth, group_journal(state));
	tally_init(&state->command_waiters, group_journal(state));
	publish_all(state);
}

void state_deinit(struct state *state)
{
	if (!state->summary)
		return;
	for (int cpu = 0; cpu < state->summary->cpu_limit; cpu++)
		for (int i = 0; i < CPU_BREAKDOWNS; i++)
			tally_deinit(&state->cpus[cpu].tallies[i]);
	for (size_t i = 0; i < state->summary->cluster_count; i++)
		group_deinit(&state->clusters[i]);
	group_deinit(&state->system);
	tally_deinit(&state->imbalance);
	tally_deinit(&state->command_depth);
	tally_deinit(&state->command_waiters);
	threads_deinit(&state->threads);
	summary_free(state->summary);
	free(state->cpus);
	free(state->clusters);
}

void publish_all(struct state *state)
{
	for (int number = 0; number < state->summary->cpu_limit; number++) {
		struct cpu_state *cpu = &state->cpus[number];

		cpu->absence = state->suspended ? LEVEL_SUSPENDED
			       : cpu->offline	? LEVEL_OFFLINE
						: 0;
		publish_queue(state, cpu);
		publish_power(state, cpu);
	}
	publish_command(state);
}

static void retract_groups(struct state *state, const struct cpu_state *cpu,
			   enum group_breakdown breakdown, uint64_t from)
{
	if (cpu->group)
		tally_retract(&cpu->group->gauges[breakdown].tally, from, state->time);
	tally_retract(&state->system.gauges[breakdown].tally, from, state->time);
}

void state_retract(struct state *state, struct cpu_state *cpu, enum cpu_breakdown breakdown,
		   uint64_t from)
{
	tally_retract(&cpu->tallies[breakdown], from, state->time);
	if (!cpu->selected)
		return;
	if (breakdown == CPU_DEPTH) {
		retract_groups(state, cpu, GROUP_DEPTH, from);
		tally_retract(&state->imbalance, from, state->time);
	} else if (breakdown == CPU_ACTIVITY) {
		retract_groups(state, cpu, GROUP_BUSY_CPUS, from);
	} else if (breakdown == CPU_IDLE) {
		retract_groups(state, cpu, GROUP_AWAKE_CPUS, from);
		tally_retract(&cpu->tallies[CPU_ACTIVE_FREQUENCY], from, state->time);
	}
}

static void take_group(struct group_state *group, uint64_t time, struct group_summary *into)
{
	for (int i = 0; i < GROUP_BREAKDOWNS; i++)
		tally_take(&group->gauges[i].tally, time, &into->time[i]);
}

void state_take(struct state *state)
{
	struct summary *summary = state->summary;
	struct histogram waiters = {0};

	for (int cpu = 0; cpu < summary->cpu_limit; cpu++)
		for (int i = 0; i < CPU_BREAKDOWNS; i++)
			tally_take(&state->cpus[cpu].tallies[i], state->time,
				   &summary->cpus[cpu].time[i]);
	take_group(&state->system, state->time, &summary->system);
	for (size_t i = 0; i < summary->cluster_count && summary->cluster_count > 1; i++)
		take_group(&state->clusters[i], state->time, &summary->clusters[i]);
	for (int i = 0; i < GROUP_BREAKDOWNS && summary->cluster_count == 1; i++)
		histogram_add(&summary->clusters[0].time[i], &summary->system.time[i]);
	tally_take(&state->imbalance, state->time, &summary->imbalance);

	summary->has_command = state->has_command;
	tally_take(&state->command_depth, state->time, &summary->command_depth);
	tally_take(&state->command_waiters, state->time, &waiters);
	for (int level = 1; level < histogram_limit(&waiters); level++)
		summary->command_wait_ns += (uint64_t)level * histogram_get(&waiters, level);
	histogram_deinit(&waiters);
}
