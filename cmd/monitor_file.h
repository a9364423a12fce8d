/* A file that is replaced whole, so that a reader sees the old text or the new and never a part. */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct textfile {
	const char *path;
	char *temporary;
	int fd; /* of the last version written, whose lock keeps other monitors away */
};

/* Refuses a name that node_exporter would ignore, with EINVAL, and a file that is not ours. */
struct error *textfile_init(struct textfile *textfile, const char *path);

/* After a failure the old version stands. The errnum is EBUSY if another monitor has the file. */
struct error *textfile_replace(struct textfile *textfile, const char *text, size_t size);

void textfile_deinit(struct textfile *textfile);
