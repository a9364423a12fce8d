/* The busiest threads and processes. */
#include "base/memory.h"
#include "base/units.h"
#include "render/text.h"

#define USUAL_ROWS 5
#define MOST_CLUSTER_COLUMNS 3

static void print_table(struct page *page, const struct value *report, const struct value *rows,
			const char *title, const char *id, size_t most)
{
	const struct value *clusters = value_get(report, "clusters");
	struct grid grid = {0};

	if (!value_first(rows))
		return;
	if (value_count(clusters) == 1 || value_count(clusters) > MOST_CLUSTER_COLUMNS)
		clusters = NULL;
	grid_add(&grid, ALIGN_ELASTIC, "%s", title);
	for (const char *const *heading =
		     (const char *const[]){id, "run", "wait", "worst wait", NULL};
	     *heading; heading++)
		grid_add(&grid, ALIGN_RIGHT, "%s", *heading);
	FOR_EACH_VALUE(cluster, clusters)
		grid_add(&grid, ALIGN_RIGHT, "%s", value_text(cluster, "name"));
	FOR_EACH_VALUE(row, rows) {
		double run = value_number(row, "run_ns");

		if (!most--)
			break;
		grid_end_row(&grid);
		grid_add(&grid, ALIGN_ELASTIC, "%s", value_text(row, "name") ?: "?");
		grid_add(&grid, ALIGN_RIGHT, "%.0f", value_number(row, id));
		grid_add_value(&grid, value_get(row, "run_ns"));
		grid_add_value(&grid, value_get(row, "wait_ns"));
		grid_add_value(&grid, value_get(row, "worst_wait_ns"));
		FOR_EACH_VALUE(ns, clusters ? value_get(row, "cluster_ns") : NULL)
			grid_add(&grid, ALIGN_RIGHT, "%s",
				 run > 0 ? format_share((double)ns->integer / run).text : "-");
	}
	grid_print(&grid, page);
	page_gap(page);
}

void text_threads(struct page *page, const struct value *report, const struct text_options *options)
{
	const struct value *own = value_get(report, "command.threads");

	if (options->thread_rows) {
		print_table(page, report, value_get(report, "processes"), "Busiest processes",
			    "pid", options->thread_rows);
		print_table(page, report, value_get(report, "threads"), "Busiest threads", "tid",
			    options->thread_rows);
	} else if (!own) {
		print_table(page, report, value_get(report, "threads"), "Busiest threads", "tid",
			    USUAL_ROWS);
	} else if (value_count(own) > 1) {
		print_table(page, report, own, "Its busiest threads", "tid", USUAL_ROWS);
	}
}
