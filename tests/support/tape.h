/* Streams and recordings in memory. */
#pragma once

#include "recording/buffer.h"
#include "recording/writer.h"

/* A sink that keeps every event, and aborts if the promises of model/stream.h are broken. */
struct tape {
	struct sink sink;
	const struct stream_info *info;
	struct event *events;
	size_t count;
};

struct sink *tape_sink(struct tape *tape);
void tape_deinit(struct tape *tape);

/* The last event of a kind, or NULL. */
const struct event *tape_last(const struct tape *tape, enum event_kind kind);

/* Reads a recording, `piece` bytes at a time. */
struct error *read_recording(const void *bytes, size_t size, size_t piece, struct stream_info *info,
			     struct sink *sink);

/* Makes a recording of events, with a chunk for every `per_chunk` of them. */
struct buffer write_recording(const struct stream_info *info, const struct event *events,
			      size_t count, size_t per_chunk);
