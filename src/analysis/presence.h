/* When CPUs can be seen: gaps, hotplug, suspend, and the snapshots that follow them. */
#pragma once

#include "analysis/state.h"

void presence_on_gap(struct state *state, const struct event *event); /* and going offline */
void presence_on_suspend(struct state *state, bool suspended);
void presence_on_snapshot_end(struct state *state, const struct event *event);
