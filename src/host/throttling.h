/* Time that cgroups' CPU limits held threads back. No tracepoint shows it; cpu.stat does. */
#pragma once

#include <sys/types.h>

#include "host/sysroot.h"

struct throttling;

/* Notes every cgroup's total so far, since a command may move to any of them. */
struct throttling *throttling_begin(const struct sysroot *root);
void throttling_free(struct throttling *throttling);

/* Notes which cgroup the process is in now. */
void throttling_locate(struct throttling *throttling, pid_t pid);

/* Since the beginning, in that cgroup and those above it. False if none has a limit. */
bool throttling_since(const struct throttling *throttling, uint64_t *ns);
