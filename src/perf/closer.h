/* Takes the slow part of closing tracepoints off the user's wait. */
#pragma once

#include <stddef.h>

/*
 * The last close of each tracepoint waits for grace periods: tens of milliseconds apiece. This
 * closes the descriptors here, and leaves the last close to a short-lived child that holds nothing
 * else of ours. Each run of `group_size` descriptors is one tracepoint's. Those of -1 are skipped.
 */
void close_in_background(int *fds, size_t count, size_t group_size);
