/* Reads a recording, or a trace that another tool made, whichever the content shows it to be. */
#pragma once

#include <stdbool.h>

#include "model/stream.h"

#define DEFAULT_RECORDING "cpudwell.dwell"

struct input {
	const char *path;     /* "-" is stdin */
	const char *clusters; /* for another tool's trace: see import_request; or NULL */
	bool quiet;	      /* no progress, even on a terminal */
};

/*
 * Feeds the sink the whole stream, with at least one window, all closed. `info` starts zeroed, and
 * the caller deinits it once the sink is done with, even after an error. Errors name the file.
 */
struct error *input_read(const struct input *input, struct stream_info *info, struct sink *sink);

/* Whether the path is a regular file that starts as a recording does. */
bool input_is_recording(const char *path);
