/* Repeated runs of several commands, set against those of the first. */
#pragma once

#include "report/statistics.h"
#include "report/value.h"

/* A figure that every run gives, under its key in the results. */
struct tracked {
	char *key;
	char *alias;  /* another name that it answers to, or NULL */
	char *unit;   /* "ns", "bytes", or NULL */
	char *reason; /* why some run lacks it, or NULL */
	bool estimated;
	struct sample sample;
};

/* A zeroed one has no runs. */
struct trial {
	const char *command;
	struct tracked *metrics; /* wall time first */
	size_t metric_count;

	/* The circumstances that may explain a difference. */
	struct sample khz, throttled_ns;
	struct tracked *clusters; /* the share of run time on each */
	size_t cluster_count;
	struct tracked *rivals; /* by name; a sample of the runs that it delayed */
	size_t rival_count;
	char *blind_spot; /* why the circumstances are not known, or NULL */
	double lost_events;
};

static inline const struct sample *trial_wall(const struct trial *trial)
{
	return &trial->metrics[0].sample;
}

/* Takes one run's report. */
void trial_add(struct trial *trial, const struct value *report);
void trial_deinit(struct trial *trial);

/* NULL if there is no such metric. */
const struct tracked *trial_metric(const struct trial *trial, const char *name);

/* Every trial has at least one run. The caller frees the tree. */
struct value *trials_report(const struct trial *trials, size_t count);

/* confounders.c */
void add_confounders(struct value *report, const struct trial *trials, size_t count);

/* Commands and recordings are called A, B, C... */
#define MAX_COMPARED 26
static inline char letter_of(size_t index)
{
	return (char)('A' + index);
}
