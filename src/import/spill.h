/*
 * Holds a trace's events, in a temporary file if they are many, and gives them back in order of
 * time as often as asked. Ties keep the order in which they were added.
 */
#pragma once

#include "model/stream.h"

/* An empty file with no name, under $TMPDIR. */
struct error *temporary_open(int *fd);
struct error *temporary_write(int fd, const void *data, size_t size);

struct spill;

struct spill *spill_new(void);
void spill_free(struct spill *spill);

/* Any kind but EVENT_COUNT. */
struct error *spill_add(struct spill *spill, const struct event *event);

/* Calls only the sink's `events`. */
struct error *spill_replay(struct spill *spill, struct sink *sink);
