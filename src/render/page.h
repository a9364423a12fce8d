/* Text for a person: wrapped prose and aligned tables, within 80 columns. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"
#include "report/value.h"

#define PAGE_WIDTH 80

enum style {
	STYLE_PLAIN,
	STYLE_HEADING,
	STYLE_FAINT,
	STYLE_GOOD,
	STYLE_WARNING
};

struct page {
	FILE *file;
	bool colour;  /* only on a terminal, and not under NO_COLOR */
	bool unicode; /* the environment names a UTF-8 locale */
	bool markdown;
	bool unwrapped; /* each paragraph is one line, for a reader that wraps it itself */
};

struct page page_on(FILE *file);

/* One paragraph, wrapped. Leading spaces indent every line. The text is made printable. */
void page_say(struct page *page, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
void page_gap(struct page *page);

/* A table, filled row by row; the first row is its heading. A zeroed grid is empty. */
struct grid {
	struct grid_cell *cells;
	size_t count;
	size_t column; /* of the next cell */
};

enum alignment {
	ALIGN_LEFT,
	ALIGN_RIGHT,
	ALIGN_ELASTIC, /* left, in a column that is cut short if the table is too wide */
	ALIGN_SPILL,   /* left, last in its row, and free to run over the columns after it */
};

/* The text is made printable. */
void grid_add(struct grid *grid, enum alignment alignment, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Formatted by its type. NULL and unknown values read "?". */
void grid_add_value(struct grid *grid, const struct value *value);
void grid_end_row(struct grid *grid);

/* Prints and empties it. Columns that still do not fit continue below, beside the first again. */
void grid_print(struct grid *grid, struct page *page);
