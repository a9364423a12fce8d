/* Kernel events, from which Perfetto draws its scheduling, frequency and idle tracks. */
#pragma once

#include "model/event.h"
#include "render/perfetto_packets.h"

struct ftrace;

struct ftrace *ftrace_new(struct packets *packets, int cpu_limit);
void ftrace_free(struct ftrace *ftrace);

/* Learns threads' names and processes. Give it every event, after ftrace_write. */
void ftrace_follow_threads(struct ftrace *ftrace, const struct event *event);

/* Writes the event, if Perfetto has its like. Frequencies apply only to the CPU named. */
void ftrace_write(struct ftrace *ftrace, const struct event *event);

/* The CPU's next events follow a gap. */
void ftrace_mark_loss(struct ftrace *ftrace, int cpu);

void ftrace_flush(struct ftrace *ftrace);
