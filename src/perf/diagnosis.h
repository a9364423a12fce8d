/* Turns the kernel's refusals into their real cause and the smallest fix. It changes nothing. */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include "host/sysroot.h"

/*
 * Why perf_event_open gave `errnum` for these arguments. The message is the cause alone, on one
 * line, for the caller to wrap; the remedy is one line too. errnum is kept.
 */
struct error *diagnose_open(const struct sysroot *root, const struct perf_event_attr *attr,
			    pid_t pid, int errnum);

/* The same for an error from tracefs_open, which it takes over. */
struct error *diagnose_tracefs(const struct sysroot *root, struct error *err);
