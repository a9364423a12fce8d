/* Runs the commands in turn, each run in a window of its own. */
#pragma once

#include "capture/capture.h"
#include "report/trials.h"

struct contest {
	struct capture_plan plan;
	char **commands;
	size_t count;
	char **prepare; /* none, one for all commands, or one for each */
	size_t prepare_count;
	uint64_t warmup;
	uint64_t least_runs, most_runs,
		budget_ns; /* past the least, it goes on while there is time */

	/* Called after the first round, so that what cannot work is refused early. */
	struct error *(*vet)(void *context, const struct trial *trials);
	void *context;
};

/*
 * Fills a zeroed trial for each command. `status` is the exit status that the outcome calls for: a
 * failed run's own, whose output is then the error's remedy. An interruption is no error.
 */
struct error *compare_run(const struct contest *contest, struct trial *trials, int *status);
