/* The page's order, and its opening lines on the command. */
#include "render/text.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#define TITLE_WIDTH 60

static struct label duration_of(const struct value *record, const char *path)
{
	return format_duration((uint64_t)value_or_zero(record, path));
}

static char *title_of(const struct value *report)
{
	const struct value *command = value_get(report, "command");
	AUTO_FREE char *words = NULL;

	FOR_EACH_VALUE(word, value_get(command, "argv"))
		text_append(&words, "%s%s", words ? " " : "", word->text);
	if (!words && command)
		return xstrdup("The chosen threads");
	if (!words)
		return xstrdup(value_number(report, "machine.cpu_count") >
					       (double)value_count(value_get(report, "cpus"))
				       ? "The chosen CPUs"
				       : "The whole system");
	char *title = text_printable(words);

	if (text_width(title) > TITLE_WIDTH) {
		title[text_fit(title, TITLE_WIDTH - 3)] = '\0';
		text_append(&title, "...");
	}
	return title;
}

static void say_headline(struct page *page, const struct value *report)
{
	const struct value *command = value_get(report, "command");
	const char *bound =
		value_get(command, "wait_ns") && value_or_zero(command, "depth_ns.unknown") * 1000 >
							 value_number(report, "window.duration_ns")
			? "at least "
			: "";
	AUTO_FREE char *title = title_of(report);
	AUTO_FREE char *figures =
		xasprintf("%s elapsed", duration_of(report, "window.duration_ns").text);

	if (value_or_zero(report, "window.start_ns") > 0)
		text_append(&figures, " from %s", duration_of(report, "window.start_ns").text);
	if (value_get(command, "run_ns"))
		text_append(&figures, ", %s%s on a CPU", bound,
			    duration_of(command, "run_ns").text);
	if (value_get(command, "wait_ns"))
		text_append(&figures, ", %s%s waiting for one", bound,
			    duration_of(command, "wait_ns").text);
	if (value_or_zero(command, "exit_status") > 0)
		text_append(&figures, ", exit status %.0f", value_number(command, "exit_status"));
	if (text_width(title) + 2 + text_width(figures) <= PAGE_WIDTH) {
		page_say(page, STYLE_HEADING, "%s: %s", title, figures);
	} else {
		page_say(page, STYLE_HEADING, "%s:", title);
		page_say(page, STYLE_HEADING, "%s", figures);
	}
}

static void say_placement(struct page *page, const struct value *command)
{
	const struct value *clusters = value_get(command, "clusters");
	AUTO_FREE char *places = NULL;

	FOR_EACH_VALUE(cluster, clusters) {
		AUTO_FREE char *place = NULL;

		if (!(value_number(cluster, "share") > 0))
			continue;
		if (value_count(clusters) > 1)
			text_append(&place, " %s on %s",
				    format_share(value_number(cluster, "share")).text,
				    value_text(cluster, "name"));
		if (value_get(cluster, "mean_khz"))
			text_append(&place, " at a mean %.0f MHz",
				    value_number(cluster, "mean_khz") / 1000);
		else if (value_get(cluster, "delivered_khz"))
			text_append(&place, " at a measured %.0f MHz",
				    value_number(cluster, "delivered_khz") / 1000);
		if (place)
			text_append(&places, "%s%s", places ? "," : "", place);
	}
	if (places)
		page_say(page, STYLE_PLAIN, "It ran%s.", places);
	if (value_number(command, "max_depth") > 1)
		page_say(page, STYLE_PLAIN,
			 "It had %.2f threads runnable on average, and at most %.0f.",
			 value_number(command, "mean_depth"), value_number(command, "max_depth"));
}

static void say_rival(struct page *page, const struct value *report)
{
	const struct value *rival = value_first(value_get(report, "command.waited_behind"));
	double delay = value_number(rival, "delay_ns");

	if (delay > NS_PER_MS &&
	    delay > NOTEWORTHY_SHARE * value_number(report, "window.duration_ns"))
		page_say(page, STYLE_PLAIN, "It waited %s behind %s (pid %.0f).",
			 duration_of(rival, "delay_ns").text, value_text(rival, "name") ?: "?",
			 value_number(rival, "pid"));
}

void text_report(struct page *page, const struct value *report, const struct text_options *options)
{
	say_headline(page, report);
	say_placement(page, value_get(report, "command"));
	say_rival(page, report);
	page_gap(page);
	text_counters(page, report, options);
	text_cpus(page, report, options);
	text_depth(page, report);
	text_threads(page, report, options);
	text_quality(page, report);
}

void text_step(struct page *page, const struct value *step, const struct text_options *options)
{
	double start = value_number(step, "window.start_ns") / 1e9;

	page_say(page, STYLE_HEADING, "From %.3f s to %.3f s", start,
		 start + value_number(step, "window.duration_ns") / 1e9);
	text_counters(page, step, options);
	text_cpus(page, step, options);
	text_threads(page, step, options);
	if (value_or_zero(step, "quality.lost_events") > 0)
		page_say(page, STYLE_WARNING, "%.0f events were lost.",
			 value_number(step, "quality.lost_events"));
}
