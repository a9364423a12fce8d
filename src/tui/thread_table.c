/* The threads, or processes, that ran and waited most. */
#include <math.h>

#include "base/memory.h"
#include "tui/state.h"

#define NAME_WIDTH 16
#define ID_WIDTH 7
#define SHARE_WIDTH 7
#define TIME_WIDTH 12
#define COUNT_WIDTH 9
#define MOST_CLUSTER_COLUMNS 4

struct ranked {
	const struct value *thread;
	double weight;
	size_t place; /* in the report, which settles ties */
};

static double weigh(const struct value *thread, enum thread_order order)
{
	if (order == BY_WORST_WAIT)
		return value_or_zero(thread, "worst_wait_ns");
	return (order == BY_WAIT ? 0 : value_or_zero(thread, "run_ns")) +
	       (order == BY_RUN ? 0 : value_or_zero(thread, "wait_ns"));
}

static int by_weight(const void *first, const void *second)
{
	const struct ranked *a = first, *b = second;

	return COMPARE(b->weight, a->weight) ?: COMPARE(a->place, b->place);
}

static const struct value *cluster_columns(const struct view *view)
{
	const struct value *clusters = value_get(view->report, "clusters");
	size_t count = value_count(clusters);

	return count > 1 && count <= MOST_CLUSTER_COLUMNS ? clusters : NULL;
}

static void put_title(struct pen *pen, int width, const char *title, bool sorted)
{
	pen_field(pen, STYLE_HEADING, width, format_label(sorted ? "[%s]" : "%s", title).text);
}

static void draw_heading(const struct view *view, struct pen *pen)
{
	enum thread_order order = view->order;

	put_title(pen, -NAME_WIDTH, view->processes ? "process" : "thread", false);
	put_title(pen, ID_WIDTH, view->processes ? "pid" : "tid", false);
	put_title(pen, SHARE_WIDTH, "run", order == BY_DEMAND || order == BY_RUN);
	put_title(pen, SHARE_WIDTH, "wait", order == BY_DEMAND || order == BY_WAIT);
	put_title(pen, TIME_WIDTH, "worst wait", order == BY_WORST_WAIT);
	put_title(pen, COUNT_WIDTH, "switches", false);
	FOR_EACH_VALUE(cluster, cluster_columns(view))
		put_title(pen, SHARE_WIDTH, value_text(cluster, "name"), false);
	pen_next_line(pen);
}

/* A process with several threads may pass 100%. */
static struct label percent(double share)
{
	if (isnan(share))
		return format_label("?");
	if (share > 0 && share < 0.0005)
		return format_label("<0.1%%");
	return format_label("%.*f%%", share < 10, 100 * share);
}

static void draw_thread(const struct view *view, const struct value *thread, struct pen *pen)
{
	double interval = value_number(view->report, "window.duration_ns");
	double id = value_number(thread, view->processes ? "pid" : "tid"),
	       run = value_number(thread, "run_ns"), wait = value_number(thread, "wait_ns"),
	       worst = value_number(thread, "worst_wait_ns");

	pen_field(pen, STYLE_PLAIN, -NAME_WIDTH, value_text(thread, "name") ?: "?");
	pen_field(pen, STYLE_PLAIN, ID_WIDTH, isnan(id) ? "?" : format_label("%.0f", id).text);
	pen_field(pen, STYLE_PLAIN, SHARE_WIDTH, percent(run / interval).text);
	pen_field(pen, wait > interval / 10 ? STYLE_WARNING : STYLE_PLAIN, SHARE_WIDTH,
		  percent(wait / interval).text);
	pen_field(pen, STYLE_PLAIN, TIME_WIDTH,
		  isnan(worst) ? "?" : format_duration((uint64_t)worst).text);
	pen_field(pen, STYLE_PLAIN, COUNT_WIDTH,
		  format_count(value_number(thread, "switches")).text);
	FOR_EACH_VALUE(ns, cluster_columns(view) ? value_get(thread, "cluster_ns") : NULL)
		pen_field(pen, STYLE_PLAIN, SHARE_WIDTH,
			  run > 0 ? format_share((double)ns->integer / run).text : "-");
	pen_next_line(pen);
}

void draw_thread_table(const struct view *view, struct pen *pen, int lines)
{
	const struct value *table =
		value_get(view->report, view->processes ? "processes" : "threads");
	AUTO_FREE struct ranked *ranks = xcalloc(value_count(table), sizeof(*ranks));
	size_t count = 0;

	if (lines < 2)
		return;
	FOR_EACH_VALUE(thread, table) {
		ranks[count] = (struct ranked){thread, weigh(thread, view->order), count};
		count++;
	}
	qsort(ranks, count, sizeof(*ranks), by_weight);
	draw_heading(view, pen);
	for (size_t i = 0; i < MIN(count, (size_t)lines - 1); i++)
		draw_thread(view, ranks[i].thread, pen);
}
