/*
 * Books counters' readings to spans. A reading covers the time since the one before, which may
 * reach back over the ends of steps, so it is shared among them, and a step waits for its share.
 */
#pragma once

#include "analysis/state.h"

struct readings;

/* The open step's counts go to the state's summary, and those of ended steps to `whole` too. */
struct readings *readings_new(const struct state *state, struct summary *whole);
void readings_free(struct readings *readings);

void readings_on_count(struct readings *readings, const struct event *event);

/* Every counter has just been read. One that counted nothing gave no event. */
void readings_note_all_read(struct readings *readings);

/* Call one of these just before each state_take. The first drops any steps that are waiting. */
void readings_begin_whole(struct readings *readings);
void readings_end_step(struct readings *readings);

/* Follows each readings_end_step, with the finished step, of which it keeps a copy. */
void readings_hold(struct readings *readings, const struct summary *step);

/* No more readings will come for the whole span, or for its steps. */
void readings_end_whole(struct readings *readings);

/* The oldest step that need wait no longer, which the caller frees; or NULL. */
struct summary *readings_release(struct readings *readings);
