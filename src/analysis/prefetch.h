/* With many threads, nearly every wake-up misses the CPU's cache. Misses taken together overlap. */
#pragma once

#include "analysis/state.h"

#define PREFETCH_ABOVE_THREADS 4096
#define PREFETCH_EVENTS 128

/* Fetches what these events are about to touch. It changes nothing. */
void prefetch_threads(const struct state *state, const struct event *events, size_t count);
