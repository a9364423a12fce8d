/* Turns a trace's spilled events into a stream, now that all of the trace is known. */
#include "base/memory.h"
#include "import/doubts.h"
#include "import/roster.h"
#include "import/trace.h"

#define BATCH 256

struct replay {
	struct sink sink, *next;
	const struct trace *trace;
	struct doubts *doubts;
	bool waking_only;
	size_t gaps_begun;
	size_t count;
	struct event batch[BATCH];
};

static struct error *flush(struct replay *replay)
{
	size_t count = replay->count;

	replay->count = 0;
	return replay->next->events(replay->next, replay->batch, count);
}

static struct error *emit(struct replay *replay, struct event event)
{
	if (replay->count == BATCH)
		TRY(flush(replay));
	replay->batch[replay->count++] = event;
	return NULL;
}

static struct error *begin_gaps_before(struct replay *replay, uint64_t time)
{
	const struct trace *trace = replay->trace;

	for (; replay->gaps_begun < trace->gap_start_count; replay->gaps_begun++) {
		const struct gap_start *gap = &trace->gap_starts[replay->gaps_begun];

		if (gap->time >= time)
			break;
		TRY(emit(replay, event_at(MAX(gap->time, trace->first_time), EVENT_GAP_BEGIN,
					  gap->cpu, 0)));
	}
	return NULL;
}

/* Gives the event its final meaning. False if it has none. */
static bool settle(struct replay *replay, struct event *event)
{
	switch (event->kind) {
	case EVENT_SWITCH:
		event->state = doubts_decode(replay->doubts, event);
		return trace_has_switches(replay->trace);
	case EVENT_WAKING:
		event->kind = EVENT_WAKEUP;
		return event->tid && replay->waking_only;
	case EVENT_WAKEUP:
	case EVENT_WAKEUP_NEW:
	case EVENT_MIGRATE:
		return event->tid;
	case EVENT_FORK: /* alone, it cannot tell a new thread from a new process */
		return replay->trace->gives_processes;
	case EVENT_NEW_TASK:
		event->kind = EVENT_FORK;
		return true;
	case EVENT_FREQUENCY_MARKER:
		event->kind = EVENT_FREQUENCY;
		return true;
	case EVENT_THREAD_PROCESS:
		event->pid = roster_redeem(replay->trace->roster, event->pid);
		return event->pid;
	default:
		return true;
	}
}

static struct error *replay_events(struct sink *sink, const struct event *events, size_t count)
{
	struct replay *replay = CONTAINER_OF(sink, struct replay, sink);

	for (size_t i = 0; i < count; i++) {
		struct event event = events[i];

		TRY(begin_gaps_before(replay, event.time));
		if (settle(replay, &event))
			TRY(emit(replay, event));
	}
	return NULL;
}

/*
 * A CPU that is first seen with its idle task has had it since the trace began, or a switch would
 * have come first. Which idle state it was in stays unknown.
 */
static struct error *emit_idle_cpus(struct replay *replay)
{
	const struct trace *trace = replay->trace;

	FOR_EACH_CPU(cpu, &trace->named_cpus) {
		struct event idle = event_at(trace->first_time, EVENT_IDLE, cpu, 0);

		idle.idle_state = MAX_IDLE_STATES;
		if (trace->cpus[cpu].starts_idle)
			TRY(emit(replay, idle));
	}
	return NULL;
}

static struct error *replay_window(struct replay *replay, const struct stream_info *info)
{
	const struct trace *trace = replay->trace;
	struct event closing = event_at(trace->last_time, EVENT_WINDOW_CLOSE, 0, 0);
	struct sink *survey = doubts_survey(replay->doubts);

	if (survey)
		TRY(spill_replay(trace->spill, survey));
	if (info->measures[MEASURE_DEPTH].source != SOURCE_NONE && !trace->wrapped)
		TRY(emit_idle_cpus(replay));
	TRY(emit(replay, event_at(trace->first_time, EVENT_WINDOW_OPEN, 0, 0)));
	TRY(spill_replay(trace->spill, &replay->sink));
	closing.cut_short = trace->cut_short;
	TRY(emit(replay, closing));
	return flush(replay);
}

static int compare_gaps(const void *left, const void *right)
{
	const struct gap_start *a = left, *b = right;

	return COMPARE(a->time, b->time);
}

struct error *trace_replay(struct trace *trace, const struct stream_info *info, struct sink *sink)
{
	struct replay replay = {
		.sink.events = replay_events,
		.next = sink,
		.trace = trace,
		.waking_only = trace->counts[EVENT_WAKING] && !trace->counts[EVENT_WAKEUP],
	};

	if (trace->gap_start_count)
		qsort(trace->gap_starts, trace->gap_start_count, sizeof(*trace->gap_starts),
		      compare_gaps);
	replay.doubts = doubts_new(state_encoding_from(&trace->states, trace->machine.kernel),
				   replay.waking_only);
	struct error *err = replay_window(&replay, info);
	doubts_free(replay.doubts);
	return err;
}
