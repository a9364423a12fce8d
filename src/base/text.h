/* Strings, and above all strings that somebody else wrote. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/error.h"

static inline bool text_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Copies as much as fits, and fills the rest of the buffer with zeros: at least one. */
void text_copy(char *buffer, size_t size, const char *text);
#define TEXT_COPY(array, text) text_copy(array, sizeof(array), text)

/* Appends to an allocated string, which may be NULL. */
void text_append(char **text, const char *format, ...) PRINTF_LIKE(2, 3);

/* An allocated copy that is valid UTF-8: each stray byte becomes U+FFFD. */
char *text_valid_utf8(const char *text);

/* An allocated copy that cannot act on a terminal: controls and stray bytes become '?'. */
char *text_printable(const char *text);

/* The columns that printable text takes on a terminal. */
int text_width(const char *text);

/* How many bytes of printable text fit in `columns`. */
size_t text_fit(const char *text, int columns);

/* Finds the name that a typo most likely meant: set `typed`, offer every name, read `best`. */
struct nearest {
	const char *typed;
	char best[128]; /* empty until something is offered */
	int distance;
};
void nearest_offer(struct nearest *nearest, const char *name);
