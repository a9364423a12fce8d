#include "report/report.h"

#include "base/memory.h"
#include "report/sections.h"

#define USUAL_USAGE_ROWS 10

static void add_window(struct value *report, const struct summary *summary)
{
	struct value *window = value_add_record(report, "window");

	value_add_duration(window, "start_ns", summary->start_ns);
	value_add_duration(window, "duration_ns", summary->duration_ns);
}

static void add_machine(struct value *report, const struct stream_info *info)
{
	const struct machine *machine = &info->machine;
	struct value *record = value_add_record(report, "machine");

	value_add_text(record, "hostname", text_or_unknown(machine->hostname));
	value_add_text(record, "model", text_or_unknown(machine->model));
	value_add_text(record, "architecture", text_or_unknown(machine->architecture));
	value_add_text(record, "kernel", text_or_unknown(machine->kernel));
	value_add_integer(record, "cpu_count", cpuset_count(&machine->present));
	value_add_text(record, "idle_driver", text_or_unknown(machine->idle_driver));
	value_known_if(value_add_integer(record, "started_at_ns", (int64_t)info->started_at),
		       info->started_at);
}

static struct value *add_quality(struct value *report, const struct summary *summary)
{
	struct value *quality = value_add_record(report, "quality");

	value_add_integer(quality, "events", (int64_t)summary->hits);
	value_add_integer(quality, "lost_events", (int64_t)summary->totals[TOTAL_LOST_EVENTS]);
	value_add_integer(quality, "repairs", (int64_t)summary->repairs);
	return quality;
}

static void add_provenance(struct value *quality, const struct findings *findings)
{
	const struct stream_info *info = findings->info;
	const struct summary *summary = findings->summary;
	struct value *sources = value_add_record(quality, "source"),
		     *reasons = value_add_record(quality, "reason");

	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
		value_add_text(sources, measure_name(measure),
			       source_name(info->measures[measure].source));
		value_add_text(reasons, measure_name(measure),
			       text_or_unknown(info->measures[measure].reason));
	}
	value_add_text(quality, "remedy", text_or_unknown(info->remedy));
	value_add_text(quality, "transport", text_or_unknown(info->transport));
	value_add_integer(quality, "late_events", (int64_t)summary->totals[TOTAL_LATE_EVENTS]);
	value_add_integer(quality, "damaged_chunks",
			  (int64_t)summary->totals[TOTAL_DAMAGED_CHUNKS]);
	value_add_flag(quality, "cut_short", summary->cut_short);
	value_known_if(value_add_duration(quality, "kernel_totals_slack_ns",
					  summary->totals[TOTAL_KERNEL_SLACK_NS]),
		       summary_has_total(summary, TOTAL_KERNEL_SLACK_NS));
	add_self_check(quality, findings);
}

static void add_overhead(struct value *report, const struct summary *summary)
{
	struct value *overhead = value_add_record(report, "overhead");
	bool known = summary_has_total(summary, TOTAL_OWN_CPU_NS) && summary->start_ns == 0;

	value_known_if(value_add_duration(overhead, "cpu_ns", summary->totals[TOTAL_OWN_CPU_NS]),
		       known);
	value_known_if(
		value_add_integer(overhead, "wakeups", (int64_t)summary->totals[TOTAL_OWN_WAKEUPS]),
		known);
}

static void add_measures(struct value *report, const struct findings *findings,
			 const struct report_options *options, bool step)
{
	add_command(report, findings, step);
	report_add_counters(report, findings->info, findings->summary, &options->counters);
	add_cpus(report, findings, step);
	add_usage(report, findings, options->usage_rows ?: USUAL_USAGE_ROWS);
}

struct value *report_build(const struct findings *findings, const struct report_options *options)
{
	struct value *report = value_new();

	value_add_integer(report, "schema", REPORT_SCHEMA);
	add_window(report, findings->summary);
	add_machine(report, findings->info);
	add_measures(report, findings, options, false);
	add_provenance(add_quality(report, findings->summary), findings);
	add_overhead(report, findings->summary);
	return report;
}

struct value *report_build_step(const struct findings *findings,
				const struct report_options *options)
{
	struct value *step = value_new();

	add_window(step, findings->summary);
	add_measures(step, findings, options, true);
	add_quality(step, findings->summary);
	return step;
}

struct error *report_strict(const struct value *report)
{
	const struct value *quality = value_get(report, "quality");
	const char *disagreement =
		value_text(value_first(value_get(quality, "self_check.disagreements")), "");

	if (value_or_zero(quality, "lost_events") > 0)
		return error_remedy(error_new("--strict: %.0f events were lost",
					      value_number(quality, "lost_events")),
				    "capture with a larger --ring-size");
	if (value_or_zero(quality, "damaged_chunks") > 0 || value_or_zero(quality, "cut_short") > 0)
		return error_new("--strict: part of the recording is missing");
	return disagreement ? error_new("--strict: the self-check failed: %s", disagreement) : NULL;
}
