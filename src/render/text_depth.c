/* How many threads wanted a CPU, and how many cores that needed. */
#include <ctype.h>
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "render/text.h"

static double ns_between(const struct value *depth, long lowest, long highest)
{
	double ns = 0;

	FOR_EACH_VALUE(entry, depth) {
		long level = strtol(entry->key, NULL, 10);

		if (isdigit((unsigned char)entry->key[0]) && level >= lowest && level <= highest)
			ns += (double)entry->integer;
	}
	return ns;
}

static void say_distribution(struct page *page, const struct value *system)
{
	const struct value *depth = value_get(system, "depth_ns");
	long most = (long)value_number(system, "max_depth");
	AUTO_FREE char *line = xstrdup("Runnable threads");

	for (long lowest = 0, highest = 0; lowest <= most;
	     lowest = highest + 1, highest = MAX(1, 2 * highest)) {
		long last = MIN(highest, most);
		double ns = ns_between(depth, lowest, last);

		if (ns > 0)
			text_append(&line, "  %ld%s: %s", lowest,
				    last > lowest ? format_label("-%ld", last).text : "",
				    format_share(ns / known_ns(depth)).text);
	}
	page_say(page, STYLE_PLAIN, "%s", line);
}

/* Names the fewest cores that cover half of the time, nine tenths and nearly all; and ours, if few.
 */
static void say_cores_enough(struct page *page, const struct value *system)
{
	static const double marks[] = {0.5, 0.9, 0.99};
	AUTO_FREE char *line = NULL;
	size_t passed = 0, count = 0;
	const struct value *depth = value_get(system, "depth_ns");
	bool patchy = value_number(depth, "unknown") > NOTEWORTHY_SHARE * known_ns(depth);

	FOR_EACH_VALUE(cores, value_get(system, "cores_enough")) {
		bool ours = ++count == value_count(value_get(system, "cpus"));

		if (passed == ARRAY_SIZE(marks) || (cores->real < marks[passed] && !ours))
			continue;
		if (line)
			text_append(&line, ", %s for %s", cores->key,
				    format_share(cores->real).text);
		else
			text_append(&line, "%s %s enough for %s of the %stime", cores->key,
				    text_equal(cores->key, "1") ? "core was" : "cores were",
				    format_share(cores->real).text, patchy ? "known " : "");
		while (passed < ARRAY_SIZE(marks) && cores->real >= marks[passed])
			passed++;
	}
	page_say(page, STYLE_HEADING, "%s.", line);
}

static void say_stalls(struct page *page, const struct value *report)
{
	double stalled = value_or_zero(report, "system.runnable_on_idle_ns"),
	       throttled = value_or_zero(report, "command.throttled_ns");

	if (throttled > 0)
		page_say(page, STYLE_WARNING,
			 "Threads were runnable on an idle CPU for %s; the command's cgroup was "
			 "throttled for %s.",
			 format_duration((uint64_t)stalled).text,
			 format_duration((uint64_t)throttled).text);
	else if (stalled > 0.1 * NS_PER_S &&
		 stalled >= NOTEWORTHY_SHARE * value_number(report, "window.duration_ns") *
				    (double)value_count(value_get(report, "cpus")))
		page_say(page, STYLE_WARNING,
			 "Threads were runnable on an idle CPU for %s: a CPU limit, or slow "
			 "wake-ups.",
			 format_duration((uint64_t)stalled).text);
}

void text_depth(struct page *page, const struct value *report)
{
	const struct value *system = value_get(report, "system");
	double known = known_ns(value_get(system, "depth_ns"));
	double queued = value_number(system, "queued_while_idle_ns") / known;

	if (!value_get(system, "mean_depth"))
		return;
	say_distribution(page, system);
	say_cores_enough(page, system);
	if (queued >= 0.005)
		page_say(page, STYLE_PLAIN,
			 "For %s of the time a thread queued while another CPU sat idle.",
			 format_share(queued).text);
	say_stalls(page, report);
	page_gap(page);
}
