#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "render/text.h"

struct section {
	const struct value *counters, *metrics, *counting;
	const struct text_options *options;
	size_t cluster_count; /* 0 if there is no split to show */
	bool has_spread, has_multiplexed, has_interpolated;
	struct grid grid;
};

static struct label format_value(const struct section *section, const struct value *value)
{
	double number = value_number(value, "");

	if (value->type == VALUE_DURATION)
		return format_duration((uint64_t)value->integer);
	if (value->type == VALUE_REAL)
		return format_label("%.2f", number);
	if (value_get(section->counting, "ungrouped"))
		return format_label("%" PRId64, value->integer);
	return section->options->exact_counts ? format_grouped((uint64_t)value->integer)
					      : format_count(number);
}

/* `value` and `status` are NULL where the event has no place. */
static void add_count(struct section *section, const struct value *value, const char *status)
{
	const char *word = !status			       ? ""
			   : text_equal(status, "did_not_run") ? "did not run"
			   : value			       ? NULL
			   : text_equal(status, "not_counted") ? "not counted"
							       : "not supported";

	if (word)
		grid_add(&section->grid, ALIGN_RIGHT, "%s", word);
	else
		grid_add(&section->grid, ALIGN_RIGHT, "%s%s",
			 text_equal(status, "scaled") ? "~" : "",
			 format_value(section, value).text);
}

static void add_ratio(struct grid *grid, const struct value *metric, const char *path)
{
	double ratio = value_number(metric, path);
	bool percent = (value_text(metric, "unit") ?: "")[0] == '%';

	if (isnan(ratio))
		grid_add(grid, ALIGN_RIGHT, "%s", "");
	else
		grid_add(grid, ALIGN_RIGHT, percent ? "%.2f%%" : "%.2f", ratio);
}

static bool is_known_anywhere(const struct value *metric)
{
	FOR_EACH_VALUE(cluster, value_get(metric, "per_cluster"))
		if (cluster->type != VALUE_UNKNOWN)
			return true;
	return value_get(metric, "value");
}

/* A metric gets a row under its counter, so that it too is split by cluster. */
static void add_metric_row(struct section *section, const struct value *metric)
{
	const char *unit = value_text(metric, "unit") ?: "";

	unit += strspn(unit, "% ");
	grid_add(&section->grid, ALIGN_ELASTIC, "    %s",
		 *unit ? unit : value_text(metric, "name"));
	add_ratio(&section->grid, metric, "value");
	for (size_t i = 0; i < section->cluster_count; i++)
		add_ratio(&section->grid, metric, format_label("per_cluster.%zu", i).text);
	grid_end_row(&section->grid);
}

static char *row_name(const struct value *row)
{
	const char *unit = value_text(row, "unit"), *cgroup = value_text(row, "cgroup");
	char *name = xstrdup(value_text(row, "event") ?: "");

	if (cgroup)
		text_append(&name, " in %s", cgroup);
	if (unit && *unit && !text_equal(unit, "ns"))
		text_append(&name, " (%s)", unit);
	return name;
}

static bool is_multiplexed(const struct value *row)
{
	return value_is(row, "status", "scaled") && value_number(row, "running_share") < 1;
}

static void add_remarks(struct section *section, const struct value *row)
{
	double spread = value_number(row, "spread");

	if (section->has_spread && isnan(spread))
		grid_add(&section->grid, ALIGN_RIGHT, "%s", "");
	else if (section->has_spread)
		grid_add(&section->grid, ALIGN_RIGHT, "%.2f%%", 100 * spread);
	if (is_multiplexed(row))
		grid_add_value(&section->grid, value_get(row, "running_share"));
}

static void add_counter_row(struct section *section, const struct value *row, size_t index)
{
	AUTO_FREE char *name = row_name(row);

	grid_add(&section->grid, ALIGN_ELASTIC, "  %s", name);
	add_count(section, value_get(row, "value"), value_text(row, "status"));
	for (size_t i = 0; i < section->cluster_count; i++) {
		struct label key = format_label("%zu", i);

		add_count(section, value_get(value_get(row, "per_cluster"), key.text),
			  value_text(value_get(row, "cluster_status"), key.text));
	}
	add_remarks(section, row);
	grid_end_row(&section->grid);
	FOR_EACH_VALUE(metric, section->metrics)
		if (value_number(metric, "counter") == (double)index && is_known_anywhere(metric))
			add_metric_row(section, metric);
}

static const char *title(const struct value *counting)
{
	if (value_is(counting, "scope", "cpus") || value_is(counting, "scope", "raw_cpus"))
		return "Counters, system-wide";
	return "Counters";
}

static void print_totals(struct section *section, struct page *page)
{
	struct grid *grid = &section->grid;
	size_t index = 0;

	grid_add(grid, ALIGN_ELASTIC, "%s", title(section->counting));
	grid_add(grid, ALIGN_RIGHT, "%s", section->has_spread ? "mean" : "total");
	for (size_t i = 0; i < section->cluster_count; i++)
		grid_add(grid, ALIGN_RIGHT, "%s",
			 value_text(value_at(value_get(section->counting, "clusters"), i), ""));
	if (section->has_spread)
		grid_add(grid, ALIGN_RIGHT, "%s", page->unicode ? "\u00b1" : "+-");
	if (section->has_multiplexed)
		grid_add(grid, ALIGN_RIGHT, "counting");
	grid_end_row(grid);
	FOR_EACH_VALUE(row, section->counters)
		add_counter_row(section, row, index++);
	grid_print(grid, page);
}

static bool has_same_reason(const struct value *row, const struct value *other)
{
	return value_is(other, "reason", value_text(row, "reason"));
}

/* Each reason once, after the events that it applies to. */
static void print_reasons(const struct section *section, struct page *page)
{
	FOR_EACH_VALUE(row, section->counters) {
		const struct value *other = value_first(section->counters);
		AUTO_FREE char *names = NULL;

		if (!value_text(row, "reason"))
			continue;
		while (!has_same_reason(row, other))
			other = other->next;
		if (other != row)
			continue;
		for (; other; other = other->next)
			if (has_same_reason(row, other))
				text_append(&names, "%s%s", names ? ", " : "",
					    value_text(other, "event"));
		page_say(page, STYLE_FAINT, "  %s: %s.", names, value_text(row, "reason"));
	}
}

static void print_notes(const struct section *section, struct page *page)
{
	if (section->has_interpolated)
		page_say(page, STYLE_FAINT,
			 "  ~ Interpolated: the counters were not read at both ends of this span.");
	if (section->has_multiplexed)
		page_say(page, STYLE_WARNING, "  ~ %s: more events than hardware counters.",
			 value_or_zero(section->counting, "scaling") != 0
				 ? "Scaled up from its time counting"
				 : "Too low, and not scaled up");
	print_reasons(section, page);
	FOR_EACH_VALUE(row, section->counters)
		if (value_get(row, "whole_system"))
			page_say(page, STYLE_FAINT, "  %s covers the whole system.",
				 value_text(row, "event"));
	if (value_is(section->counting, "scope", "raw_cpus"))
		page_say(
			page, STYLE_FAINT,
			"  Read through the raw-register module, which cannot tell threads apart.");
	if (section->has_spread)
		page_say(page, STYLE_PLAIN,
			 "  Mean of %.0f runs: %s elapsed, %s %.2f%%. Other figures are the last "
			 "run's.",
			 value_number(section->counting, "runs"),
			 format_duration((uint64_t)value_or_zero(section->counting, "elapsed_ns"))
				 .text,
			 page->unicode ? "\u00b1" : "+-",
			 100 * value_or_zero(section->counting, "elapsed_spread"));
}

static bool is_unsupported(const struct value *row)
{
	return value_is(row, "status", "not_supported");
}

static void add_part_heading(struct section *section)
{
	grid_add(&section->grid, ALIGN_LEFT, "By %s",
		 value_is(section->counting, "split", "cpu")
			 ? "CPU"
			 : value_text(section->counting, "split"));
	FOR_EACH_VALUE(row, section->counters) {
		AUTO_FREE char *name = row_name(row);

		if (!is_unsupported(row))
			grid_add(&section->grid, ALIGN_RIGHT, "%s", name);
	}
	FOR_EACH_VALUE(metric, section->metrics)
		if (is_known_anywhere(metric))
			grid_add(&section->grid, ALIGN_RIGHT, "%s", value_text(metric, "name"));
	grid_end_row(&section->grid);
}

static const struct value *same_metric(const struct value *metrics, const struct value *wanted)
{
	FOR_EACH_VALUE(metric, metrics)
		if (value_is(metric, "name", value_text(wanted, "name") ?: "") &&
		    value_number(metric, "counter") == value_number(wanted, "counter"))
			return metric;
	return NULL;
}

static bool did_not_run(const struct value *part)
{
	bool absent = false;

	FOR_EACH_VALUE(row, value_get(part, "counters")) {
		if (value_or_zero(row, "running_ns") > 0)
			return false;
		absent |= value_is(row, "status", "did_not_run");
	}
	return absent;
}

static void add_part_counts(struct section *section, const struct value *part)
{
	const struct value *total = value_first(section->counters);

	FOR_EACH_VALUE(row, value_get(part, "counters")) {
		if (!is_unsupported(total))
			add_count(section, value_get(row, "value"), value_text(row, "status"));
		total = total->next;
	}
	FOR_EACH_VALUE(metric, section->metrics)
		if (is_known_anywhere(metric))
			add_ratio(&section->grid, same_metric(value_get(part, "metrics"), metric),
				  "value");
}

static void print_parts(struct section *section, struct page *page, const struct value *parts)
{
	AUTO_FREE char *absent = NULL;

	add_part_heading(section);
	FOR_EACH_VALUE(part, parts) {
		if (did_not_run(part)) {
			text_append(&absent, "%s%s", absent ? ", " : "", value_text(part, "name"));
			continue;
		}
		grid_add(&section->grid, ALIGN_LEFT, "%s", value_text(part, "name"));
		add_part_counts(section, part);
		grid_end_row(&section->grid);
	}
	grid_print(&section->grid, page);
	if (absent)
		page_say(page, STYLE_FAINT, "Did not run: %s.", absent);
	page_gap(page);
}

void text_counters(struct page *page, const struct value *report,
		   const struct text_options *options)
{
	const struct value *parts = value_get(report, "counter_parts");
	size_t clusters = value_count(value_get(report, "counting.clusters"));
	struct section section = {
		.counters = value_get(report, "counters"),
		.metrics = value_get(report, "metrics"),
		.counting = value_get(report, "counting"),
		.options = options,
		.has_spread = value_get(report, "counting.elapsed_spread"),
	};

	if (!value_first(section.counters))
		return;
	FOR_EACH_VALUE(row, section.counters) {
		section.has_multiplexed |= is_multiplexed(row);
		section.has_interpolated |=
			value_get(row, "interpolated") && value_get(row, "value");
		if (clusters > 1 && value_get(row, "per_cluster"))
			section.cluster_count = clusters;
	}
	print_totals(&section, page);
	print_notes(&section, page);
	page_gap(page);
	if (value_first(parts))
		print_parts(&section, page, parts);
}
