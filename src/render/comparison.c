#include "render/comparison.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "report/trials.h"

static const char *title_of(const char *key)
{
	if (text_equal(key, "wall_ns"))
		return "wall time";
	if (text_equal(key, "cpu_ns"))
		return "CPU time";
	return text_equal(key, "peak_memory_bytes") ? "peak memory" : key;
}

static struct label quantity(const struct value *metric, const char *key)
{
	double number = value_number(metric, key);

	if (isnan(number))
		return format_label("?");
	if (value_is(metric, "unit", "ns"))
		return format_duration((uint64_t)number);
	if (value_is(metric, "unit", "bytes"))
		return format_bytes((uint64_t)number);
	return number < 100 ? format_label("%.3g", number) : format_count(number);
}

/* With the digits that it takes to tell the interval's ends from 1. */
static struct label ratio_label(const struct value *comparison, const struct value *ratio)
{
	double nearest = 1;

	FOR_EACH_VALUE(end, value_get(comparison, "interval"))
		nearest = end->real == 1 ? nearest : MIN(nearest, fabs(end->real - 1));
	if (!value_get(ratio, ""))
		return format_label("?");
	if (ratio->real < 0.1 || ratio->real >= 100)
		return format_label(ratio->real < 1 ? "%.2g" : "%.0f", ratio->real);
	return format_label("%.*f", nearest < 0.0005 ? 4 : nearest < 0.005 ? 3 : 2, ratio->real);
}

static struct label interval_label(const struct value *comparison)
{
	const struct value *interval = value_get(comparison, "interval");

	if (!interval)
		return format_label("?");
	return format_label("%s-%s", ratio_label(comparison, interval->first).text,
			    ratio_label(comparison, interval->last).text);
}

static const struct value *find_comparison(const struct value *report, size_t command,
					   const char *key)
{
	FOR_EACH_VALUE(comparison, value_get(report, "comparisons"))
		if (value_number(comparison, "command") == (double)command &&
		    value_is(comparison, "metric", key))
			return comparison;
	return NULL;
}

static void add_metric(struct grid *grid, const struct value *metric,
		       const struct value *comparison, bool compared)
{
	double spread = value_number(metric, "deviation") / value_number(metric, "mean");

	grid_end_row(grid);
	grid_add(grid, ALIGN_ELASTIC, "%s%s", title_of(metric->key),
		 value_or_zero(metric, "estimated") > 0 ? " (scaled)" : "");
	grid_add(grid, ALIGN_RIGHT, "%s", quantity(metric, "mean").text);
	grid_add(grid, ALIGN_RIGHT, "%s",
		 isnan(spread) ? "-" : format_label("%.1f%%", 100 * spread).text);
	if (!compared) {
		grid_add(grid, ALIGN_RIGHT, "%s", quantity(metric, "min").text);
		grid_add(grid, ALIGN_RIGHT, "%s", quantity(metric, "max").text);
		return;
	}
	bool same = value_is(comparison, "verdict", "no_difference");

	grid_add(grid, ALIGN_RIGHT, "%s",
		 ratio_label(comparison, value_get(comparison, "ratio")).text);
	grid_add(grid, ALIGN_RIGHT, "%s", interval_label(comparison).text);
	grid_add(grid, ALIGN_LEFT, "%s", same ? "no difference" : value_text(comparison, "verdict") ?: "?");
}

static void print_command(struct page *page, const struct value *report,
			  const struct value *command, size_t index)
{
	static const char *const headings[2][5] = {{"mean", "spread", "min", "max"},
						   {"mean", "spread", "to A", "95% interval"}};
	struct grid grid = {0};

	page_say(page, STYLE_HEADING, "%c: %s", letter_of(index), value_text(command, "command"));
	grid_add(&grid, ALIGN_ELASTIC, "%.0f runs", value_number(command, "runs"));
	for (const char *const *heading = headings[index > 0]; *heading; heading++)
		grid_add(&grid, ALIGN_RIGHT, "%s", *heading);
	if (index)
		grid_add(&grid, ALIGN_LEFT, "verdict");
	FOR_EACH_VALUE(metric, value_get(command, "metrics"))
		if (value_get(metric, "mean"))
			add_metric(&grid, metric, find_comparison(report, index, metric->key),
				   index);
	grid_print(&grid, page);
	page_gap(page);
}

/* Metrics that are missing for the same reason share a sentence. */
static void say_unmeasured(struct page *page, const struct value *report)
{
	const struct value *commands = value_get(report, "commands");
	const char *pending = NULL;
	char *names = NULL;

	for (size_t i = 0, count = value_count(value_get(commands->first, "metrics")); i <= count;
	     i++) {
		const struct value *lacking = NULL;

		FOR_EACH_VALUE(command, commands)
			if (value_get(value_at(value_get(command, "metrics"), i), "reason"))
				lacking = value_at(value_get(command, "metrics"), i);
		if (pending && !value_is(lacking, "reason", pending)) {
			page_say(page, STYLE_FAINT, "Not compared: %s: %s.", names, pending);
			free(TAKE(names));
		}
		pending = value_text(lacking, "reason");
		if (lacking)
			text_append(&names, "%s%s", names ? ", " : "", title_of(lacking->key));
	}
}

static void say_verdict(struct page *page, const struct value *report, size_t index)
{
	const struct value *wall = find_comparison(report, index, "wall_ns");

	if (value_is(wall, "verdict", "no_difference"))
		page_say(page, STYLE_HEADING,
			 "%c and A cannot be told apart by wall time (ratio %s).", letter_of(index),
			 interval_label(wall).text);
	else
		page_say(page, STYLE_HEADING, "%c is %s: it takes %s times as long as A (%s).",
			 letter_of(index),
			 value_is(wall, "verdict", "higher") ? "slower" : "faster",
			 ratio_label(wall, value_get(wall, "ratio")).text,
			 interval_label(wall).text);
}

void text_trials(struct page *page, const struct value *report)
{
	size_t count = 0;

	FOR_EACH_VALUE(command, value_get(report, "commands"))
		print_command(page, report, command, count++);
	for (size_t index = 1; index < count; index++)
		say_verdict(page, report, index);
	FOR_EACH_VALUE(confounder, value_get(report, "confounders"))
		page_say(page, STYLE_WARNING, "%s", value_text(confounder, "text"));
	if (!value_first(value_get(report, "confounders")) &&
	    !value_first(value_get(report, "not_examined")))
		page_say(page, STYLE_GOOD,
			 "Frequency, core type and other processes made no difference.");
	FOR_EACH_VALUE(cause, value_get(report, "not_examined"))
		page_say(page, STYLE_FAINT, "Not examined as a cause: %s.", cause->text);
	say_unmeasured(page, report);
}

static void say_recording(struct page *page, const struct value *recording, size_t index)
{
	AUTO_FREE char *line = xasprintf("%c: %s", letter_of(index), value_text(recording, "file"));

	for (const char *const *key = (const char *const[]){"model", "kernel", "governor", NULL};
	     *key; key++)
		if (value_get(recording, *key))
			text_append(&line, ", %s", value_text(recording, *key));
	page_say(page, STYLE_PLAIN, "%s%s", line,
		 value_or_zero(recording, "cut_short") > 0 ? " (cut short)" : "");
}

void text_side_by_side(struct page *page, const struct value *report)
{
	struct grid grid = {0};
	size_t count = 0;

	FOR_EACH_VALUE(recording, value_get(report, "recordings"))
		say_recording(page, recording, count++);
	FOR_EACH_VALUE(row, value_get(report, "measures")) {
		const char *group = value_text(row, "group");

		if (!grid.count) {
			page_gap(page);
			grid_add(&grid, ALIGN_ELASTIC, "%-22s", group);
			for (size_t i = 0; i < count; i++)
				grid_add(&grid, ALIGN_RIGHT, "%9c", letter_of(i));
		}
		grid_end_row(&grid);
		grid_add(&grid, ALIGN_ELASTIC, "%s", value_text(row, "measure"));
		FOR_EACH_VALUE(value, value_get(row, "values"))
			grid_add_value(&grid, value);
		if (!value_is(row->next, "group", group))
			grid_print(&grid, page);
	}
}
