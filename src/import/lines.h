/* Splits text into lines, whatever its line endings and byte-order mark. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define MAX_LINE 4096 /* the rest of a longer line is dropped */

struct lines;

/* `head` comes before what the descriptor gives, and must outlast the reader. */
struct lines *lines_new(int fd, const void *head, size_t head_size);
void lines_free(struct lines *lines);

/*
 * The next line without trailing blanks, valid until the next call. It is NULL at the end, and if
 * finding it would take reading past the offset `limit`.
 */
struct error *lines_next(struct lines *lines, uint64_t limit, const char **line);

/* The bytes of input that have been read. */
uint64_t lines_offset(const struct lines *lines);
