#include "report/side_by_side.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "report/report.h"
#include "report/trials.h"

/* Rows of one group sort by kind, then by rank. */
enum row_kind {
	ROW_FIGURE,
	ROW_FREQUENCY,
	ROW_IDLE,
	ROW_KINDS
};

struct row {
	size_t group;
	enum row_kind kind;
	long rank;
	char *measure;
	enum value_type type;
	double values[MAX_COMPARED];
};

struct group {
	char *name;
	bool has[MAX_COMPARED][ROW_KINDS]; /* then a level that a recording lacks had no time */
};

struct sheet {
	struct group *groups;
	struct row *rows;
	size_t group_count, row_count;
	size_t column, group; /* being filled */
	long position;	      /* of the last figure offered to that group, known or not */
};

static void enter_group(struct sheet *sheet, const char *name)
{
	sheet->position = 0;
	for (sheet->group = 0; sheet->group < sheet->group_count; sheet->group++)
		if (text_equal(sheet->groups[sheet->group].name, name))
			return;
	ARRAY_PUSH(sheet->groups, sheet->group_count)->name = xstrdup(name);
}

static void put(struct sheet *sheet, enum row_kind kind, long rank, const char *measure,
		enum value_type type, double value)
{
	size_t at = 0;

	sheet->position++;
	if (isnan(value))
		return;
	while (at < sheet->row_count && (sheet->rows[at].group != sheet->group ||
					 !text_equal(sheet->rows[at].measure, measure)))
		at++;
	if (at == sheet->row_count) {
		struct row *row = ARRAY_PUSH(sheet->rows, sheet->row_count);

		*row = (struct row){
			sheet->group,	  kind, kind == ROW_FIGURE ? sheet->position : rank,
			xstrdup(measure), type, {0}};
		for (size_t column = 0; column < MAX_COMPARED; column++)
			row->values[column] = NAN;
	}
	sheet->rows[at].values[sheet->column] = value;
	sheet->groups[sheet->group].has[sheet->column][kind] = kind != ROW_FIGURE;
}

static void copy(struct sheet *sheet, const char *measure, const struct value *record,
		 const char *path)
{
	const struct value *value = value_get(record, path);

	put(sheet, ROW_FIGURE, 0, measure, value ? value->type : VALUE_UNKNOWN,
	    value_number(value, ""));
}

static void put_residency(struct sheet *sheet, const struct value *cluster)
{
	const struct value *active = value_get(cluster, "frequency_active_ns"),
			   *idle = value_get(cluster, "idle_ns");
	bool while_active = known_ns(active) > 0;
	const struct value *frequencies =
		while_active ? active : value_get(cluster, "frequency_ns");

	FOR_EACH_VALUE(level, frequencies) {
		long khz = strtol(level->key, NULL, 10);

		if (khz)
			put(sheet, ROW_FREQUENCY, khz,
			    format_label("%s at %.0f MHz", while_active ? "active" : "all time",
					 (double)khz / 1000)
				    .text,
			    VALUE_SHARE, (double)level->integer / known_ns(frequencies));
	}
	FOR_EACH_VALUE(state, value_get(cluster, "idle_states")) {
		long index = (long)value_number(state, "state");

		put(sheet, ROW_IDLE, index,
		    format_label("idle in %s",
				 value_text(state, "name") ?: format_label("state %ld", index).text)
			    .text,
		    VALUE_SHARE,
		    value_number(state, "time_ns") /
			    (known_ns(idle) + value_number(idle, "active")));
	}
}

static void put_report(struct sheet *sheet, const struct value *report)
{
	double window = value_number(report, "window.duration_ns");

	enter_group(sheet, "System");
	copy(sheet, "elapsed", report, "window.duration_ns");
	copy(sheet, "command ran", report, "command.run_ns");
	copy(sheet, "command waited", report, "command.wait_ns");
	copy(sheet, "busy", report, "system.busy_share");
	copy(sheet, "mean depth", report, "system.mean_depth");
	copy(sheet, "median depth", report, "system.depth_percentiles.50");
	copy(sheet, "90th percentile depth", report, "system.depth_percentiles.90");
	copy(sheet, "greatest depth", report, "system.max_depth");
	put(sheet, ROW_FIGURE, 0, "depth unknown", VALUE_SHARE,
	    value_number(report, "system.depth_ns.unknown") / window);
	copy(sheet, "lost events", report, "quality.lost_events");
	FOR_EACH_VALUE(cluster, value_get(report, "clusters")) {
		enter_group(sheet, format_label("Cluster %s", value_text(cluster, "name")).text);
		copy(sheet, "busy", cluster, "busy_share");
		copy(sheet, "mean depth", cluster, "mean_depth");
		copy(sheet, "mean MHz while active", cluster, "active_khz");
		copy(sheet, "measured MHz", cluster, "delivered_khz");
		put_residency(sheet, cluster);
	}
	enter_group(sheet, "Counts per second");
	FOR_EACH_VALUE(counter, value_get(report, "counters")) {
		enum value_type type =
			value_is(counter, "unit", "ns") ? VALUE_DURATION : VALUE_REAL;

		put(sheet, ROW_FIGURE, 0, value_text(counter, "event"), type,
		    value_number(counter, "value") / window * 1e9);
	}
}

static int by_place(const void *first, const void *second)
{
	const struct row *a = first, *b = second;

	return COMPARE(a->group, b->group) ?: COMPARE(a->kind, b->kind) ?: COMPARE(a->rank, b->rank) ?: strcmp(a->measure, b->measure);
}

static void add_row(struct value *table, const struct sheet *sheet, const struct row *row,
		    size_t columns)
{
	const struct group *group = &sheet->groups[row->group];
	struct value *record = value_add_record(table, NULL);

	value_add_text(record, "measure", row->measure);
	value_add_text(record, "group", group->name);

	struct value *values = value_add_list(record, "values");

	for (size_t column = 0; column < columns; column++) {
		bool none = isnan(row->values[column]) && group->has[column][row->kind];

		value_add_number(values, NULL, row->type, none ? 0 : row->values[column]);
	}
}

struct value *side_by_side(char *const *paths, struct value *const *reports, size_t count)
{
	struct value *result = value_new();
	struct sheet sheet = {0};

	value_add_integer(result, "schema", REPORT_SCHEMA);
	struct value *recordings = value_add_list(result, "recordings"),
		     *table = value_add_list(result, "measures");

	for (; sheet.column < count; sheet.column++) {
		const struct value *report = reports[sheet.column];
		struct value *row = value_add_record(recordings, NULL);

		value_add_text(row, "file", paths[sheet.column]);
		value_add_text(row, "model", value_text(report, "machine.model"));
		value_add_text(row, "kernel", value_text(report, "machine.kernel"));
		value_add_text(row, "governor",
			       value_text(value_first(value_get(report, "domains")), "governor"));
		value_add_flag(row, "cut_short", value_or_zero(report, "quality.cut_short") > 0);
		put_report(&sheet, report);
	}
	if (sheet.row_count)
		qsort(sheet.rows, sheet.row_count, sizeof(*sheet.rows), by_place);
	for (size_t i = 0; i < sheet.row_count; i++) {
		add_row(table, &sheet, &sheet.rows[i], count);
		free(sheet.rows[i].measure);
	}
	for (size_t i = 0; i < sheet.group_count; i++)
		free(sheet.groups[i].name);
	free(sheet.groups);
	free(sheet.rows);
	return result;
}
