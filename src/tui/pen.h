/* Writes along one line of stdscr. What falls outside the screen is dropped. */
#pragma once

#include <stdbool.h>

#include "render/page.h"

struct pen {
	int line, column;
	bool colour, unicode;
};

/* False if the terminal cannot keep its own background. */
bool pen_start_colours(void);

void pen_next_line(struct pen *pen);

/* The text is made printable. */
void pen_say(struct pen *pen, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);

/* Takes exactly `width` columns, and one after them. A negative width aligns to the left. */
void pen_field(struct pen *pen, enum style style, int width, const char *text);

/* One column, as high as a share from 0 to 1. Only 0 gets the lowest mark, and NAN reads "?". */
void pen_level(struct pen *pen, enum style style, double share);
