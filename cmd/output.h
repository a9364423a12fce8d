/* --format and -o, for every subcommand that prints results. */
#pragma once

#include <argp.h>
#include <stdbool.h>

#include "base/error.h"
#include "report/value.h"

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
	FORMAT_HTML,
	FORMAT_PERFETTO,
	FORMAT_MARKDOWN
};

#define FORMAT_BIT(format) (1U << (format))

struct output {
	/* Set before parsing. Text, JSON and CSV are always offered. */
	unsigned int extra_formats;
	FILE *fallback; /* where results go without -o */

	enum format format; /* from --format, else from the ending of -o's name, else text */
	bool format_given;
	const char *path; /* NULL without -o; "-" is stdout */
	bool append;
	FILE *file;
};

/* An argp child. Its input is a struct output. */
extern const struct argp output_argp;

/* For an option's value. Refuses to name a recording, which results would destroy. */
void output_set_path(struct output *output, const char *path);

/*
 * Opens the file, so that a bad name is refused before any work is done. What it held is kept until
 * output_file is first called. The command never inherits it.
 */
struct error *output_open(struct output *output);
FILE *output_file(struct output *output);

/* Writes the tree if the format is JSON or CSV. Returns false if it is for the caller to write. */
bool output_write_data(struct output *output, const struct value *tree);

/* A failed write, as to a full disk, shows here. */
struct error *output_close(struct output *output);
