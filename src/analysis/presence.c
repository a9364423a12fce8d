#include "analysis/presence.h"

#include "analysis/idle.h"
#include "analysis/ledger.h"
#include "analysis/runqueue.h"

/* Returns whether anything changed. */
static bool set_presence(struct state *state, struct cpu_state *cpu, bool in_gap, bool offline)
{
	if (cpu->in_gap == in_gap && cpu->offline == offline)
		return false;
	runqueue_forget_occupant(state, cpu);
	cpu->idle = LEVEL_UNKNOWN;
	cpu->saw_idle_entry = false;
	state->gaps += in_gap - cpu->in_gap;
	cpu->in_gap = in_gap;
	cpu->offline = offline;
	return true;
}

void presence_on_gap(struct state *state, const struct event *event)
{
	bool in_gap = event->kind == EVENT_GAP_BEGIN, changed = false;

	if (event->cpu != EVERY_CPU)
		changed = set_presence(state, &state->cpus[event->cpu], in_gap,
				       event->kind == EVENT_CPU_OFFLINE);
	for (int cpu = 0; event->cpu == EVERY_CPU && cpu < state->summary->cpu_limit; cpu++)
		if (!state->cpus[cpu].offline)
			changed |= set_presence(state, &state->cpus[cpu], in_gap, false);
	if (!changed)
		return;
	state->snapshot_valid = false;
	runqueue_forget_queues(state);
	for (int cpu = 0; cpu < state->summary->cpu_limit; cpu++)
		state->cpus[cpu].frequency = state->cpus[cpu].cap = LEVEL_UNKNOWN;
	publish_all(state);
}

void presence_on_suspend(struct state *state, bool suspended)
{
	ledger_settle(state);
	state->suspended = suspended;
	publish_all(state);
}

void presence_on_snapshot_end(struct state *state, const struct event *event)
{
	state->listing = false;
	if (!state->snapshot_valid || !event->lists_threads)
		return;
	runqueue_on_list_end(state);
	for (int number = 0; number < state->summary->cpu_limit; number++) {
		struct cpu_state *cpu = &state->cpus[number];

		if (cpu->idle == LEVEL_UNKNOWN && cpu->depth)
			idle_on_activity(state, cpu);
	}
	publish_all(state);
}
