/* What a stream's counts mean. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/machine.h"

/* One row of results: an event under the name that the user typed. */
struct counter {
	char *name;
	char *unit;	   /* "ns", "Joules"; NULL for a plain count */
	double scale;	   /* a raw count times this is in that unit */
	char *unsupported; /* why this machine cannot count it; NULL if it can */
	char *canonical;   /* the name that formulas know it by, or NULL */
	char *modifiers;   /* what narrows it ("u"), or NULL; a formula mixes only equal ones */
	bool hidden;	   /* opened to serve other figures; not a row of its own */
};

/* One place where a counter counts. A counter's slots do not overlap, so its total is their sum. */
struct counter_slot {
	uint32_t counter;
	int cpu;	   /* NO_INDEX if it follows threads over several CPUs */
	int cluster;	   /* NO_INDEX if it spans clusters */
	int target;	   /* index into targets, or NO_INDEX */
	char *unsupported; /* why this place cannot count though others can; NULL if it can */
};

/* A figure worked out from counters. */
struct metric {
	char *name;
	char *unit;    /* the words after the number: "per cycle" */
	char *formula; /* over canonical names */
	char *beside;  /* the canonical name of the counter whose row shows it */
};

enum counter_scope {
	COUNTS_COMMAND, /* the wrapped command's tree, or the attached threads */
	COUNTS_CPUS,	/* everything on the CPUs */
	COUNTS_CGROUPS,
	COUNTS_RAW_CPUS, /* as COUNTS_CPUS, by the kernel module, which cannot tell threads apart */
};

/* A zeroed layout is empty. It owns its strings and arrays. */
struct counter_layout {
	enum counter_scope scope;
	struct counter *counters;
	size_t counter_count;
	struct counter_slot *slots;
	size_t slot_count;
	char **targets; /* threads ("comm-tid") or cgroups that are counted apart */
	size_t target_count;
	struct metric *metrics;
	size_t metric_count;
};

void counter_layout_deinit(struct counter_layout *layout);

/* Copies that own their strings. */
struct counter counter_copy(const struct counter *counter);
struct metric metric_copy(const struct metric *metric);
void counter_deinit(struct counter *counter);
