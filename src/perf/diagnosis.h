/* Turns the kernel's refusals into their real cause and the smallest fix. It changes nothing. */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include "host/sysroot.h"

/* Each opens tracefs to the caller's group, for reading. */
#define TRACEFS_REMOUNT "sudo mount -o remount,gid=$(id -g),mode=750 /sys/kernel/tracing"
#define TRACEFS_MOUNT "sudo mount -t tracefs -o gid=$(id -g),mode=750 none /sys/kernel/tracing"

/*
 * Why perf_event_open gave `errnum` for these arguments. The message is the cause alone, on one
 * line, for the caller to wrap; the remedy, if any, is one line too. errnum is kept.
 */
struct error *diagnose_open(const struct sysroot *root, const struct perf_event_attr *attr,
			    pid_t pid, int errnum);

/* The same for an error from tracefs_open, which it takes over. */
struct error *diagnose_tracefs(const struct sysroot *root, struct error *err);
