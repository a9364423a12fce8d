/* Turns a stream into summaries. It keeps state for each CPU and live thread, never each event. */
#pragma once

#include "analysis/summary.h"
#include "analysis/usage.h"

/* Valid until the analysis gets more events. */
struct findings {
	const struct stream_info *info;
	const struct summary *summary;
	const struct usage_tables *usage; /* NULL for a step, unless usage_per_step is set */
};

/* Zeroed, it covers each window whole. */
struct analysis_options {
	uint64_t from_ns, to_ns;   /* from the window's opening; a to_ns of 0 is its end */
	const struct cpuset *cpus; /* only these; NULL for all */

	/* If either is set, the threads that match take the place of the stream's command. */
	uint32_t pid;
	const char *name; /* a glob */

	/*
	 * Called for each interval: every step_ns if that is set, else at the stream's own steps.
	 * The first kind may come late, since they wait for their counts.
	 */
	struct error *(*on_step)(void *context, const struct findings *step);
	void *context;
	uint64_t step_ns;
	bool usage_per_step; /* the steps get the threads' figures, and the whole window does not */

	uint64_t count_fineness; /* if set, counts and their times are multiplied by it */

	/* Called at each change of a CPU's depth, which may be a negative LEVEL_. */
	void (*on_depth)(void *context, uint64_t time, int cpu, int level);
};

struct analysis;

struct analysis *analysis_new(const struct analysis_options *options);
void analysis_free(struct analysis *analysis);

struct sink *analysis_sink(struct analysis *analysis);

/*
 * The latest window. Until it closes: the steps that have ended, without usage. The summary is
 * NULL until the sink has begun, and its duration is 0 if from_ns was never reached.
 */
struct findings analysis_findings(const struct analysis *analysis);

/* Steps end at multiples of their length. Within a window, the new one is a multiple of the old. */
void analysis_set_step(struct analysis *analysis, uint64_t step_ns);
