/* Turns a binary trace into text with the program that wrote it. */
#pragma once

#include <sys/types.h>

#include "import/import.h"

struct converter {
	const char *format; /* "trace.dat" */
	const char *magic;
	const char *package;  /* Debian's */
	const char *argv[12]; /* the file's path follows these */
};

/* NULL if the bytes begin no binary trace. */
const struct converter *converter_for(const void *head, size_t size);

struct conversion {
	const struct converter *converter;
	pid_t pid;
	int text_fd;
	int complaints_fd;
};

/* After success, conversion_end must follow. */
struct error *conversion_start(const struct converter *converter,
			       const struct import_request *request, struct conversion *conversion);

/* Waits for the program, and fails if it did. If `abandon` is set, it is stopped instead. */
struct error *conversion_end(struct conversion *conversion, bool abandon);
