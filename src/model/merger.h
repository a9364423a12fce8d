/*
 * Puts events in order of time. Each lane takes events that are nearly in order, as those of one
 * ring are: an interrupt can come between stamping a record and storing it. Events may leave once
 * the caller knows that nothing earlier can still arrive, which is the horizon. Ties leave in the
 * order of their lanes, and within a lane in the order pushed.
 */
#pragma once

#include "model/stream.h"

/* A live capture's lanes. */
#define LANE_CONTROL 0U
#define LANE_HITS(cpu) (1U + 2U * (unsigned int)(cpu))
#define LANE_COUNTS(cpu) (2U + 2U * (unsigned int)(cpu))

struct merger;

struct merger *merger_new(void);
void merger_free(struct merger *merger);

/* An event from before the last horizon is late: it takes that horizon as its time. */
void merger_push(struct merger *merger, unsigned int lane, const struct event *event);

/* Hands every event up to and including `horizon` to the sink. */
struct error *merger_flush(struct merger *merger, uint64_t horizon, struct sink *sink);

/* How many hits were late since the last call. */
uint64_t merger_take_late(struct merger *merger);
