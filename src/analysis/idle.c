#include "analysis/idle.h"

#include "base/units.h"

/* Before Linux 5.9 a driver's pair of events could enclose the architecture's, this closely. */
#define NESTED_WITHIN_NS (20 * NS_PER_US)

static void repair(struct state *state, struct cpu_state *cpu)
{
	state->summary->repairs += !cpu->in_gap;
	state_retract(state, cpu, CPU_IDLE, cpu->idle_since);
	cpu->saw_idle_entry = false;
}

static void set_level(struct state *state, struct cpu_state *cpu, int level)
{
	cpu->idle = level;
	cpu->idle_since = state->time;
	cpu->saw_idle_entry = level > 0;
	publish_power(state, cpu);
}

void idle_on_activity_slowly(struct state *state, struct cpu_state *cpu)
{
	if (cpu->idle > 0)
		repair(state, cpu);
	set_level(state, cpu, 0);
}

static void count_if_short(const struct state *state, struct cpu_state *cpu)
{
	int index = cpu->idle - 1;
	const struct idle_state *left = &state->info->machine.cpus[cpu->number].idle_states[index];

	if (cpu->saw_idle_entry && state->time - cpu->idle_since < left->target_residency_ns)
		++*histogram_bin(&cpu->summary->short_sleeps, index);
}

void idle_on_event(struct state *state, const struct event *event)
{
	struct cpu_state *cpu = &state->cpus[event->cpu];
	bool entering = event->idle_state >= 0;

	if (event->idle_state >= MAX_IDLE_STATES) {
		set_level(state, cpu, LEVEL_UNKNOWN);
		return;
	}
	if (cpu->idle >= 0 && entering == (cpu->idle > 0)) {
		if (state->time - cpu->idle_since <= NESTED_WITHIN_NS)
			return;
		repair(state, cpu);
	}
	if (entering)
		++*histogram_bin(&cpu->summary->idle_entries, event->idle_state);
	else if (cpu->idle > 0)
		count_if_short(state, cpu);
	set_level(state, cpu, entering ? event->idle_state + 1 : 0);
}
