#include "import/trace.h"

#include "base/memory.h"
#include "base/text.h"
#include "import/roster.h"
#include "import/scan.h"

#define MAX_UNFINISHED 512 /* more than any line with two names in it */

struct trace *trace_new(void)
{
	struct trace *trace = xcalloc(1, sizeof(*trace));

	trace->spill = spill_new();
	trace->roster = roster_new(trace->spill);
	trace->first_time = UINT64_MAX;
	trace->format = "ftrace text";
	return trace;
}

void trace_free(struct trace *trace)
{
	spill_free(trace->spill);
	roster_free(trace->roster);
	free(trace->gap_starts);
	free(trace->unfinished);
	free(trace);
}

void trace_note_loss(struct trace *trace, uint32_t cpu, uint64_t count)
{
	if (cpu >= MAX_CPUS)
		return;
	cpuset_add(&trace->named_cpus, (int)cpu);
	trace->cpus[cpu].in_gap = true;
	trace->cpus[cpu].running_known = false;
	trace->cpus[cpu].lost += count;
}

static struct error *spill_plain(struct trace *trace, uint64_t time, enum event_kind kind, int cpu)
{
	struct event event = event_at(time, kind, cpu, 0);

	return spill_add(trace->spill, &event);
}

static struct error *begin_gap(struct trace *trace, uint16_t cpu, uint64_t end)
{
	struct trace_cpu *state = &trace->cpus[cpu];
	struct event lost = event_total(end, TOTAL_LOST_EVENTS, 0, 0, state->lost);

	state->in_gap = false;
	state->lost = 0;
	if (state->last_time < end)
		*ARRAY_PUSH(trace->gap_starts, trace->gap_start_count) =
			(struct gap_start){.time = state->last_time, .cpu = cpu};
	else
		TRY(spill_plain(trace, end, EVENT_GAP_BEGIN, cpu));
	return spill_add(trace->spill, &lost);
}

/* Any line shows that the CPU was being traced at that time. */
static struct error *pass_time(struct trace *trace, const struct columns *columns)
{
	if (trace->cpus[columns->cpu].in_gap) {
		TRY(begin_gap(trace, columns->cpu, columns->time));
		TRY(spill_plain(trace, columns->time, EVENT_GAP_END, columns->cpu));
	}
	trace->cpus[columns->cpu].last_time = columns->time;
	trace->first_time = MIN(trace->first_time, columns->time);
	trace->last_time = MAX(trace->last_time, columns->time);
	trace->event_lines++;
	cpuset_add(&trace->named_cpus, columns->cpu);
	return NULL;
}

static void note_occupant(struct trace_cpu *cpu, const struct event *event)
{
	if (cpu->first_seen && cpu->first_seen <= event->time)
		return;
	cpu->first_seen = event->time;
	cpu->starts_idle = event->tid == 0;
}

static struct error *add_switch(struct trace *trace, const struct payload *payload)
{
	const struct event *event = &payload->event;
	struct trace_cpu *cpu = &trace->cpus[event->cpu];

	state_observe(&trace->states, event->tid, event->state, payload->state_in_letters);
	trace->broken_switches += cpu->running_known && cpu->running != event->tid;
	cpu->running = event->next_tid;
	cpu->running_known = true;

	TRY(roster_name(trace->roster, event->time, event->tid, payload->name));
	TRY(roster_name(trace->roster, event->time, event->next_tid, payload->next_name));
	if (state_may_be_dead(event->state))
		roster_forget(trace->roster, event->tid);
	return spill_add(trace->spill, event);
}

static struct error *add_birth(struct trace *trace, const struct payload *payload)
{
	const struct event *event = &payload->event;

	/* task_newtask comes first and says more. */
	if (!event->tid || (event->kind == EVENT_FORK && trace->counts[EVENT_NEW_TASK]))
		return NULL;
	roster_forget(trace->roster, event->tid);
	TRY(spill_add(trace->spill, event));
	return roster_name(trace->roster, event->time, event->tid, payload->name);
}

static struct error *add_payload(struct trace *trace, const struct columns *columns,
				 const struct payload *payload)
{
	const struct event *event = &payload->event;

	trace->counts[event->kind]++;
	trace->gives_processes |= columns->pid != 0;
	if (event->kind == EVENT_SWITCH || event->kind == EVENT_IDLE)
		note_occupant(&trace->cpus[event->cpu], event);
	cpuset_add(&trace->named_cpus, event->cpu);
	if (event->kind == EVENT_MIGRATE)
		cpuset_add(&trace->named_cpus, (int)event->from_cpu);
	if (!columns->by_perf || (event->kind == EVENT_SWITCH && event->tid == columns->tid))
		TRY(roster_process(trace->roster, event->time, columns->tid, columns->pid));

	if (event->kind == EVENT_SWITCH)
		return add_switch(trace, payload);
	if (event->kind == EVENT_FORK || event->kind == EVENT_NEW_TASK)
		return add_birth(trace, payload);
	TRY(roster_name(trace->roster, event->time, event->tid, payload->name));
	return spill_add(trace->spill, event);
}

/* A line that stays unreadable is one lost event. */
static void give_up_unfinished(struct trace *trace)
{
	trace_note_loss(trace, trace->unfinished_cpu, 1);
	free(TAKE(trace->unfinished));
}

static struct error *continue_unfinished(struct trace *trace, const char *line)
{
	struct columns columns;
	struct payload payload;

	text_append(&trace->unfinished, "\n%s", line);
	if (columns_parse(trace->unfinished, &columns) &&
	    payload_parse(&columns, &payload) == PAYLOAD_READ) {
		struct error *err = add_payload(trace, &columns, &payload);

		free(TAKE(trace->unfinished));
		return err;
	}
	if (strlen(trace->unfinished) > MAX_UNFINISHED)
		give_up_unfinished(trace);
	return NULL;
}

static bool is_event(const struct columns *columns, const char *name)
{
	return columns->event_length == strlen(name) && text_starts_with(columns->event, name);
}

static struct error *add_event_line(struct trace *trace, const char *line,
				    const struct columns *columns)
{
	struct payload payload;
	enum payload_status status = payload_parse(columns, &payload);

	if (columns->by_perf)
		trace->format = "perf script text";
	if (status == PAYLOAD_OF_NO_USE && is_event(columns, "PERF_RECORD_LOST")) {
		const char *at = columns->payload;
		uint64_t count = 1;

		if (scan_text(&at, "lost "))
			scan_number(&at, &count);
		trace_note_loss(trace, columns->cpu, count);
		return NULL;
	}
	/* Neither perf's records of what was there before, nor systrace's dummy line, has a time.
	 */
	if (status == PAYLOAD_OF_NO_USE && columns->time == 0)
		return NULL;

	TRY(pass_time(trace, columns));
	if (status == PAYLOAD_READ)
		return add_payload(trace, columns, &payload);
	if (status == PAYLOAD_UNREADABLE) {
		trace->unfinished = xstrdup(line);
		trace->unfinished_cpu = columns->cpu;
		if (!trace->first_unreadable_line)
			trace->first_unreadable_line = trace->lines;
	}
	return NULL;
}

struct error *trace_add_line(struct trace *trace, const char *line)
{
	struct columns columns;

	trace->lines++;
	if (columns_parse(line, &columns)) {
		if (trace->unfinished)
			give_up_unfinished(trace);
		return add_event_line(trace, line, &columns);
	}
	trace_read_note(trace, line);
	return trace->unfinished ? continue_unfinished(trace, line) : NULL;
}

struct error *trace_finish(struct trace *trace)
{
	/* What is missing after the last line lies outside the window. */
	trace->cut_short = trace->unfinished != NULL;
	FOR_EACH_CPU(cpu, &trace->named_cpus)
		if (trace->cpus[cpu].in_gap)
			TRY(begin_gap(trace, (uint16_t)cpu, trace->last_time));
	return NULL;
}
