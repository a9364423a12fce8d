/* The threads and cgroups that counters are attached to. */
#pragma once

#include "perf/counters.h"

/* In rising order. A zeroed list is empty. */
struct thread_list {
	pid_t *tids;
	size_t count;
};

/* The threads that the options attach to, as they are now. The caller frees `tids`. */
struct error *attached_threads(const struct sysroot *root, const struct counter_options *options,
			       struct thread_list *out);

bool thread_list_includes(const struct thread_list *list, const struct thread_list *other);

/* "comm-tid", allocated. */
char *thread_label(const struct sysroot *root, pid_t tid);

/* Opens a cgroup's directory, by its path below the hierarchy that perf events use. */
struct error *cgroup_open(const struct sysroot *root, const char *name, int *fd);
