/* Establishes the state that hits only change: at the start, and again after every gap. */
#pragma once

#include <sys/types.h>

#include "host/sysroot.h"
#include "model/merger.h"

/* Whose threads are the command's. */
struct followed {
	const pid_t *ids;
	size_t count;
	enum {
		FOLLOW_TREES,
		FOLLOW_PROCESSES,
		FOLLOW_THREADS
	} reach;
};

/* Tracing must be on already. Without `global_ids`, /proc is of no use and no thread is listed. */
void snapshot_take(const struct sysroot *root, const struct machine *machine, bool global_ids,
		   const struct followed *followed, struct merger *out);
