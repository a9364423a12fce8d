/*
 * A made-up machine whose every second is the same, so that each figure is known beforehand.
 *
 * The lower half of the CPUs are "little" and the rest "big". CPU n is busy for 20%, 40%, 60% or
 * 80% by n % 4, then sleeps in state n % 2. On the busiest, thread 20000 + n waits for the first
 * half of that time and runs for the second; thread 10000 + n runs otherwise. Every CPU is at 500
 * MHz for 100 ms, then at 2000 MHz. Each retires 1.5 instructions a cycle and misses 4% in the
 * cache and 2% of branches. CPU 5 is offline, and CPU 6 gives no counts.
 */
#pragma once

#include "model/stream.h"

#define CLOCKWORK_CYCLES 1000000 /* on each CPU, each second */

struct clockwork {
	struct stream_info info;
	struct sink *sink;
	struct merger *merger;
	uint64_t time;
};

/* Describes the machine. The caller may change that before clockwork_begin. */
void clockwork_init(struct clockwork *clockwork, int cpu_count);
struct error *clockwork_begin(struct clockwork *clockwork, struct sink *sink);

/* Adds an event to the coming second, whose time is taken as an offset into it. */
void clockwork_add(struct clockwork *clockwork, struct event event);

/* Plays one second, which ends with a step. */
struct error *clockwork_tick(struct clockwork *clockwork);

void clockwork_deinit(struct clockwork *clockwork);
