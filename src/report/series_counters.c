/* Counters' rates and metrics over time, worked out by the code that prints their totals. */
#include <math.h>

#include "base/memory.h"
#include "base/units.h"
#include "report/series_table.h"
#include "report/series_track.h"

#define DIGITS 4
#define MOST_CHARTS 24 /* of counters, and again of metrics */

/* A list of the report, "counters" or "metrics", as columns: by entry, part and row. */
struct rates {
	const char *key;
	bool per_second;
	size_t entries, parts, rows; /* the parts are the clusters, then the total */
	double *numbers;
};

static double *column_of(const struct rates *rates, size_t entry, size_t part)
{
	return &rates->numbers[(entry * rates->parts + part) * rates->rows];
}

static struct label part_path(const struct rates *rates, size_t part)
{
	return part + 1 == rates->parts ? format_label("value")
					: format_label("per_cluster.%zu", part);
}

static struct value *report_of(const struct series_table *table, const struct span_count *counts,
			       uint64_t duration_ns, const struct summary *whole,
			       const struct counter_view *view)
{
	struct summary *summary = summary_new(table->info);
	struct value *report = value_new();

	summary->selected = whole->selected;
	summary->duration_ns = duration_ns;
	/* Counters that left the command at some unknown time spoil every step. */
	summary->totals_given = whole->totals_given & 1U << TOTAL_UNCOUNTED_NS;
	for (size_t slot = 0; slot < summary->slot_count; slot++)
		summary->counts[slot] = counts[slot];
	report_add_counters(report, table->info, summary,
			    &(struct counter_view){.no_scale = view->no_scale});
	summary_free(summary);
	return report;
}

/* A command that slept through a step counted nothing. A CPU that was not read is not known. */
static bool slept(const struct value *report, const struct value *counter)
{
	return value_is(report, "counting.scope", "command") &&
	       value_is(counter, "status", "not_counted") && !value_get(counter, "running_share");
}

static void fill(const struct rates *rates, const struct value *report, size_t row,
		 uint64_t duration_ns)
{
	const struct value *entry = value_first(value_get(report, rates->key));
	double factor = rates->per_second ? (double)NS_PER_S / (double)duration_ns : 1;

	for (size_t i = 0; entry && i < rates->entries; i++, entry = entry->next) {
		for (size_t part = 0; part < rates->parts; part++) {
			double *column = column_of(rates, i, part);

			column[row] = value_number(entry, part_path(rates, part).text) * factor;
			if (slept(report, entry) && !isnan(column[WHOLE_ROW]))
				column[row] = 0;
		}
	}
}

static void rates_init(struct rates *rates, const struct series_table *table,
		       const struct value *whole)
{
	rates->entries = MIN(value_count(value_get(whole, rates->key)), MOST_CHARTS);
	rates->parts = table->info->machine.cluster_count + 1;
	rates->rows = table->row_count;
	size_t count = rates->entries * rates->parts * rates->rows;

	rates->numbers = xcalloc(count, sizeof(*rates->numbers));
	for (size_t i = 0; i < count; i++)
		rates->numbers[i] = NAN;
	fill(rates, whole, WHOLE_ROW, table->rows[WHOLE_ROW].duration_ns);
}

static size_t describe(const struct rates *rates, struct value *parent)
{
	struct value *list = value_add_list(parent, rates->key);
	size_t bytes = 0;

	for (size_t entry = 0; entry < rates->entries; entry++) {
		struct value *columns = value_add_list(list, NULL);

		for (size_t part = 0; part < rates->parts; part++)
			bytes += column_describe(columns, NULL, column_of(rates, entry, part),
						 rates->rows, DIGITS);
	}
	return bytes;
}

size_t table_describe_counters(const struct series_table *table, struct value *parent,
			       const struct summary *whole, const struct counter_view *view)
{
	struct rates lists[] = {{.key = "counters", .per_second = true}, {.key = "metrics"}};
	AUTO_VALUE struct value *totals =
		report_of(table, whole->counts, whole->duration_ns, whole, view);
	size_t bytes = 0;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		rates_init(&lists[i], table, totals);
	for (size_t row = 1; whole->slot_count && row < table->row_count; row++) {
		const struct series_row *step = &table->rows[row];
		uint64_t fine_ns = step->duration_ns * COUNT_FINENESS;
		AUTO_VALUE struct value *report =
			report_of(table, step->counts, fine_ns, whole, view);

		for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
			fill(&lists[i], report, row, fine_ns);
	}
	value_add_integer(parent, "counter_readings", (int64_t)table->readings);
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		bytes += describe(&lists[i], parent);
		free(lists[i].numbers);
	}
	return bytes;
}
