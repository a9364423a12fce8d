/* The closing lines: what is not known and why, and how far the rest can be trusted. */
#include <ctype.h>
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "model/stream.h"
#include "render/text.h"

static const char *describe_source(const char *source, bool anything_known)
{
	if (text_equal(source, source_name(SOURCE_NONE)) || !anything_known)
		return "unknown";
	if (text_equal(source, source_name(SOURCE_MEASURED)))
		return "a measured average, not a residency";
	if (text_equal(source, source_name(SOURCE_KERNEL_TOTALS)))
		return "from the kernel's totals";
	return text_equal(source, source_name(SOURCE_APPROXIMATE)) ? "approximate"
								   : "partly unknown";
}

static bool is_anything_known(const struct value *report, enum measure measure)
{
	static const char *const keys[] = {[MEASURE_FREQUENCY] = "mean_khz",
					   [MEASURE_IDLE] = "idle_ns.active",
					   [MEASURE_DEPTH] = "mean_depth"};

	FOR_EACH_VALUE(cpu, value_get(report, "cpus"))
		if (value_get(cpu, keys[measure]) ||
		    (measure == MEASURE_FREQUENCY && value_get(cpu, "delivered_khz")))
			return true;
	return false;
}

/* Measures that fall short for the same reason share a sentence. */
void text_sources(struct page *page, const struct value *report)
{
	static const char *const nouns[] = {[MEASURE_FREQUENCY] = "frequency",
					    [MEASURE_IDLE] = "idle time",
					    [MEASURE_DEPTH] = "queue depth"};
	const struct value *quality = value_get(report, "quality"),
			   *reasons = value_get(quality, "reason");
	char *sentence = NULL;

	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
		const char *reason = value_text(reasons, measure_name(measure));
		const char *source =
			value_text(value_get(quality, "source"), measure_name(measure));
		bool known = is_anything_known(report, measure);

		if (!reason && known)
			continue;
		text_append(&sentence, "%s%s is %s", sentence ? ", " : "", nouns[measure],
			    describe_source(source, known));
		if (!known && text_equal(source, source_name(SOURCE_KERNEL_TOTALS)))
			text_append(&sentence, " (too short a run for the kernel's totals)");
		if (reason && measure + 1 < MEASURE_COUNT &&
		    value_is(reasons, measure_name(measure + 1), reason))
			continue;
		sentence[0] = (char)toupper((unsigned char)sentence[0]);
		page_say(page, STYLE_FAINT, "%s: %s.", sentence,
			 reason ?: "no event in this span showed it");
		free(TAKE(sentence));
	}
	if (value_get(quality, "remedy"))
		page_say(page, STYLE_WARNING, "To get the rest: %s", value_text(quality, "remedy"));
	else if (value_get(report, "command.reason") && value_get(quality, "transport"))
		page_say(page, STYLE_FAINT, "The command's waiting time is unknown: %s.",
			 value_text(report, "command.reason"));
}

static void say_damage(struct page *page, const struct value *report)
{
	double window = value_number(report, "window.duration_ns"),
	       unknown = value_or_zero(report, "system.depth_ns.unknown");
	double damaged = value_or_zero(report, "quality.damaged_chunks");

	if (value_or_zero(report, "quality.cut_short") > 0)
		page_say(page, STYLE_WARNING,
			 "The recording was cut short; this is all that reached the file.");
	if (damaged > 0)
		page_say(page, STYLE_WARNING,
			 "%.0f damaged chunk%s could not be read; that time is unknown.", damaged,
			 damaged > 1 ? "s" : "");
	if (unknown >= 0.005 * window && value_get(report, "system.mean_depth"))
		page_say(page, STYLE_WARNING,
			 "The number of runnable threads is unknown for %s of the time; shares and "
			 "means are of the rest.",
			 format_share(unknown / window).text);
}

static void say_verdict(struct page *page, const struct value *report)
{
	const struct value *quality = value_get(report, "quality"),
			   *check = value_get(quality, "self_check");
	const struct value *disagreements = value_get(check, "disagreements");
	double lost = value_number(quality, "lost_events"),
	       repairs = value_number(quality, "repairs");
	AUTO_FREE char *line =
		xasprintf("%s events, %s lost", format_count(value_number(quality, "events")).text,
			  lost > 0 ? format_count(lost).text : "none");

	if (repairs > 0)
		text_append(&line, ", %s repair%s", format_count(repairs).text,
			    repairs > 1 ? "s" : "");
	if (value_is(check, "status", "agrees"))
		text_append(&line, ". Agrees with the kernel's totals.");
	else if (value_first(disagreements))
		text_append(
			&line, ". Disagrees with the kernel's totals: %s%s.",
			value_first(disagreements)->text,
			value_count(disagreements) > 1
				? format_label(" (and %zu more)", value_count(disagreements) - 1)
					  .text
				: "");
	else
		text_append(&line, ". Not checked: %s.", value_text(check, "reason"));
	page_say(page,
		 lost > 0 || value_first(disagreements) ? STYLE_WARNING
		 : value_is(check, "status", "agrees")	? STYLE_GOOD
							: STYLE_PLAIN,
		 "%s", line);
}

void text_quality(struct page *page, const struct value *report)
{
	const char *transport = value_text(report, "quality.transport");
	double own = value_number(report, "overhead.cpu_ns") /
		     value_number(report, "window.duration_ns");
	double wakeups = value_number(report, "overhead.wakeups");

	if (value_is(report, "quality.reason.depth", ONLY_COUNTERS))
		return;
	text_sources(page, report);
	say_damage(page, report);
	if (!transport)
		return;
	if (isfinite(own))
		page_say(page, STYLE_FAINT,
			 "cpudwell used %.2f%% of a CPU and woke %s time%s, tracing through %s.",
			 own * 100, format_count(wakeups).text, wakeups == 1 ? "" : "s", transport);
	say_verdict(page, report);
}
