/* The threads that /proc shows. */
#pragma once

#include <sys/types.h>

#include "host/sysroot.h"
#include "model/event.h"

struct listed_thread {
	pid_t tid, pid, parent_pid;
	int cpu;
	char state; /* as ps shows it */
	char name[THREAD_NAME_SIZE];
};

/* Reads the text of a /proc stat file. Leaves pid alone. */
bool thread_stat_parse(const char *text, struct listed_thread *out);

/* False once the thread has exited, even if nobody has reaped it. */
bool thread_is_alive(const struct sysroot *root, pid_t tid);

/* The live threads, in order of pid. The caller frees the array. */
struct listed_thread *threads_scan(const struct sysroot *root, size_t *count);

/* Whether our thread ids are the ones in tracepoints: those of the initial PID namespace. */
bool thread_ids_are_global(const struct sysroot *root);
