/*
 * Run queues. Each thread has a state and a CPU, and depth is counted from those, because adding
 * and subtracting at each event drifts. A switch is the truth about who runs where: where it
 * contradicts the model, the model is repaired and the span in doubt becomes unknown.
 */
#pragma once

#include "analysis/state.h"

void runqueue_on_switch(struct state *state, const struct event *event);
void runqueue_on_wakeup(struct state *state, const struct event *event);
void runqueue_on_migrate(struct state *state, const struct event *event);

/* An idle event shows who is on the CPU, too. */
void runqueue_on_idle(struct state *state, const struct event *event);

void runqueue_on_listed(struct state *state, const struct event *event);
void runqueue_on_list_end(struct state *state);

/* Forgets who is on one CPU, or all that is known of queues. The caller publishes. */
void runqueue_forget_occupant(struct state *state, struct cpu_state *cpu);
void runqueue_forget_queues(struct state *state);
