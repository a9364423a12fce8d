/* Turns one chunk's columns back into events, in one pass, and checks each against the stream. */
#pragma once

#include "base/cursor.h"
#include "model/stream.h"
#include "recording/format.h"
#include "recording/key_frame.h"

struct decoder;

/* Each event that is returned has been noted in `seen`, unless it is a plain hit. */
struct decoder *decoder_new(const struct stream_info *info, struct key_frame *seen);
void decoder_free(struct decoder *decoder);

/* There are COLUMN_COUNT columns, and DELAY_BITS_SLACK readable bytes after the last. */
void decoder_start(struct decoder *decoder, const struct cursor *columns, uint64_t start_time);

/* Returns how many events it stored. None means the chunk's end, or that it is not valid. */
size_t decoder_next(struct decoder *decoder, struct event *events, size_t room);
bool decoder_failed(const struct decoder *decoder);
