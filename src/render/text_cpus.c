/* A table for each cluster: busy time, frequency, idle states and queue. */
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "model/machine.h"
#include "render/text.h"

#define FOLD_ABOVE_CPUS 16
#define MOST_FREQUENCIES 6

/* A column is shown only if something in it is known. */
struct columns {
	bool busy, delivered, depth, idle, offline, suspended, unknown;
	const char *frequency;		      /* the key, or NULL */
	struct label states[MAX_IDLE_STATES]; /* the titles; empty for a state that is not shown */
};

static double total_ns(const struct value *breakdown)
{
	double sum = 0;

	FOR_EACH_VALUE(entry, breakdown)
		sum += (double)entry->integer;
	return sum;
}

static char *describe_frequencies(const struct value *breakdown)
{
	double total = total_ns(breakdown), others = 0;
	char *text = xstrdup("");

	FOR_EACH_VALUE(entry, breakdown) {
		unsigned long khz = strtoul(entry->key, NULL, 10);
		size_t larger = 0;

		FOR_EACH_VALUE(other, breakdown)
			larger += other->integer > entry->integer;
		if (khz && larger >= MOST_FREQUENCIES)
			others += (double)entry->integer;
		else if (entry->integer)
			text_append(&text, "  %s: %s",
				    khz ? format_label("%lu", (khz + 500) / 1000).text : entry->key,
				    format_share((double)entry->integer / total).text);
	}
	if (others > 0)
		text_append(&text, "  others: %s", format_share(others / total).text);
	return text;
}

/* The largest share of a row's time that some measure, which is otherwise known, lacks. */
static double unknown_share(const struct value *row)
{
	static const char *const breakdowns[] = {"idle_ns", "depth_ns", "frequency_ns"};
	double share = 0;

	for (size_t i = 0; i < ARRAY_SIZE(breakdowns); i++) {
		const struct value *breakdown = value_get(row, breakdowns[i]);

		if (known_ns(breakdown) > 0 || value_get(breakdown, "active"))
			share = MAX(share,
				    value_number(breakdown, "unknown") / total_ns(breakdown));
	}
	return share;
}

static struct columns choose_columns(const struct value *report, const struct value *cluster)
{
	const struct value *idle = value_get(cluster, "idle_ns");
	struct columns columns = {
		.busy = value_get(cluster, "busy_share"),
		.frequency = value_get(cluster, "active_khz") ? "active_khz"
			     : value_get(cluster, "mean_khz") ? "mean_khz"
							      : NULL,
		.delivered = value_get(cluster, "delivered_khz"),
		.idle = value_get(idle, "active"),
		.offline = value_get(idle, "offline"),
		.suspended = value_get(idle, "suspended"),
	};

	FOR_EACH_VALUE(cpu, value_get(report, "cpus")) {
		if (value_number(cpu, "cluster") != value_number(cluster, "cluster"))
			continue;
		columns.depth |= value_get(cpu, "mean_depth") != NULL;
		columns.unknown |= unknown_share(cpu) >= 0.005;
	}
	for (int state = 0; state < MAX_IDLE_STATES; state++)
		if (value_get(idle, format_label("%d", state).text))
			columns.states[state] = format_label("idle %d", state);
	FOR_EACH_VALUE(state, value_get(cluster, "idle_states"))
		if (value_get(state, "name") &&
		    columns.states[(int)value_number(state, "state")].text[0])
			columns.states[(int)value_number(state, "state")] =
				format_label("%s", value_text(state, "name"));
	return columns;
}

/* With no row, these add the heading. */
static void add_field(struct grid *grid, const struct value *row, bool shown, const char *title,
		      const char *key)
{
	if (shown && row)
		grid_add_value(grid, value_get(row, key));
	else if (shown)
		grid_add(grid, ALIGN_RIGHT, "%s", title);
}

static void add_share(struct grid *grid, const struct value *row, bool shown, const char *title,
		      double share)
{
	if (shown)
		grid_add(grid, ALIGN_RIGHT, "%s",
			 !row		? title
			 : isnan(share) ? "?"
					: format_share(share).text);
}

static void add_row(struct grid *grid, const struct columns *columns, const char *label,
		    const struct value *row)
{
	const struct value *idle = value_get(row, "idle_ns");
	double whole = total_ns(idle),
	       known = value_get(idle, "active") ? known_ns(idle) + value_number(idle, "active")
						 : NAN;

	grid_add(grid, ALIGN_RIGHT, "%s", label);
	add_field(grid, row, columns->busy, "busy", "busy_share");
	add_share(grid, row, !columns->busy && columns->idle, "active",
		  value_number(idle, "active") / known);
	add_field(grid, row, columns->frequency, "MHz", columns->frequency);
	add_field(grid, row, columns->delivered, "measured", "delivered_khz");
	for (int state = 0; state < MAX_IDLE_STATES; state++)
		add_share(grid, row, columns->states[state].text[0], columns->states[state].text,
			  value_or_zero(idle, format_label("%d", state).text) / known);
	add_field(grid, row, columns->depth, "queue", "mean_depth");
	add_field(grid, row, columns->depth, "max", "max_depth");
	add_share(grid, row, columns->offline, "offline", value_or_zero(idle, "offline") / whole);
	add_share(grid, row, columns->suspended, "suspended",
		  value_or_zero(idle, "suspended") / whole);
	add_share(grid, row, columns->unknown, "unknown", unknown_share(row));
	grid_end_row(grid);
}

static void say_frequencies(struct page *page, const struct value *cluster)
{
	const struct value *active = value_get(cluster, "frequency_active_ns"),
			   *all = value_get(cluster, "frequency_ns");
	const struct value *capped = value_get(cluster, "capped_ns");
	bool while_active = known_ns(active) > 0;
	AUTO_FREE char *shares = describe_frequencies(while_active ? active : all);

	if (known_ns(all) > 0)
		page_say(page, STYLE_PLAIN, "MHz %s%s",
			 while_active ? "while active" : "over all time", shares);
	if (value_first(capped))
		page_say(page, STYLE_WARNING,
			 "A policy or thermal limit capped the clock for %s of the time, as low as "
			 "%lu MHz.",
			 format_share(known_ns(capped) / total_ns(all)).text,
			 strtoul(value_first(capped)->key, NULL, 10) / 1000);
	if (value_or_zero(cluster, "delivered_below_requested") > 0)
		page_say(page, STYLE_WARNING,
			 "The measured clock is below the requested one: firmware may be "
			 "throttling.");
}

static void say_sleeps(struct page *page, const struct value *cluster)
{
	double entries = 0, too_short = 0;
	AUTO_FREE char *line = NULL;

	FOR_EACH_VALUE(state, value_get(cluster, "idle_states")) {
		entries += value_or_zero(state, "entries");
		too_short += value_or_zero(state, "too_short");
	}
	if (entries > 0)
		text_append(&line, "%s sleep%s", format_count(entries).text,
			    entries > 1 ? "s" : "");
	if (too_short > 0)
		text_append(&line, ", %s too short for their state",
			    format_share(too_short / MAX(entries, too_short)).text);
	if (line && value_count(value_get(cluster, "cpus")) > 1 &&
	    value_get(cluster, "all_idle_ns"))
		text_append(&line, "; all idle at once for %s",
			    format_duration((uint64_t)value_number(cluster, "all_idle_ns")).text);
	if (line)
		page_say(page, STYLE_PLAIN, "%s", line);
}

static void print_cluster(struct page *page, const struct value *report,
			  const struct value *cluster, bool folded)
{
	struct columns columns = choose_columns(report, cluster);
	struct cpuset cpus = value_cpus(cluster, "cpus");
	AUTO_FREE char *numbers = cpuset_format(&cpus);
	const char *core = value_text(cluster, "core");
	struct grid grid = {0};

	if (!columns.busy && !columns.idle && !columns.frequency && !columns.delivered &&
	    !columns.offline)
		return;
	if (value_count(value_get(report, "clusters")) > 1 || core || folded)
		page_say(page, STYLE_HEADING, "%s: CPU%s %s%s%s", value_text(cluster, "name"),
			 cpuset_count(&cpus) > 1 ? "s" : "", numbers, core ? ", " : "", core ?: "");
	add_row(&grid, &columns, "CPU", NULL);
	FOR_EACH_VALUE(cpu, folded ? NULL : value_get(report, "cpus"))
		if (cpuset_has(&cpus, (int)value_number(cpu, "cpu")))
			add_row(&grid, &columns,
				format_label("%.0f", value_number(cpu, "cpu")).text, cpu);
	if (folded || cpuset_count(&cpus) > 1)
		add_row(&grid, &columns, "all", cluster);
	grid_print(&grid, page);
	say_frequencies(page, cluster);
	say_sleeps(page, cluster);
	page_gap(page);
}

void text_cpus(struct page *page, const struct value *report, const struct text_options *options)
{
	bool folded =
		!options->every_cpu && value_count(value_get(report, "cpus")) > FOLD_ABOVE_CPUS;

	FOR_EACH_VALUE(cluster, value_get(report, "clusters"))
		print_cluster(page, report, cluster, folded);
}
