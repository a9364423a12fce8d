/*
 * Where a recording goes. A file is written under a temporary name until the recording has really
 * started, so that a failed start leaves what was there alone.
 */
#pragma once

#include <linux/aio_abi.h>
#include <stdbool.h>

#include "base/error.h"

struct destination {
	const char *path;
	int fd;
	bool is_stdout;
	bool kept_old;	 /* the file that was there is now "<path>.old" */
	char *temporary; /* until the commit */
	bool is_file, needs_sync, has_synced;
	aio_context_t aio;
};

/* "-" is stdout. A device or a pipe is written to as it is. A new file has mode 0600. */
struct error *destination_open(const char *path, struct destination *out);

/* Gives the file its name. */
struct error *destination_commit(struct destination *destination);

/*
 * Starts putting what has been written beyond the reach of a power cut, and does not wait. An error
 * is that of an earlier call.
 */
struct error *destination_sync(struct destination *destination);

/* Removes a file that was never committed. Waits for the disk if syncing had begun. Repeatable. */
struct error *destination_close(struct destination *destination);
