/* stat's command line. */
#pragma once

#include "capture/capture.h"
#include "output.h"
#include "report/counters.h"

#define REPEAT_FOR_EVER UINT64_MAX

struct stat_options {
	struct capture_plan plan;
	struct output output, html; /* html.path is NULL without --html */
	struct counter_view view;
	char **command; /* or NULL */
	const char *user, *control, *pre, *post;
	const char *separator; /* -x */
	bool json_lines;       /* -j */
	bool strict, exact_counts;
	int log_fd; /* or -1 */
	uint64_t runs;
	/* These are 0 if they were not given. */
	uint64_t duration_ns, delay_ns, interval_ns, interval_count;

	/* What the plan points to. */
	struct cpuset cpus;
	pid_t *attached;
	char **cgroups;
	size_t cgroup_count;
};

/* Exits on bad usage. */
void stat_options_parse(int argc, char **argv, struct stat_options *options);
void stat_options_deinit(struct stat_options *options);

static inline bool wants_perf_format(const struct stat_options *options)
{
	return options->separator || options->json_lines;
}

/* An argp child that refuses, by name, the options of perf stat that have no counterpart here. */
extern const struct argp stat_refusals_argp;
