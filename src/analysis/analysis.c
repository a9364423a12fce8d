/* Hands each event to its state machine, and cuts time into windows and steps. */
#include "analysis/analysis.h"

#include "analysis/frequency.h"
#include "analysis/idle.h"
#include "analysis/ledger.h"
#include "analysis/prefetch.h"
#include "analysis/presence.h"
#include "analysis/readings.h"
#include "analysis/runqueue.h"
#include "analysis/totals.h"
#include "base/units.h"

#define MAX_STEPS 10000000

struct analysis {
	struct sink sink;
	struct analysis_options options;
	struct state state;
	struct summary *whole;
	struct readings *readings;
	struct usage_tables usage;
	bool measuring;
	uint64_t opened_at, measuring_since, step_began;
	uint64_t begin_at, step_at, end_at; /* the boundaries still to come, or NEVER */
	uint64_t boundary;		    /* the first of them */
};

static uint64_t later_by(uint64_t time, uint64_t ns)
{
	return ns && time + ns > time ? time + ns : NEVER;
}

static void plan_boundaries(struct analysis *analysis)
{
	uint64_t step_ns = analysis->options.step_ns,
		 measured_ns = analysis->step_began - analysis->measuring_since;
	bool stepping = analysis->measuring && analysis->options.on_step && step_ns;

	analysis->step_at =
		stepping ? later_by(analysis->step_began, step_ns - measured_ns % step_ns) : NEVER;
	analysis->boundary = MIN(analysis->begin_at, MIN(analysis->step_at, analysis->end_at));
}

static void take_usage(struct analysis *analysis)
{
	ledger_settle(&analysis->state);
	usage_tables_deinit(&analysis->usage);
	threads_take_usage(&analysis->state.threads, &analysis->usage);
}

static void take_time(struct analysis *analysis)
{
	struct state *state = &analysis->state;

	for (int cpu = 0; cpu < state->summary->cpu_limit; cpu++)
		if (state->cpus[cpu].current)
			thread_settle(state, state->cpus[cpu].current);
	state_take(state);
	state->summary->start_ns = analysis->step_began - analysis->opened_at;
	state->summary->duration_ns = state->time - analysis->step_began;
	analysis->step_began = state->time;
}

static void begin_measuring(struct analysis *analysis)
{
	take_usage(analysis);
	readings_begin_whole(analysis->readings);
	take_time(analysis);
	usage_tables_deinit(&analysis->usage);
	summary_clear(analysis->state.summary);
	analysis->measuring = true;
	analysis->measuring_since = analysis->state.time;
	analysis->begin_at = NEVER;
}

static struct error *pass_on_steps(struct analysis *analysis)
{
	const struct analysis_options *options = &analysis->options;
	struct error *err = NULL;

	for (struct summary *step; !err && (step = readings_release(analysis->readings));) {
		struct findings findings = {.info = analysis->state.info,
					    .summary = step,
					    .usage = options->usage_per_step ? &analysis->usage
									     : NULL};

		if (options->on_step && step->duration_ns)
			err = options->on_step(options->context, &findings);
		summary_free(step);
	}
	return err;
}

static struct error *end_step(struct analysis *analysis)
{
	struct summary *step = analysis->state.summary;

	if (analysis->options.usage_per_step)
		take_usage(analysis);
	readings_end_step(analysis->readings);
	take_time(analysis);
	totals_fill_unknown(step, analysis->state.info);
	summary_add(analysis->whole, step);
	readings_hold(analysis->readings, step);
	summary_clear(step);
	return pass_on_steps(analysis);
}

static struct error *end_measuring(struct analysis *analysis)
{
	struct error *err = analysis->measuring ? end_step(analysis) : NULL;

	if (analysis->measuring) {
		take_usage(analysis);
		totals_fill_unknown(analysis->whole, analysis->state.info);
	}
	analysis->measuring = false;
	analysis->begin_at = analysis->end_at = NEVER;
	return err;
}

static void open_window(struct analysis *analysis)
{
	readings_note_all_read(analysis->readings);
	analysis->opened_at = analysis->state.time;
	analysis->measuring = false;
	analysis->begin_at = later_by(analysis->opened_at, analysis->options.from_ns);
	analysis->end_at = later_by(analysis->opened_at, analysis->options.to_ns);
	summary_clear(analysis->whole);
	if (!analysis->options.from_ns)
		begin_measuring(analysis);
}

static struct error *close_window(struct analysis *analysis, bool cut_short)
{
	analysis->state.summary->cut_short = cut_short;
	if (!cut_short)
		readings_note_all_read(analysis->readings);
	TRY(end_measuring(analysis));
	ledger_end_command(&analysis->state);
	readings_end_whole(analysis->readings);
	return pass_on_steps(analysis);
}

/* An event on a boundary belongs to the span before it, so the closing counts stay inside. */
static struct error *cross_boundaries(struct analysis *analysis, uint64_t time)
{
	while (time > analysis->boundary) {
		analysis->state.time = analysis->boundary;
		if (analysis->boundary == analysis->end_at) {
			TRY(end_measuring(analysis));
		} else if (analysis->boundary == analysis->begin_at) {
			begin_measuring(analysis);
		} else {
			TRY(end_step(analysis));
			if ((MIN(time, analysis->end_at) - analysis->state.time) / MAX_STEPS >
			    analysis->options.step_ns)
				return error_remedy(
					error_new("the series would have more than %d intervals",
						  MAX_STEPS),
					"choose a longer interval");
		}
		plan_boundaries(analysis);
	}
	return NULL;
}

static struct error *on_window(struct analysis *analysis, const struct event *event)
{
	struct error *err = NULL;

	if (event->kind == EVENT_WINDOW_OPEN) {
		open_window(analysis);
	} else if (event->kind == EVENT_WINDOW_CLOSE) {
		err = close_window(analysis, event->cut_short);
	} else {
		readings_note_all_read(analysis->readings);
		if (analysis->measuring && analysis->step_at == NEVER)
			err = end_step(analysis);
	}
	plan_boundaries(analysis);
	return err;
}

static void on_rare_event(struct state *state, const struct event *event)
{
	switch (event->kind) {
	case EVENT_FREQUENCY:
	case EVENT_FREQUENCY_LIMITS:
		frequency_on_event(state, event);
		break;
	case EVENT_STATE_FREQUENCY:
	case EVENT_STATE_LIMITS:
		if (state->snapshot_valid)
			frequency_on_event(state, event);
		break;
	case EVENT_FORK:
		ledger_on_fork(state, event);
		break;
	case EVENT_EXEC:
		ledger_on_exec(state, event);
		break;
	case EVENT_THREAD_NAME:
		ledger_on_name(state, event);
		break;
	case EVENT_THREAD_PROCESS:
		ledger_on_process(state, event);
		break;
	case EVENT_COMMAND_THREAD:
		ledger_on_command(state, event);
		break;
	case EVENT_SNAPSHOT_BEGIN:
		state->snapshot_valid = !state->gaps;
		break;
	case EVENT_STATE_RUNNABLE:
		if (state->snapshot_valid)
			runqueue_on_listed(state, event);
		break;
	case EVENT_SNAPSHOT_END:
		presence_on_snapshot_end(state, event);
		break;
	case EVENT_GAP_BEGIN:
	case EVENT_GAP_END:
	case EVENT_CPU_OFFLINE:
		presence_on_gap(state, event);
		break;
	case EVENT_SUSPEND:
	case EVENT_RESUME:
		presence_on_suspend(state, event->kind == EVENT_SUSPEND);
		break;
	case EVENT_TOTAL:
		totals_on_event(state->summary, event);
		break;
	default:
		break;
	}
}

static struct error *on_events(struct sink *sink, const struct event *events, size_t count)
{
	struct analysis *analysis = CONTAINER_OF(sink, struct analysis, sink);
	struct state *state = &analysis->state;

	for (const struct event *event = events, *end = events + count; event < end; event++) {
		if (state->threads.by_tid.count > PREFETCH_ABOVE_THREADS &&
		    (event - events) % PREFETCH_EVENTS == 0)
			prefetch_threads(state, event, MIN((size_t)(end - event), PREFETCH_EVENTS));
		if (event->time > analysis->boundary)
			TRY(cross_boundaries(analysis, event->time));
		state->time = event->time;
		state->summary->hits += event_is_hit(event);
		if (event->kind == EVENT_SWITCH) {
			idle_on_activity(state, &state->cpus[event->cpu]);
			runqueue_on_switch(state, event);
		} else if (event->kind == EVENT_WAKEUP || event->kind == EVENT_WAKEUP_NEW) {
			runqueue_on_wakeup(state, event);
		} else if (event->kind == EVENT_IDLE) {
			idle_on_event(state, event);
			runqueue_on_idle(state, event);
		} else if (event->kind == EVENT_MIGRATE) {
			runqueue_on_migrate(state, event);
		} else if (event->kind >= EVENT_WINDOW_OPEN && event->kind <= EVENT_WINDOW_CLOSE) {
			TRY(on_window(analysis, event));
		} else if (event->kind == EVENT_COUNT) {
			readings_on_count(analysis->readings, event);
		} else {
			on_rare_event(state, event);
		}
	}
	return NULL;
}

static struct error *on_begin(struct sink *sink, const struct stream_info *info)
{
	struct analysis *analysis = CONTAINER_OF(sink, struct analysis, sink);

	if (!info->machine.cluster_count)
		return error_new("the trace names no CPU");
	state_init(&analysis->state, info, &analysis->options);
	analysis->whole = summary_new(info);
	summary_add(analysis->whole, analysis->state.summary);
	analysis->readings = readings_new(&analysis->state, analysis->whole);
	if (cpuset_count(&analysis->whole->selected))
		return NULL;
	AUTO_FREE char *present = cpuset_format(&info->machine.present);
	return error_remedy(error_new("none of the chosen CPUs is there"), "choose from %s",
			    present);
}

struct analysis *analysis_new(const struct analysis_options *options)
{
	struct analysis *analysis = xcalloc(1, sizeof(*analysis));

	analysis->sink = (struct sink){.begin = on_begin, .events = on_events};
	analysis->options = *options;
	analysis->begin_at = analysis->end_at = NEVER;
	plan_boundaries(analysis);
	return analysis;
}

void analysis_free(struct analysis *analysis)
{
	if (!analysis)
		return;
	readings_free(analysis->readings);
	state_deinit(&analysis->state);
	summary_free(analysis->whole);
	usage_tables_deinit(&analysis->usage);
	free(analysis);
}

struct sink *analysis_sink(struct analysis *analysis)
{
	return &analysis->sink;
}

struct findings analysis_findings(const struct analysis *analysis)
{
	return (struct findings){
		.info = analysis->state.info,
		.summary = analysis->whole,
		.usage = analysis->measuring ? NULL : &analysis->usage,
	};
}

void analysis_set_step(struct analysis *analysis, uint64_t step_ns)
{
	analysis->options.step_ns = step_ns;
	plan_boundaries(analysis);
}
