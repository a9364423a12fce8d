#include "analysis/ledger.h"

#include <fnmatch.h>

static bool is_filtered(const struct state *state)
{
	return state->threads.only_command;
}

void thread_set_in_command(struct state *state, struct thread *thread, bool in_command)
{
	thread_settle(state, thread);
	thread_count(state, thread, -1);
	thread->in_command = in_command;
	thread->usage.in_command |= in_command;
	thread_count(state, thread, 1);
	publish_queue(state, &state->cpus[thread->cpu]);
	publish_command(state);
}

static void apply_filter(struct state *state, struct thread *thread)
{
	const struct usage *usage = &thread->usage;
	uint32_t pid = state->options->pid;
	const char *name = state->options->name;

	if (is_filtered(state))
		thread_set_in_command(state, thread,
				      (!pid || pid == usage->pid || pid == usage->tid) &&
					      (!name || fnmatch(name, usage->name, 0) == 0));
}

struct thread *thread_meet(struct state *state, uint32_t tid)
{
	struct thread *thread =
		threads_find(&state->threads, tid) ?: threads_add(&state->threads, tid);

	thread->epoch = state->epoch;
	thread->state = THREAD_UNKNOWN;
	thread->placed = false;
	thread->waiting_since = 0;
	apply_filter(state, thread);
	return thread;
}

void thread_retire(struct state *state, struct thread *thread)
{
	struct cpu_state *cpu = &state->cpus[thread->cpu];

	if (thread->epoch == state->epoch)
		thread_move(state, thread, THREAD_ASLEEP, cpu);
	if (cpu->current == thread) {
		cpu->current = NULL;
		cpu->occupant = OCCUPANT_UNKNOWN;
	}
	threads_retire(&state->threads, thread);
}

void ledger_settle(struct state *state)
{
	AUTO_FREE void **list = id_table_list(&state->threads.by_tid);

	for (void **each = list; *each; each++) {
		struct thread *thread = *each;

		if (thread->epoch != state->epoch)
			continue;
		thread_settle(state, thread);
		if (thread->state == THREAD_WAITING)
			thread->waiting_since = state->time;
	}
}

void ledger_end_command(struct state *state)
{
	AUTO_FREE void **list = id_table_list(&state->threads.by_tid);

	if (is_filtered(state))
		return;
	for (void **each = list; *each; each++) {
		struct thread *thread = *each;

		if (thread->in_command)
			thread_set_in_command(state, thread_get(state, thread->usage.tid), false);
	}
	state->command_known = true;
}

void ledger_on_name(struct state *state, const struct event *event)
{
	struct thread *thread = thread_get(state, event->tid);

	if (!thread)
		return;
	threads_set_name(thread, event->name);
	apply_filter(state, thread);
}

void ledger_on_process(struct state *state, const struct event *event)
{
	struct thread *thread = thread_get(state, event->tid);

	if (!thread)
		return;
	threads_set_process(&state->threads, thread, event->pid);
	apply_filter(state, thread);
}

void ledger_on_fork(struct state *state, const struct event *event)
{
	if (!event->tid || event->tid == event->fork.parent_tid)
		return;
	/* Ids are reused, and the last owner's exit may have been missed. */
	if (threads_find(&state->threads, event->tid)) {
		struct thread *earlier = thread_get(state, event->tid);
		struct cpu_state *cpu = &state->cpus[earlier->cpu];

		thread_retire(state, earlier);
		publish_queue(state, cpu);
		publish_command(state);
	}
	struct thread *child = thread_get(state, event->tid);
	const struct thread *parent = thread_get(state, event->fork.parent_tid);

	child->state = THREAD_ASLEEP;
	child->waiting_since = state->time;
	if (!parent)
		return;
	threads_set_name(child, parent->usage.name);
	threads_set_process(&state->threads, child,
			    event->fork.same_process ? parent->usage.pid : event->tid);
	if (is_filtered(state))
		apply_filter(state, child);
	else
		child->in_command = child->usage.in_command = parent->in_command;
}

/* A thread that runs exec takes its leader's id. A switch may have shown that already. */
void ledger_on_exec(struct state *state, const struct event *event)
{
	struct thread *current = state->cpus[event->cpu].current;

	if (event->tid && event->tid != event->old_tid && current &&
	    current->usage.tid == event->old_tid)
		threads_exchange(&state->threads, current, event->tid);
}

void ledger_on_command(struct state *state, const struct event *event)
{
	if (!event->tid || is_filtered(state))
		return;
	if (!state->has_command) {
		state->has_command = true;
		publish_all(state);
	}
	thread_set_in_command(state, thread_get(state, event->tid), true);
}
