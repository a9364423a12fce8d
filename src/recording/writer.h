/* Writes a stream as a recording. It only ever appends, so the descriptor may be a pipe. */
#pragma once

#include "model/stream.h"

struct recording_writer;

struct recording_progress {
	uint64_t hits; /* within windows, as a report counts them */
	uint64_t bytes;
	uint64_t window_ns; /* the length of the last window that closed */
};

/* The caller closes the descriptor. */
struct recording_writer *recording_writer_new(int fd);
void recording_writer_free(struct recording_writer *writer);

/*
 * The sink never fails, so that a full disk does not tear down whatever feeds it. After a failed
 * write it drops all events, and the next flush or finish returns the error, once.
 */
struct sink *recording_writer_sink(struct recording_writer *writer);

/* Writes the events so far. A chunk that fills up is written without being asked. */
struct error *recording_writer_flush(struct recording_writer *writer);

/* Flushes, and marks the recording as complete. The stream's info must still be valid. */
struct error *recording_writer_finish(struct recording_writer *writer);

struct recording_progress recording_writer_progress(const struct recording_writer *writer);
