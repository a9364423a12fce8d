/* Counter tracks, for what Perfetto does not draw from kernel events: depth and counts. */
#pragma once

#include "model/stream.h"
#include "render/perfetto_packets.h"

struct tracks;

struct tracks *tracks_new(struct packets *packets, const struct stream_info *info);
void tracks_free(struct tracks *tracks);

/* Only what lies between these is written. */
void tracks_open(struct tracks *tracks, uint64_t time);
void tracks_close(struct tracks *tracks, uint64_t time);

/* A negative level is not known. */
void tracks_set_depth(struct tracks *tracks, uint64_t time, int cpu, int level);
void tracks_add_count(struct tracks *tracks, const struct event *event);

/* Perfetto shows idle states only on a frequency track; this is for a CPU that has none. */
void tracks_set_idle(struct tracks *tracks, uint64_t time, int cpu, int state);
