#include "render/perf_stat.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "render/json.h"
#include "render/perf_stat_metric.h"

/* One line's fields, which both formats give in this order. */
struct line {
	double interval_s;	   /* NAN if there is none */
	const char *split, *place; /* "core" and "S0-D0-C1"; NULL for a total */
	int cpu_count;		   /* 0 if it is not printed */
	const struct value *value; /* NULL if it is not known */
	const char *placeholder, *unit, *event, *cgroup;
	double variance; /* a percentage; NAN without repeats */
	double running_ns, running_percent;
	struct perf_metric metric;
};

static struct label format_value(const struct line *line, int decimals, const char *whole_suffix)
{
	const struct value *value = line->value;

	if (!value)
		return format_label("%s", line->placeholder);
	if (value->type == VALUE_INTEGER)
		return format_label("%" PRId64 "%s", value->integer, whole_suffix);
	return format_label("%.*f", decimals,
			    value_number(value, "") /
				    (value->type == VALUE_DURATION ? (double)NS_PER_MS : 1));
}

/* There is no quoting, so a name that somebody else chose must not hold the separator. */
static char *as_field(const char *text, const char *separator)
{
	char *field = text_printable(text);

	for (char *at = field; (at = strstr(at, separator)); at++)
		*at = *separator == '_' ? '?' : '_';
	return field;
}

static void write_csv(FILE *file, const struct line *line, const char *separator)
{
	AUTO_FREE char *place = as_field(line->place ?: "", separator);
	AUTO_FREE char *event = text_printable(line->event);
	AUTO_FREE char *cgroup = as_field(line->cgroup ?: "", separator);

	if (!isnan(line->interval_s))
		fprintf(file, "%16.9f%s", line->interval_s, separator);
	if (line->place)
		fprintf(file, "%s%s", text_equal(line->split, "thread") ? place : line->place,
			separator);
	if (line->cpu_count)
		fprintf(file, "%d%s", line->cpu_count, separator);
	fprintf(file, "%s%s%s%s%s%s", format_value(line, 2, "").text, separator, line->unit,
		separator, event, separator);
	if (line->cgroup)
		fprintf(file, "%s%s", cgroup, separator);
	if (!isnan(line->variance))
		fprintf(file, "%.2f%%%s", line->variance, separator);
	fprintf(file, "%.0f%s%.2f%s", line->running_ns, separator, line->running_percent,
		separator);
	if (line->metric.unit)
		fprintf(file, "%.*f", line->metric.decimals, line->metric.value);
	fprintf(file, "%s%s\n", separator, line->metric.unit ?: "");
}

/* Scripts match perf's spacing too, so only the quoting is left to the JSON writer. */
static void write_text_member(FILE *file, const char *key, const char *text, const char *after)
{
	AUTO_VALUE struct value *holder = value_new();

	fprintf(file, "\"%s\" : ", key);
	json_write(file, value_add_text(holder, key, text), JSON_COMPACT);
	fputs(after, file);
}

static void write_json(FILE *file, const struct line *line)
{
	fputc('{', file);
	if (!isnan(line->interval_s))
		fprintf(file, "\"interval\" : %.9f, ", line->interval_s);
	if (line->place)
		write_text_member(
			file, line->split,
			line->place + (text_equal(line->split, "cpu") ? strlen("CPU") : 0), ", ");
	if (line->cpu_count)
		fprintf(file, "\"aggregate-number\" : %d, ", line->cpu_count);
	write_text_member(file, "counter-value", format_value(line, 6, ".000000").text, ", ");
	write_text_member(file, "unit", line->unit, ", ");
	write_text_member(file, "event", line->event, ", ");
	if (line->cgroup)
		write_text_member(file, "cgroup", line->cgroup, ", ");
	if (!isnan(line->variance))
		fprintf(file, "\"variance\" : %.2f, ", line->variance);
	fprintf(file, "\"event-runtime\" : %.0f, \"pcnt-running\" : %.2f, \"metric-value\" : %f, ",
		line->running_ns, line->running_percent, line->metric.value);
	write_text_member(file, "metric-unit", line->metric.unit ?: "", "}\n");
}

static bool is_clock(const struct value *row)
{
	return value_is(row, "unit", "ns");
}

static void write_row(FILE *file, const struct value *report, const struct value *part,
		      const struct value *row, size_t index, const struct perf_stat_format *format)
{
	double share = value_number(row, "running_share");
	double end_ns = value_or_zero(report, "window.start_ns") +
			value_number(report, "window.duration_ns");
	struct line line = {
		.interval_s = format->intervals ? end_ns / NS_PER_S : NAN,
		.split = value_text(report, "counting.split"),
		.value = value_get(row, "value"),
		.placeholder = value_is(row, "status", "not_supported") ? "<not supported>"
									: "<not counted>",
		.unit = is_clock(row) ? "msec" : value_text(row, "unit") ?: "",
		.event = value_text(row, "event"),
		.cgroup = value_text(row, "cgroup"),
		.variance = value_number(report, "counting.runs") > 1
				    ? 100 * value_or_zero(row, "spread")
				    : NAN,
		.running_ns = value_or_zero(row, "running_ns"),
		.running_percent = isnan(share) ? 100 : 100 * share,
		.metric = perf_metric_of(part, row, index),
	};

	if (line.split)
		line.place = value_text(part, "name");
	if (line.split && !text_equal(line.split, "cpu"))
		line.cpu_count = (int)value_or_zero(part, "cpu_count");
	if (format->separator)
		write_csv(file, &line, format->separator);
	else
		write_json(file, &line);
}

static void write_part(FILE *file, const struct value *report, const struct value *part,
		       const struct perf_stat_format *format)
{
	size_t index = 0;

	FOR_EACH_VALUE(row, value_get(part, "counters"))
		write_row(file, report, part, row, index++, format);
}

/* perf lists CPUs and threads within each event, and events within anything larger. */
void perf_stat_write(FILE *file, const struct value *report, const struct perf_stat_format *format)
{
	const struct value *parts = value_get(report, "counter_parts");

	if (!parts) {
		write_part(file, report, report, format);
	} else if (value_is(report, "counting.split", "cpu") ||
		   value_is(report, "counting.split", "thread")) {
		size_t count = value_count(value_get(report, "counters"));

		for (size_t index = 0; index < count; index++)
			FOR_EACH_VALUE(part, parts)
				write_row(file, report, part,
					  value_at(value_get(part, "counters"), index), index,
					  format);
	} else {
		FOR_EACH_VALUE(part, parts)
			write_part(file, report, part, format);
	}
}
