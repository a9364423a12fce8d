/* The amounts behind a series. Row 0 is the whole window, and the steps follow. */
#pragma once

#include "report/report.h"

#define WHOLE_ROW 0

/* A step's counts and their times are multiplied by this, so that one event can span steps. */
#define COUNT_FINENESS 256

struct series_row {
	uint64_t start_ns, duration_ns, lost_events;
	struct span_count *counts; /* by slot; NULL in row 0 */
};

struct series_table {
	const struct stream_info *info;
	struct series_row *rows;
	size_t row_count, most_steps;
	struct subject *subjects;
	size_t subject_count;
	size_t readings; /* the times at which counters were read */
};

/* Sets most_steps, by how much room a step of this machine takes. */
void table_init(struct series_table *table, const struct stream_info *info,
		const struct cpuset *selected);
void table_deinit(struct series_table *table);

/* All but the counts. */
void table_add(struct series_table *table, size_t row, const struct summary *summary);

void table_add_counts(struct series_table *table, size_t row, const struct span_count *counts);

/* Adds one row to another, and empties it. */
void table_move(struct series_table *table, size_t from, size_t to);

/* Other tools' traces name no domains. This joins the CPUs whose frequencies moved together. */
void table_join_domains(struct series_table *table);

/* These two return the bytes in the columns that they add. */
size_t table_describe(const struct series_table *table, struct value *parent);

size_t table_describe_counters(const struct series_table *table, struct value *parent,
			       const struct summary *whole, const struct counter_view *view);
