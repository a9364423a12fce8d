/* Shares the screen out, and draws its first and last lines. */
#include <curses.h>
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "render/text.h"
#include "tui/state.h"

#define STATUS_LINES 2
#define HEADING_LINES 2
#define NOTE_LINES 4
#define THREAD_LINES 6 /* kept from the CPUs, with the gap and the heading */
#define NARROWEST 40
#define LOWEST 8

static int count_lines(const char *text)
{
	int count = 0;

	for (; *text; text++)
		count += *text == '\n';
	return count;
}

static void draw_lines(struct pen *pen, enum style style, const char *text, int first, int count)
{
	for (int line = 0; *text && line < first + count; line++) {
		int length = (int)strcspn(text, "\n");

		if (line >= first) {
			pen_say(pen, style, "%.*s", length, text);
			pen_next_line(pen);
		}
		text += length + (text[length] == '\n');
	}
}

/* A phrase is drawn whole or not at all. */
static void PRINTF_LIKE(3, 4) phrase(struct pen *pen, enum style style, const char *format, ...)
{
	AUTO_FREE char *text = NULL;

	FORMAT_ARGUMENTS(text, format);
	if (pen->column + text_width(text) <= COLS)
		pen_say(pen, style, "%s  ", text);
}

static void draw_title(const struct view *view, struct pen *pen)
{
	const struct value *report = view->report;
	uint64_t interval = view->controls->interval_ns;
	double shown = value_number(report, "window.duration_ns");

	phrase(pen, STYLE_HEADING, "cpudwell top");
	if (view->controls->paused)
		phrase(pen, STYLE_WARNING, "PAUSED");
	phrase(pen, STYLE_PLAIN, "every %gs", (double)interval / NS_PER_S);
	if (fabs(shown - (double)interval) > (double)interval / 10)
		phrase(pen, STYLE_WARNING, "showing the last %s",
		       format_duration((uint64_t)shown).text);
	if (value_number(report, "quality.lost_events") > 0)
		phrase(pen, STYLE_WARNING, "%s events lost",
		       format_count(value_number(report, "quality.lost_events")).text);
	if (report)
		phrase(pen, STYLE_PLAIN, "%d CPU%s", view->rows->cpu_count,
		       view->rows->cpu_count > 1 ? "s" : "");
	if (report && !isnan(view->own_share))
		phrase(pen, STYLE_FAINT, "own use %.2f%% of a CPU", 100 * view->own_share);
	if (value_get(report, "machine.hostname"))
		phrase(pen, STYLE_FAINT, "%s", value_text(report, "machine.hostname"));
	pen_next_line(pen);
}

static void draw_demand(const struct view *view, struct pen *pen)
{
	const struct value *system = view->rows->value;
	double known = known_ns(value_get(system, "depth_ns"));
	double unknown = row_share(view, view->rows, "depth_ns.unknown"),
	       suspended = row_share(view, view->rows, "depth_ns.suspended");

	if (view->has_activity && unknown >= NOTICEABLE_SHARE)
		phrase(pen, STYLE_WARNING, "Unknown for %s of the time.",
		       format_share(unknown).text);
	if (suspended > 0)
		phrase(pen, STYLE_WARNING, "Suspended for %s.", format_share(suspended).text);
	if (known > 0) {
		double cores = value_number(system, "depth_percentiles.90");

		phrase(pen, STYLE_PLAIN, "Runnable: %.2f, up to %.0f for 90%% of the time.",
		       value_number(system, "mean_depth"), cores);
		phrase(pen, STYLE_PLAIN, "Queued with a CPU idle: %s.",
		       format_share(value_number(system, "queued_while_idle_ns") / known).text);
	}
	pen_next_line(pen);
}

static void set_scrolling(struct view *view, int height, int lines)
{
	view->page_lines = lines;
	view->first_line = MAX(MIN(view->first_line, height - lines), 0);
}

static void draw_footer(const struct view *view, struct pen *pen, int height)
{
	static const char *const keys[] = {"? help", "q quit", "p pause",    "+/- interval",
					   "s sort", "f fold", "t processes"};

	pen->line = LINES - 1;
	pen->column = 0;
	if (height > view->page_lines)
		phrase(pen, STYLE_HEADING, "lines %d-%d of %d", view->first_line + 1,
		       view->first_line + view->page_lines, height);
	if (view->help)
		phrase(pen, STYLE_FAINT, "arrows scroll  q close");
	for (size_t i = 0; !view->help && i < ARRAY_SIZE(keys); i++)
		phrase(pen, STYLE_FAINT, "%s",
		       view->processes && keys[i][0] == 't' ? "t threads" : keys[i]);
}

static void draw_help(struct view *view, struct pen *pen)
{
	AUTO_FREE char *text = help_text(view);

	set_scrolling(view, count_lines(text), LINES - 1 - pen->line);
	draw_lines(pen, STYLE_PLAIN, text, view->first_line, view->page_lines);
	draw_footer(view, pen, count_lines(text));
}

static void draw_notes(const struct view *view, struct pen *pen, int lines)
{
	bool cut = lines > 0 && count_lines(view->notes) > lines;

	pen->line = LINES - 1 - lines;
	pen->column = 0;
	draw_lines(pen, view->has_activity ? STYLE_FAINT : STYLE_PLAIN, view->notes, 0,
		   lines - cut);
	if (cut)
		pen_say(pen, STYLE_FAINT, "The help page says %s is not known, and why.",
			lines > 1 ? "what else" : "what");
}

static void draw_tables(struct view *view, struct pen *pen)
{
	bool has_threads = value_get(view->report, "threads");
	int room = LINES - STATUS_LINES - HEADING_LINES - 1;
	int for_threads = has_threads ? MIN(THREAD_LINES, room / 2) : 0;
	int wanted_notes = count_lines(view->notes);
	int notes = MIN(wanted_notes, has_threads ? 1 : room / 2);
	int for_cpus = room - for_threads - notes;

	if (!view->fold_chosen)
		view->fold = cpu_table_height(view, FOLD_NONE) <= for_cpus ? FOLD_NONE : FOLD_MAP;
	int height = cpu_table_height(view, view->fold);

	set_scrolling(view, height, MIN(height, for_cpus));
	notes = MIN(notes + for_cpus - view->page_lines,
		    has_threads ? MIN(wanted_notes, NOTE_LINES) : wanted_notes);
	draw_demand(view, pen);
	draw_cpu_table(view, pen, view->page_lines);
	pen_next_line(pen);
	if (has_threads)
		draw_thread_table(view, pen, room - view->page_lines - notes - 1);
	draw_notes(view, pen, notes);
	draw_footer(view, pen, height);
}

void draw_frame(struct view *view, struct pen *pen)
{
	if (COLS < NARROWEST || LINES < LOWEST) {
		pen_say(pen, STYLE_PLAIN, "Too small: top needs %dx%d", NARROWEST, LOWEST);
		return;
	}
	draw_title(view, pen);
	if (view->help) {
		draw_help(view, pen);
	} else if (view->report) {
		draw_tables(view, pen);
	} else {
		pen_say(pen, STYLE_PLAIN, "Measuring the first interval.");
		draw_footer(view, pen, 0);
	}
}
