/* A stream's description as tagged records. */
#pragma once

#include "base/cursor.h"
#include "model/stream.h"
#include "recording/buffer.h"

/* Refuses, before anything is recorded, what a reader would refuse afterwards. */
struct error *info_check_limits(const struct stream_info *info);
void info_write(struct buffer *out, const struct stream_info *info);

/*
 * Reads to the cursor's end. Returns false unless the description is whole, within the format's
 * limits and consistent. `info` starts zeroed, and the caller deinits it either way.
 */
bool info_read(struct cursor *in, struct stream_info *info);

/* The measures alone, which a source may correct until its end. */
void info_write_measures(struct buffer *out, const struct stream_info *info);
void info_read_measures(struct cursor *in, struct stream_info *info);
