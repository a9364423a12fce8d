/*
 * Steps start short and are merged as the window grows. Each length is a multiple of the one
 * before, so a merged step covers exactly the time that it would have if it had been chosen at the
 * start.
 */
#include "report/series.h"

#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "report/series_table.h"

#define USUAL_STEP_NS (200 * NS_PER_MS)
#define USUAL_FROM_NS (8 * NS_PER_S) /* a shorter window gets shorter steps */
#define MOST_SHORT_STEPS 200
#define MOST_USUAL_STEPS 1000
#define NS_PER_MINUTE (60 * NS_PER_S)

/* The first events are held back, since how far they reach rules out steps that are too short. */
#define HELD_EVENTS 32768

static const uint64_t round_steps[] = {
	NS_PER_US,	    2 * NS_PER_US,     10 * NS_PER_US,	   20 * NS_PER_US,
	100 * NS_PER_US,    200 * NS_PER_US,   NS_PER_MS,	   2 * NS_PER_MS,
	10 * NS_PER_MS,	    20 * NS_PER_MS,    100 * NS_PER_MS,	   USUAL_STEP_NS,
	NS_PER_S,	    2 * NS_PER_S,      10 * NS_PER_S,	   20 * NS_PER_S,
	NS_PER_MINUTE,	    2 * NS_PER_MINUTE, 10 * NS_PER_MINUTE, 20 * NS_PER_MINUTE,
	60 * NS_PER_MINUTE,
};

struct series {
	struct sink sink;
	struct analysis_options wanted;
	struct analysis *analysis;
	struct series_table table;
	uint64_t step_ns, opened_at, last_read;
	bool open;
	bool follows_stream; /* nothing is traced, so only the stream's own steps have figures */
	struct event *held;  /* NULL once they have been released */
	size_t held_count;
};

static uint64_t longer_step(uint64_t step_ns)
{
	for (size_t i = 0; i < ARRAY_SIZE(round_steps); i++)
		if (round_steps[i] > step_ns && round_steps[i] % step_ns == 0 &&
		    round_steps[i] / step_ns <= 5)
			return round_steps[i];
	return 2 * step_ns;
}

static bool fits(const struct series *series, uint64_t step_ns, uint64_t length_ns)
{
	uint64_t steps = length_ns ? (length_ns - 1) / step_ns + 1 : 0;

	if (steps > series->table.most_steps)
		return false;
	if (series->wanted.step_ns)
		return true;
	if (step_ns < USUAL_STEP_NS)
		return steps <= MOST_SHORT_STEPS && length_ns < USUAL_FROM_NS;
	return steps <= MOST_USUAL_STEPS;
}

/* By its middle, since the stream's own steps do not end exactly on round times. */
static uint64_t step_number(const struct series *series, uint64_t start_ns, uint64_t duration_ns)
{
	return (start_ns - series->wanted.from_ns + duration_ns / 2) / series->step_ns;
}

/* The row for a span that follows the first `count` rows: the last of them, or the next. */
static size_t row_for(const struct series *series, size_t count, uint64_t start_ns,
		      uint64_t duration_ns)
{
	const struct series_row *last = &series->table.rows[count - 1];
	bool joins = count > 1 && step_number(series, last->start_ns, last->duration_ns) ==
					  step_number(series, start_ns, duration_ns);

	return joins || count > series->table.most_steps ? count - 1 : count;
}

static void set_step(struct series *series, uint64_t step_ns)
{
	struct series_table *table = &series->table;
	size_t count = 1;

	if (step_ns == series->step_ns)
		return;
	series->step_ns = step_ns;
	for (size_t row = 1; row < table->row_count; row++) {
		size_t to = row_for(series, count, table->rows[row].start_ns,
				    table->rows[row].duration_ns);

		table_move(table, row, to);
		count = to + 1;
	}
	table->row_count = count;
}

static struct error *on_step(void *context, const struct findings *findings)
{
	struct series *series = context;
	const struct summary *step = findings->summary;
	size_t row = row_for(series, series->table.row_count, step->start_ns, step->duration_ns);

	table_add(&series->table, row, step);
	series->table.row_count = row + 1;
	table_add_counts(&series->table, row, step->counts);
	return NULL;
}

/* Only the last window is kept. */
static void start_over(struct series *series)
{
	struct findings findings = analysis_findings(series->analysis);

	table_deinit(&series->table);
	table_init(&series->table, findings.info, &findings.summary->selected);
	series->step_ns = series->wanted.step_ns ?: round_steps[0];
}

static void count_readings(struct series *series, const struct event *events, size_t count)
{
	for (const struct event *event = events; event < events + count; event++) {
		if (event->kind != EVENT_COUNT || event->time == series->last_read)
			continue;
		series->last_read = event->time;
		series->table.readings++;
	}
}

static void make_room_until(struct series *series, uint64_t time)
{
	uint64_t end = MIN(time - series->opened_at, series->wanted.to_ns ?: NEVER);
	uint64_t step_ns = series->step_ns;

	while (end > series->wanted.from_ns && !fits(series, step_ns, end - series->wanted.from_ns))
		step_ns = longer_step(step_ns);
	set_step(series, step_ns);
}

/* Feeds the analysis up to where a window closes or another opens, and cuts `count` to that. */
static struct error *feed_window(struct series *series, const struct event *events, size_t *count)
{
	struct sink *sink = analysis_sink(series->analysis);
	bool opens = events->kind == EVENT_WINDOW_OPEN;
	size_t length = 0;

	if (opens) {
		start_over(series);
		series->opened_at = events->time;
		series->open = true;
	}
	while (length < *count && (!length || events[length].kind != EVENT_WINDOW_OPEN))
		if (events[length++].kind == EVENT_WINDOW_CLOSE)
			break;
	if (series->open)
		make_room_until(series, events[length - 1].time);
	if (!series->follows_stream)
		analysis_set_step(series->analysis, series->step_ns);
	TRY(sink->events(sink, events, length));
	if (series->open && series->table.info->counters.slot_count)
		count_readings(series, events, length);
	series->open &= events[length - 1].kind != EVENT_WINDOW_CLOSE;
	*count = length;
	return NULL;
}

static struct error *feed(struct series *series, const struct event *events, size_t count)
{
	for (size_t length = count; count; events += length, length = count -= length)
		TRY(feed_window(series, events, &length));
	return NULL;
}

static struct error *release(struct series *series)
{
	AUTO_FREE struct event *held = TAKE(series->held);

	return held ? feed(series, held, series->held_count) : NULL;
}

static bool closes_window(const struct event *events, size_t count)
{
	while (count && events[count - 1].kind != EVENT_WINDOW_CLOSE)
		count--;
	return count;
}

static struct error *on_events(struct sink *sink, const struct event *events, size_t count)
{
	struct series *series = CONTAINER_OF(sink, struct series, sink);

	if (series->held && count <= HELD_EVENTS - series->held_count) {
		memcpy(series->held + series->held_count, events, count * sizeof(*events));
		series->held_count += count;
		return closes_window(events, count) ? release(series) : NULL;
	}
	TRY(release(series));
	return feed(series, events, count);
}

static struct error *on_begin(struct sink *sink, const struct stream_info *info)
{
	struct series *series = CONTAINER_OF(sink, struct series, sink);
	struct sink *analysis = analysis_sink(series->analysis);

	TRY(analysis->begin(analysis, info));
	series->follows_stream = !info->transport[0];
	start_over(series);
	return NULL;
}

struct series *series_new(const struct analysis_options *options)
{
	struct series *series = xcalloc(1, sizeof(*series));

	series->sink = (struct sink){.begin = on_begin, .events = on_events};
	series->wanted = *options;
	series->held = xcalloc(HELD_EVENTS, sizeof(*series->held));
	series->analysis =
		analysis_new(&(struct analysis_options){.from_ns = options->from_ns,
							.to_ns = options->to_ns,
							.cpus = options->cpus,
							.pid = options->pid,
							.name = options->name,
							.on_step = on_step,
							.context = series,
							.count_fineness = COUNT_FINENESS});
	return series;
}

void series_free(struct series *series)
{
	if (!series)
		return;
	analysis_free(series->analysis);
	table_deinit(&series->table);
	free(series->held);
	free(series);
}

struct sink *series_sink(struct series *series)
{
	return &series->sink;
}

struct value *series_describe(struct series *series, const struct summary *whole,
			      const struct counter_view *view, size_t most_bytes)
{
	struct series_table *table = &series->table;

	if (!table->rows[WHOLE_ROW].duration_ns) {
		table_add(table, WHOLE_ROW, whole);
		table_join_domains(table);
	}
	for (;; set_step(series, longer_step(series->step_ns))) {
		AUTO_VALUE struct value *record = value_new();
		size_t bytes = table_describe(table, record) +
			       table_describe_counters(table, record, whole, view);

		value_known_if(value_add_duration(record, "step_ns", series->step_ns),
			       !series->follows_stream);
		value_known_if(value_add_duration(record, "wanted_step_ns", series->wanted.step_ns),
			       series->wanted.step_ns);
		if (bytes <= most_bytes || table->row_count <= 2)
			return TAKE(record);
	}
}
