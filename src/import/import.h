/*
 * Reads a trace that another tool made, recognised by its content: ftrace, atrace, trace-cmd and
 * perf script text, systrace HTML, and trace.dat or perf.data through the program that wrote them.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "model/stream.h"

struct import_request {
	int fd;		  /* may be a pipe; the caller closes it */
	const void *head; /* the bytes already read from it, if any */
	size_t head_size;
	const char *path;     /* NULL for standard input */
	const char *clusters; /* "0-3,4-7": a comma ends a cluster, and "0+3-5" is one; or NULL */

	/*
	 * Optional. Called after every megabyte or so, and with done == total at the end. The units
	 * are arbitrary, and total is 0 while it is not known.
	 */
	void (*on_progress)(void *context, uint64_t done, uint64_t total);
	void *context;
};

/*
 * Reads the whole trace, fills `info` (which starts zeroed), and then feeds the sink one window,
 * from the trace's first event to its last, on the trace's own clock. The caller deinits `info`,
 * even after an error. Errors name the file.
 */
struct error *import_trace(const struct import_request *request, struct stream_info *info,
			   struct sink *sink);

/* Checks the syntax of import_request.clusters, so that bad usage is refused before any work. */
struct error *import_check_clusters(const char *text);
