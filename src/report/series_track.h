/* One measure of some CPUs, row by row: a stack of shares, or a mean. */
#pragma once

#include "analysis/histogram.h"
#include "report/value.h"

/* The band of a frequency stack for active time at a frequency that is not known. */
#define BAND_UNKNOWN 0

/* Each column has `rows` amounts, or is NULL while all are zero. Zero all but `rows`. */
struct track {
	size_t rows;
	struct band {
		uint32_t key; /* kHz, or an idle level */
		double *time;
	} * bands;
	size_t band_count;
	uint32_t band_khz; /* frequencies are rounded to this once there are too many; or 0 */
	double *weighted;  /* of a mean: value times time */
	double *base;	   /* the time that shares and means are of */
	double *span;	   /* all the time, known or not */
	double *lacking[-LEVEL_UNKNOWN];
};

void track_deinit(struct track *track);

void track_add_band(struct track *track, size_t row, uint32_t key, uint64_t ns);
void track_add_value(struct track *track, size_t row, double value, uint64_t ns);
void track_add_base(struct track *track, size_t row, uint64_t ns);

/* Takes the whole span from a breakdown, and the parts of it that have no value. */
void track_add_span(struct track *track, size_t row, const struct histogram *time);

void track_move(struct track *track, size_t from, size_t to);

/* Whether two stacks are alike wherever both are known, or neither ever is. */
bool track_agrees(const struct track *a, const struct track *b);

/* Adds another stack of as many rows. */
void track_absorb(struct track *sum, const struct track *more);

/* These two return the bytes in the columns that they add. */

/* A mean times `scale`, or with a scale of 0 a stack. Shares are in ten-thousandths. */
size_t track_describe(const struct track *track, struct value *record, size_t rows, double scale);

/* Writes numbers that are NAN where unknown, to `digits` significant ones. */
size_t column_describe(struct value *parent, const char *key, const double *numbers, size_t count,
		       int digits);
