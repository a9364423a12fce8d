/* Turns one chunk's events into columns, leaving out what earlier events imply. */
#pragma once

#include "recording/buffer.h"
#include "recording/format.h"

struct encoder;

struct encoder *encoder_new(int cpu_limit);
void encoder_free(struct encoder *encoder);

/* `delay` is the time since the event before. A chunk takes at most MAX_CHUNK_EVENTS. */
void encoder_add(struct encoder *encoder, const struct event *event, uint64_t delay);

/* Returns COLUMN_COUNT columns. They last until encoder_reset starts the next chunk. */
const struct buffer *encoder_finish(struct encoder *encoder);
void encoder_reset(struct encoder *encoder);
