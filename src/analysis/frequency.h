/* Requested frequencies and their limits. An event applies to its CPU's whole domain. */
#pragma once

#include "analysis/state.h"

/* The level for a frequency, added if it is new. Unknown for 0, and past 1,024 frequencies. */
int frequency_level(struct summary *summary, uint32_t khz);

/* For hits, and for a snapshot's records, which only fill in what is not known. */
void frequency_on_event(struct state *state, const struct event *event);
