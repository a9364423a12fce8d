/*
 * Feeds a sink from the bytes of a recording, as they arrive. Whatever the bytes are, the sink gets
 * a stream that keeps the promises of model/stream.h. Damaged chunks become a gap on every CPU, and
 * a window that the file leaves open is closed as cut short.
 */
#pragma once

#include "model/stream.h"

/* How many of a file's first bytes tell whether it is a recording. */
#define RECORDING_PROBE_SIZE 8

/* If the file is shorter than that, whether it starts as one does. */
bool recording_recognise(const void *head, size_t size);

struct recording_reader;

/* `info` starts zeroed. It is filled before the sink begins, and the caller deinits it. */
struct recording_reader *recording_reader_new(struct stream_info *info, struct sink *sink);
void recording_reader_free(struct recording_reader *reader);

struct error *recording_reader_feed(struct recording_reader *reader, const void *bytes,
				    size_t size);

/* At the end of the input. It is an error if no window had opened. */
struct error *recording_reader_finish(struct recording_reader *reader);
