/* A window over time, in round steps and bounded memory, though its length is not known ahead. */
#pragma once

#include "report/report.h"

struct series;

/*
 * Takes the span and selection from the options, and step_ns, if set, as the step to keep while it
 * fits. It runs an analysis of its own, so its steps never change the figures of the whole window.
 */
struct series *series_new(const struct analysis_options *options);
void series_free(struct series *series);

struct sink *series_sink(struct series *series);

/*
 * Call after the window has closed. Steps are merged until the record's JSON takes about
 * `most_bytes` at most. A column is one text of numbers between commas: the whole window's, then
 * each step's. Zero is empty there, and unknown is "?". The caller frees the record.
 */
struct value *series_describe(struct series *series, const struct summary *whole,
			      const struct counter_view *view, size_t most_bytes);
