/* Idle states. Entries and exits must alternate; where they do not, a hit was missed. */
#pragma once

#include "analysis/state.h"

void idle_on_event(struct state *state, const struct event *event);

/* The CPU is running a thread, or switching. */
void idle_on_activity_slowly(struct state *state, struct cpu_state *cpu);

static inline void idle_on_activity(struct state *state, struct cpu_state *cpu)
{
	if (cpu->idle != 0 && state->idle_source == SOURCE_TRACEPOINT)
		idle_on_activity_slowly(state, cpu);
	cpu->idle_since = state->time;
}
