#include "tui/columns.h"

#include <ctype.h>
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "render/text.h"

#define SHARE_WIDTH 4
#define CHART_WIDTH 8
#define WIDEST_FREQUENCY_BAR 20

static void put_figure(struct pen *pen, const struct column *column, const struct row *row,
		       double value, struct label text)
{
	pen_field(pen, row->kind == ROW_CPU ? STYLE_PLAIN : STYLE_HEADING, column->width,
		  isnan(value) ? "?" : text.text);
}

/* With as many of two decimals as there is room for. */
static void put_real(struct pen *pen, const struct column *column, const struct row *row,
		     double value)
{
	struct label text = format_label("%.2f", value);

	for (int decimals = 1; decimals >= 0 && (int)strlen(text.text) > column->width; decimals--)
		text = format_label("%.*f", decimals, value);
	put_figure(pen, column, row, value, text);
}

static void draw_field(const struct view *view, const struct column *column, const struct row *row,
		       struct pen *pen)
{
	const struct value *value = value_get(row->value, column->key.text);
	double number = value_number(value, "");

	(void)view;
	if (!value || value->type == VALUE_REAL)
		put_real(pen, column, row, number);
	else if (value->type == VALUE_SHARE)
		put_figure(pen, column, row, number, format_share(number));
	else
		put_figure(pen, column, row, number,
			   format_label("%ld",
					lround(value->type == VALUE_KHZ ? number / 1000 : number)));
}

static void draw_idle(const struct view *view, const struct column *column, const struct row *row,
		      struct pen *pen)
{
	const struct value *idle = value_get(row->value, "idle_ns");
	double share = value_or_zero(idle, column->key.text) /
		       (known_ns(idle) + value_number(idle, "active"));

	(void)view;
	put_figure(pen, column, row, share, format_share(isnan(share) ? 0 : share));
}

/* A CPU that slept throughout, or whose sleeps are not traced, has a frequency all the same. */
static bool shows_active_time(const struct row *row)
{
	return value_get(row->value, "active_khz");
}

static void draw_mhz(const struct view *view, const struct column *column, const struct row *row,
		     struct pen *pen)
{
	struct column chosen = *column;

	chosen.key = format_label("%s", shows_active_time(row) ? "active_khz" : "mean_khz");
	draw_field(view, &chosen, row, pen);
}

/* The frequency at a point of the breakdown's time, in rising order; NAN where there is none. */
static double khz_at(const struct value *breakdown, double ns)
{
	FOR_EACH_VALUE(entry, breakdown) {
		ns -= (double)entry->integer;
		if (ns < 0)
			return isdigit((unsigned char)entry->key[0]) ? strtod(entry->key, NULL)
								     : NAN;
	}
	return NAN;
}

static void draw_residency(const struct view *view, const struct column *column,
			   const struct row *row, struct pen *pen)
{
	const struct value *breakdown = value_get(
		row->value, shows_active_time(row) ? "frequency_active_ns" : "frequency_ns");
	double total = known_ns(breakdown) + value_or_zero(breakdown, "unknown");
	bool capped = value_first(value_get(row->value, "capped_ns"));

	for (int cell = 0; cell < column->width; cell++)
		pen_level(pen, capped ? STYLE_WARNING : STYLE_GOOD,
			  khz_at(breakdown, total * (cell + 0.5) / column->width) /
				  view->highest_khz);
	pen->column++;
}

/* Only a mean is known, so this is a plain gauge. */
static void draw_delivered(const struct view *view, const struct column *column,
			   const struct row *row, struct pen *pen)
{
	double share = value_number(row->value, "delivered_khz") / view->highest_khz;

	for (int cell = 0; cell < column->width; cell++)
		pen_level(pen, STYLE_GOOD,
			  isnan(share) ? NAN : (double)(cell + 0.5 < share * column->width));
	pen->column++;
}

static void draw_history(const struct view *view, const struct column *column,
			 const struct row *row, struct pen *pen)
{
	for (int age = column->width - 1; age >= 0; age--) {
		if (age < view->history_length)
			pen_level(pen, depth_style(row->history[age]), row->history[age] / 2);
		else
			pen->column++;
	}
	pen->column++;
}

static double part_of(const struct value *source, const struct row *row)
{
	if (row->kind == ROW_SYSTEM)
		return value_number(source, "value");
	return value_number(value_get(source, row->kind == ROW_CPU ? "per_cpu" : "per_cluster"),
			    format_label("%d", row->number).text);
}

static void draw_metric(const struct view *view, const struct column *column, const struct row *row,
			struct pen *pen)
{
	(void)view;
	put_real(pen, column, row, part_of(column->source, row));
}

static void draw_rate(const struct view *view, const struct column *column, const struct row *row,
		      struct pen *pen)
{
	double rate = part_of(column->source, row) * NS_PER_S /
		      value_number(view->report, "window.duration_ns");

	put_figure(pen, column, row, rate, format_count(isnan(rate) ? 0 : rate));
}

static struct column *add(struct columns *columns, const char *group, const char *title, int width,
			  const char *key)
{
	struct column *column = ARRAY_PUSH(columns->items, columns->count);

	*column = (struct column){
		.group = group,
		.title = format_label("%s", title),
		.width = width,
		.widest = MAX(width, text_width(title)),
		.draw = draw_field,
		.key = format_label("%s", key),
	};
	return column;
}

static struct column *add_chart(struct columns *columns, const char *group, const char *title,
				int widest)
{
	struct column *column = add(columns, group, title, CHART_WIDTH, "");

	column->widest = widest;
	column->is_chart = true;
	return column;
}

static void add_frequency(struct columns *columns, const struct view *view)
{
	static const char group[] = "frequency";

	if (view->has_requested)
		add(columns, group, "MHz", 4, "")->draw = draw_mhz;
	if (view->has_delivered)
		add(columns, group, "real", 4, "delivered_khz")->optional =
			view->has_requested && !value_get(view->report, "quality.reason.frequency");
	if (view->has_requested)
		add_chart(columns, group, "time at", WIDEST_FREQUENCY_BAR)->draw = draw_residency;
	else if (view->has_delivered)
		add_chart(columns, group, "", WIDEST_FREQUENCY_BAR)->draw = draw_delivered;
}

static void add_queue(struct columns *columns, const struct view *view)
{
	static const char group[] = "queue";

	add(columns, group, "mean", view->rows->cpu_count > 16 ? 5 : 4, "mean_depth");
	add(columns, group, "max", 4, "max_depth")->optional = true;
	add_chart(columns, group, "history", HISTORY_LENGTH)->draw = draw_history;
}

/* Clocks and utilisation are left out: other columns give them exactly. */
static void add_metric(struct columns *columns, const struct value *metric)
{
	static const struct {
		const char *ending, *group, *title;
	} kinds[] = {
		{.ending = "ipc", .title = "IPC"},
		{.ending = "-miss-rate", .group = "miss %"},
		{.ending = "-mpki", .group = "MPKI"},
		{.ending = "-stall-rate", .group = "stall %"},
	};
	const char *name = value_text(metric, "name");

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const char *ending = strstr(name, kinds[i].ending);

		if (!ending)
			continue;
		struct label stem = format_label("%.*s", (int)(ending - name), name);
		struct column *column = add(columns, kinds[i].group, kinds[i].title ?: stem.text,
					    MAX(4, text_width(stem.text)), "");

		column->draw = draw_metric;
		column->source = metric;
	}
}

static void add_rate(struct columns *columns, const struct value *counter)
{
	struct column *column = add(columns, "a second", value_text(counter, "event"), 7, "");

	column->draw = draw_rate;
	column->source = counter;
}

/* Core types may name a state differently, and then the help page tells. */
static void add_idle_state(struct columns *columns, const struct view *view, int number)
{
	struct label key = format_label("%d", number);
	const char *name = key.text;

	FOR_EACH_VALUE(state, value_get(view->rows->value, "idle_states"))
		if (value_number(state, "state") == number)
			name = value_text(state, "name") ?: name;
	if (text_starts_with(name, "cpu-"))
		name += strlen("cpu-");
	add(columns, "idle", name, SHARE_WIDTH, key.text)->draw = draw_idle;
}

struct columns columns_choose(const struct view *view)
{
	struct columns columns = {0};

	if (view->has_activity)
		add(&columns, NULL, "busy", SHARE_WIDTH, "busy_share");
	else if (view->has_idle)
		add(&columns, NULL, "active", 6, "active")->draw = draw_idle;
	add_frequency(&columns, view);
	if (view->has_activity)
		add_queue(&columns, view);
	FOR_EACH_VALUE(metric, value_get(view->report, "metrics"))
		add_metric(&columns, metric);
	FOR_EACH_VALUE(counter, view->show_rates ? value_get(view->report, "counters") : NULL)
		add_rate(&columns, counter);
	for (int state = 0; state < MAX_IDLE_STATES; state++)
		if (view->has_state[state])
			add_idle_state(&columns, view, state);
	return columns;
}
