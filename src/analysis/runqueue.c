#include "analysis/runqueue.h"

#include "analysis/ledger.h"
#include "base/units.h"

/*
 * Without a snapshot, a queue is known once it has been empty, or has been switching this long:
 * by then the fair scheduler has run every thread in it.
 */
#define SETTLING_NS (200 * NS_PER_MS)

/* On a CPU that is never idle, how long a thread whose wake-up was missed may have waited. */
#define LONGEST_UNSEEN_WAIT_NS (20 * NS_PER_MS)

static uint32_t tid_of(const struct thread *thread)
{
	return thread ? thread->usage.tid : 0;
}

static bool can_know_depth(const struct state *state)
{
	return !state->gaps && !state->listing && state->depth_source != SOURCE_NONE;
}

static void retract_command(struct state *state, const struct thread *thread, uint64_t from)
{
	if (!thread || !thread->in_command)
		return;
	tally_retract(&state->command_depth, from, state->time);
	tally_retract(&state->command_waiters, from, state->time);
}

/* The thread that we had on the CPU left it at some time since it was last seen there. */
static void lose_occupant(struct state *state, struct cpu_state *cpu)
{
	struct thread *gone = TAKE(cpu->current);

	state->summary->repairs += !cpu->in_gap;
	state_retract(state, cpu, CPU_ACTIVITY, cpu->occupant_seen);
	cpu->occupant = OCCUPANT_UNKNOWN;
	if (!gone)
		return;
	state_retract(state, cpu, CPU_DEPTH, cpu->occupant_seen);
	retract_command(state, gone, cpu->occupant_seen);
	if (gone->in_command)
		state_retract(state, cpu, CPU_COMMAND_FREQUENCY, cpu->occupant_seen);
	gone->since = state->time;
	thread_move(state, gone, THREAD_UNKNOWN, cpu);
}

/* A thread is on the CPU, though we did not have it in that CPU's queue. */
static void admit_stranger(struct state *state, struct cpu_state *cpu, struct thread *thread)
{
	struct cpu_state *believed = &state->cpus[thread->cpu];
	bool queued = thread->state >= THREAD_WAITING;
	uint64_t from = MAX(cpu->last_empty, thread->waiting_since);

	if (thread->state == THREAD_RUNNING) {
		lose_occupant(state, believed);
		publish_queue(state, believed);
	}
	/* perf does not deliver the wake-up of its own reader. */
	bool expected = state->depth_source != SOURCE_TRACEPOINT || !cpu->depth_known ||
			tid_of(thread) == state->info->own_tid;
	if (!expected) {
		if (!queued && (thread->state == THREAD_ASLEEP || state->threads_listed) &&
		    state->time - from > LONGEST_UNSEEN_WAIT_NS)
			from = MAX(from,
				   MIN(cpu->occupant_seen, state->time - LONGEST_UNSEEN_WAIT_NS));
		state->summary->repairs++;
		state_retract(state, cpu, CPU_DEPTH, from);
		if (queued)
			state_retract(state, believed, CPU_DEPTH, from);
		else
			retract_command(state, thread, from);
	}
	thread_move(state, thread, THREAD_WAITING, cpu);
	if (queued && believed != cpu)
		publish_queue(state, believed);
}

static inline void put_on_cpu(struct state *state, struct cpu_state *cpu, struct thread *thread)
{
	if (thread) {
		if (thread->state != THREAD_WAITING || thread->cpu != cpu->number)
			admit_stranger(state, cpu, thread);
		thread_move(state, thread, THREAD_RUNNING, cpu);
	}
	cpu->current = thread;
	cpu->occupant = OCCUPANT_KNOWN;
	cpu->occupant_seen = state->time;
}

/* During exec a thread and its dying leader swap ids, and the event that says so comes later. */
static bool ids_were_swapped(struct state *state, const struct cpu_state *cpu, uint32_t tid,
			     bool dying)
{
	if (!cpu->current || !tid)
		return false;
	const struct thread *other = threads_find(&state->threads, tid);

	if (other ? !dying || other->usage.pid != tid_of(cpu->current)
		  : cpu->current->usage.pid != tid)
		return false;
	threads_exchange(&state->threads, cpu->current, tid);
	return true;
}

/* An event shows that `tid` has been on the CPU, and we had another or none. */
static void correct_occupant(struct state *state, struct cpu_state *cpu, uint32_t tid)
{
	struct thread *thread = thread_get(state, tid);
	uint64_t from = cpu->occupant_seen;

	if (cpu->occupant == OCCUPANT_KNOWN)
		lose_occupant(state, cpu);
	else if (cpu->occupant == OCCUPANT_SOME_THREAD && !thread)
		state_retract(state, cpu, CPU_ACTIVITY, from);
	if (thread && thread->state == THREAD_WAITING) {
		/* It has not been waiting all this time, and how long it has run is not known. */
		retract_command(state, thread, MAX(from, thread->waiting_since));
		thread->since = thread->waiting_since = state->time;
	}
	put_on_cpu(state, cpu, thread);
}

static inline bool has_occupant(const struct cpu_state *cpu, uint32_t tid)
{
	return cpu->occupant == OCCUPANT_KNOWN && tid_of(cpu->current) == tid;
}

static inline void note_empty(const struct state *state, struct cpu_state *cpu)
{
	cpu->last_empty = state->time;
	cpu->depth_known = can_know_depth(state);
}

/*
 * A CPU that leaves idle was empty a moment ago. That will do at the start of a trace, but not
 * after a gap, which may hide the very wake-ups that ended its sleep.
 */
static bool was_just_empty(const struct state *state, const struct cpu_state *cpu)
{
	return cpu->depth_known || state->epoch == 0;
}

/* Until a CPU's depth is known, last_empty holds the time of its first switch. */
static void settle_depth(const struct state *state, struct cpu_state *cpu, bool from_idle)
{
	if (!cpu->last_empty)
		cpu->last_empty = state->time;
	if ((from_idle && was_just_empty(state, cpu)) ||
	    state->time - cpu->last_empty >= SETTLING_NS)
		cpu->depth_known = can_know_depth(state);
}

void runqueue_on_switch(struct state *state, const struct event *event)
{
	struct cpu_state *cpu = &state->cpus[event->cpu];

	cpu->summary->switches++;
	if (!has_occupant(cpu, event->tid) &&
	    !ids_were_swapped(state, cpu, event->tid, event->state == LEAVES_DEAD))
		correct_occupant(state, cpu, event->tid);

	struct thread *leaving = TAKE(cpu->current);

	if (leaving) {
		leaving->usage.switches += cpu->selected;
		thread_move(state, leaving,
			    event->state == LEAVES_RUNNABLE ? THREAD_WAITING : THREAD_ASLEEP, cpu);
		if (event->state == LEAVES_DEAD)
			thread_retire(state, leaving);
	}
	put_on_cpu(state, cpu, thread_get(state, event->next_tid));
	if (!event->next_tid)
		note_empty(state, cpu);
	else if (!cpu->depth_known)
		settle_depth(state, cpu, !event->tid);
	publish_queue(state, cpu);
	publish_command(state);
}

void runqueue_on_idle(struct state *state, const struct event *event)
{
	struct cpu_state *cpu = &state->cpus[event->cpu];

	/* In a trace without switches, nothing would show the idle task leaving again. */
	if (cpu->occupant == OCCUPANT_UNKNOWN && state->depth_source == SOURCE_NONE)
		return;
	if (!has_occupant(cpu, event->tid)) {
		correct_occupant(state, cpu, event->tid);
		publish_command(state);
	}
	cpu->occupant_seen = state->time;
	if (!event->tid && (event->idle_state != IDLE_EXIT || was_just_empty(state, cpu)))
		note_empty(state, cpu);
	publish_queue(state, cpu);
}

static inline void requeue(struct state *state, struct thread *thread, struct cpu_state *cpu)
{
	struct cpu_state *before =
		thread->state == THREAD_WAITING ? &state->cpus[thread->cpu] : cpu;

	thread_move(state, thread, THREAD_WAITING, cpu);
	if (before != cpu)
		publish_queue(state, before);
	publish_queue(state, cpu);
	publish_command(state);
}

/* It also fires for threads that are still queued or running. */
void runqueue_on_wakeup(struct state *state, const struct event *event)
{
	struct thread *thread = thread_get(state, event->tid);

	if (thread && thread->state != THREAD_RUNNING)
		requeue(state, thread, &state->cpus[event->cpu]);
}

/* It also fires for sleepers that are about to be woken. */
void runqueue_on_migrate(struct state *state, const struct event *event)
{
	struct thread *thread = thread_get(state, event->tid);
	struct cpu_state *cpu = &state->cpus[event->cpu];

	if (!thread || thread->state == THREAD_RUNNING)
		return;
	if (thread->state == THREAD_WAITING)
		requeue(state, thread, cpu);
	else
		thread_move(state, thread, thread->state, cpu);
}

void runqueue_on_listed(struct state *state, const struct event *event)
{
	struct thread *thread = thread_get(state, event->tid);

	if (!thread || thread->state != THREAD_UNKNOWN)
		return;
	struct cpu_state *cpu = &state->cpus[thread->placed ? thread->cpu : event->cpu];

	state->listing = true;
	cpu->depth_known = false;
	requeue(state, thread, cpu);
}

void runqueue_on_list_end(struct state *state)
{
	AUTO_FREE void **list = id_table_list(&state->threads.by_tid);

	for (void **each = list; *each; each++) {
		struct thread *thread = *each;
		struct cpu_state *cpu = &state->cpus[thread->cpu];

		if (thread->epoch !=
		    state->epoch) /* neither listed nor seen: it exited in the gap */
			thread_retire(state, thread);
		else if (thread->state == THREAD_WAITING && cpu->depth == 1 &&
			 cpu->occupant == OCCUPANT_UNKNOWN)
			put_on_cpu(state, cpu, thread);
	}
	for (int number = 0; number < state->summary->cpu_limit; number++) {
		struct cpu_state *cpu = &state->cpus[number];

		if (cpu->occupant == OCCUPANT_UNKNOWN) {
			cpu->occupant = cpu->depth ? OCCUPANT_SOME_THREAD : OCCUPANT_KNOWN;
			cpu->occupant_seen = state->time;
		}
		note_empty(state, cpu);
	}
	state->threads_listed = state->command_known = true;
}

void runqueue_forget_occupant(struct state *state, struct cpu_state *cpu)
{
	if (cpu->current)
		thread_move(state, TAKE(cpu->current), THREAD_UNKNOWN, cpu);
	cpu->occupant = OCCUPANT_UNKNOWN;
}

void runqueue_forget_queues(struct state *state)
{
	state->epoch++;
	state->command_runnable = state->command_waiting = 0;
	state->threads_listed = false;
	/* A fork may have been missed, unless the threads are picked by a filter. */
	state->command_known = state->threads.only_command || !state->has_command;
	for (int number = 0; number < state->summary->cpu_limit; number++) {
		struct cpu_state *cpu = &state->cpus[number];

		cpu->depth = cpu->command_waiting = 0;
		cpu->depth_known = false;
		cpu->last_empty = 0;
		if (cpu->occupant == OCCUPANT_SOME_THREAD)
			cpu->occupant = OCCUPANT_UNKNOWN;
		if (cpu->current) {
			thread_settle(state, cpu->current);
			cpu->current->epoch = state->epoch;
			thread_count(state, cpu->current, 1);
		}
	}
}
