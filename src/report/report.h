/* Findings as the tree of typed values that every format prints. */
#pragma once

#include "analysis/analysis.h"
#include "report/counters.h"
#include "report/value.h"

#define REPORT_SCHEMA 1

struct report_options {
	struct counter_view counters;
	size_t usage_rows; /* the most threads and processes to list, for the whole system */
};

/* Everything, for a whole window. The caller frees it. */
struct value *report_build(const struct findings *findings, const struct report_options *options);

/* One interval of a series: the same keys, without those that describe the machine or the run. */
struct value *report_build_step(const struct findings *findings,
				const struct report_options *options);

/* What --strict fails on: lost events, damage or a failed self-check. NULL if there is none. */
struct error *report_strict(const struct value *report);

/* The sum of a breakdown's entries whose keys are numbers: the time whose level is known. */
double known_ns(const struct value *breakdown);
