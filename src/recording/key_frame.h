/*
 * The state that later events do not restate: the window, offline CPUs, frequencies and the counts
 * so far. Each chunk starts with one. It is used only after damage, to pick the stream up again.
 */
#pragma once

#include "base/cursor.h"
#include "model/stream.h"
#include "recording/buffer.h"

struct key_frame {
	const struct stream_info *info;
	uint64_t openings; /* how many times a window has opened */
	uint64_t opened_at, closed_at;
	bool open, cut_short, suspended;
	struct key_cpu *cpus;
	struct count *counts; /* by slot, since the last opening */

	/* Not stored. They say whether a frequency that is noted can be believed. */
	int gaps;
	bool snapshot_valid;
};

/* The state before the first event. */
void key_frame_init(struct key_frame *frame, const struct stream_info *info);
void key_frame_deinit(struct key_frame *frame);

/* Whether key_frame_note has any use for the event. */
static inline bool key_frame_needs(const struct event *event)
{
	return event->kind >= EVENT_FREQUENCY;
}

void key_frame_note(struct key_frame *frame, const struct event *event);

void key_frame_write(struct buffer *out, const struct key_frame *frame);
bool key_frame_read(struct cursor in, struct key_frame *frame);

struct damage {
	uint64_t from, to; /* stream time */
	uint64_t chunks;
};

/*
 * Feeds the sink what stands in for lost chunks: a gap, what it must know of the window and the
 * counts, and a snapshot of `after`. `seen` is what the sink has had so far, and is kept up.
 */
struct error *key_frame_bridge(struct key_frame *seen, const struct key_frame *after,
			       struct damage damage, struct sink *sink);
