/* Narrows each window of a stream to a span, for a sink that has no such option of its own. */
#pragma once

#include "model/stream.h"

struct clip {
	/* Set before clip_sink. */
	struct sink *next;
	uint64_t from_ns, to_ns; /* from the window's opening; a to_ns of 0 is its end */

	bool has_opened; /* some window reached from_ns */
	bool open;
	uint64_t open_at, close_at; /* or NEVER */
	struct sink sink;
};

/* Every other event is passed on, since those before the span build its state. */
struct sink *clip_sink(struct clip *clip);
