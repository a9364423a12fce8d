/* The parts that a report is built from, each in a file of its own. */
#pragma once

#include "report/report.h"

/* breakdown.c. Each adds a record from level to time that adds up to the whole span. */
void add_levels(struct value *parent, const char *key, const struct histogram *time);
void add_idle_levels(struct value *parent, const char *key, const struct histogram *time);

/* Leaves out level 0, which is no frequency. Returns the record, which has no "unknown" yet. */
struct value *add_frequency_levels(struct value *parent, const char *key,
				   const struct histogram *time, const struct summary *summary);
void add_valueless(struct value *breakdown, const struct histogram *time);

/* depth_ns with its mean, percentiles and maximum. */
void add_depth(struct value *parent, const struct histogram *time);

/* The time-weighted mean of the known frequencies, or NAN. */
double mean_khz(const struct histogram *time, const struct summary *summary);

/* The sum over those of the CPUs that the summary covers, for cpu_summary_deinit. */
struct cpu_summary sum_over(const struct summary *summary, const struct cpuset *cpus);

/* A step leaves out what does not change from one to the next. */
void add_cpus(struct value *report, const struct findings *findings, bool step);
void add_command(struct value *report, const struct findings *findings, bool step);
void add_usage(struct value *parent, const struct findings *findings, size_t most_rows);
void add_command_threads(struct value *command, const struct findings *findings);
void add_self_check(struct value *quality, const struct findings *findings);

/* The model leaves text that is not known empty. */
static inline const char *text_or_unknown(const char *text)
{
	return *text ? text : NULL;
}
