/*
 * Some switches do not say whether the thread stayed runnable: old kernels have states that mean
 * either, and sched_waking can come just before the switch that it undoes. What the thread does
 * next settles it: it runs again with no wake-up only if it was runnable.
 */
#pragma once

#include "import/states.h"
#include "model/stream.h"

struct doubts;

/* `waking_only` says that EVENT_WAKING stands in for wake-ups. */
struct doubts *doubts_new(enum state_encoding encoding, bool waking_only);
void doubts_free(struct doubts *doubts);

/* Takes the spilled events, in order, to look ahead. NULL if no switch can be in doubt. */
struct sink *doubts_survey(struct doubts *doubts);

/* Then call this for every switch in the same order. */
enum leaving_state doubts_decode(struct doubts *doubts, const struct event *event);
