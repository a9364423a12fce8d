/* Each thread's state and CPU, and the booking of its time. Depth follows from these. */
#pragma once

#include "analysis/state.h"
#include "base/memory.h"

/* Books the thread's time up to now. */
static inline void thread_settle(struct state *state, struct thread *thread)
{
	struct cpu_state *cpu = &state->cpus[thread->cpu];
	uint64_t elapsed = state->time - thread->since;

	thread->since = state->time;
	if (thread->state < THREAD_WAITING || !cpu->selected || cpu->absence || cpu->in_gap)
		return;
	if (thread->state == THREAD_RUNNING) {
		thread->usage.run_ns += elapsed;
		thread->usage.cluster_ns[cpu->cluster] += elapsed;
		if (thread->in_command)
			cpu->summary->command_run_ns += elapsed;
		else if (cpu->command_waiting)
			thread->usage.delayed_command_ns += elapsed;
	} else if (!state->gaps) {
		thread->usage.wait_ns += elapsed;
		thread->usage.worst_wait_ns =
			MAX(thread->usage.worst_wait_ns, state->time - thread->waiting_since);
	}
}

/* Adds the thread to the depths that it is part of, or with a change of -1 takes it out. */
static inline void thread_count(struct state *state, struct thread *thread, int change)
{
	struct cpu_state *cpu = &state->cpus[thread->cpu];

	if (thread->state < THREAD_WAITING)
		return;
	cpu->depth += change;
	if (!thread->in_command || !cpu->selected)
		return;
	state->command_runnable += change;
	if (thread->state == THREAD_WAITING) {
		if (cpu->current)
			thread_settle(state, cpu->current);
		cpu->command_waiting += change;
		state->command_waiting += change;
	}
}

/* The one way that a thread's state or CPU changes. The caller publishes. */
static inline void thread_move(struct state *state, struct thread *thread, enum thread_state to,
			       const struct cpu_state *cpu)
{
	thread_settle(state, thread);
	thread_count(state, thread, -1);
	if (thread->state != to)
		thread->waiting_since = state->time;
	thread->state = (uint8_t)to;
	thread->cpu = cpu->number;
	thread->placed = true;
	thread_count(state, thread, 1);
}

struct thread *thread_meet(struct state *state, uint32_t tid);

/* Finds or adds a thread; NULL for the idle task. What was known before a gap is forgotten here. */
static inline struct thread *thread_get(struct state *state, uint32_t tid)
{
	struct thread *thread = tid ? threads_find(&state->threads, tid) : NULL;

	return !tid || (thread && thread->epoch == state->epoch) ? thread : thread_meet(state, tid);
}

/* Takes the thread off its CPU and frees it. */
void thread_retire(struct state *state, struct thread *thread);

void thread_set_in_command(struct state *state, struct thread *thread, bool in_command);

/* Books every thread's time up to now. Waits in progress count from now. */
void ledger_settle(struct state *state);

/* What a command leaves running is no part of the next one. */
void ledger_end_command(struct state *state);

void ledger_on_name(struct state *state, const struct event *event);
void ledger_on_process(struct state *state, const struct event *event);
void ledger_on_fork(struct state *state, const struct event *event);
void ledger_on_exec(struct state *state, const struct event *event);
void ledger_on_command(struct state *state, const struct event *event);
