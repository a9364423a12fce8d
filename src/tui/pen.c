#include "tui/pen.h"

#include <curses.h>
#include <math.h>

#include "base/memory.h"
#include "base/text.h"

#define LEVELS 8

bool pen_start_colours(void)
{
	return start_color() == OK && use_default_colors() == OK &&
	       init_pair(STYLE_GOOD, COLOR_CYAN, -1) == OK &&
	       init_pair(STYLE_WARNING, COLOR_YELLOW, -1) == OK;
}

static attr_t attributes(const struct pen *pen, enum style style)
{
	switch (style) {
	case STYLE_HEADING:
		return A_BOLD;
	case STYLE_FAINT:
		return pen->colour ? A_DIM : A_NORMAL;
	case STYLE_GOOD:
		return pen->colour ? (attr_t)COLOR_PAIR(style) : A_NORMAL;
	case STYLE_WARNING:
		return pen->colour ? (attr_t)COLOR_PAIR(style) : A_BOLD;
	default:
		return A_NORMAL;
	}
}

void pen_next_line(struct pen *pen)
{
	pen->line++;
	pen->column = 0;
}

static char *printable(const struct pen *pen, const char *raw)
{
	char *text = text_printable(raw), *end = text;

	if (pen->unicode)
		return text;
	for (const unsigned char *byte = (unsigned char *)text; *byte; byte++)
		if (*byte < 0x80 || *byte >= 0xc0)
			*end++ = (char)(*byte < 0x80 ? *byte : '?');
	*end = '\0';
	return text;
}

/* Most text is short and ASCII, and curses copies cells far faster than it decodes text. */
static bool put_ascii(struct pen *pen, enum style style, const char *text)
{
	chtype cells[PAGE_WIDTH], look = attributes(pen, style);
	int length = 0;

	for (; text[length]; length++) {
		if (length == PAGE_WIDTH || text[length] & 0x80)
			return false;
		cells[length] = (chtype)text[length] | look;
	}
	if (length)
		mvaddchnstr(pen->line, pen->column, cells, length);
	pen->column += length;
	return true;
}

static void put(struct pen *pen, enum style style, const char *text)
{
	if (put_ascii(pen, style, text))
		return;
	if (pen->column < COLS && move(pen->line, pen->column) == OK) {
		attrset((int)attributes(pen, style));
		addnstr(text, (int)text_fit(text, COLS - pen->column));
	}
	pen->column += text_width(text);
}

void pen_say(struct pen *pen, enum style style, const char *format, ...)
{
	AUTO_FREE char *raw = NULL;

	FORMAT_ARGUMENTS(raw, format);
	AUTO_FREE char *text = printable(pen, raw);

	put(pen, style, text);
}

void pen_field(struct pen *pen, enum style style, int width, const char *raw)
{
	AUTO_FREE char *text = printable(pen, raw);
	int room = abs(width), end = pen->column + room;

	/* At the screen's edge, half a number would be a wrong one. */
	if (end <= COLS || width < 0) {
		if (text_width(text) > room) {
			text[text_fit(text, room - 1)] = '\0';
			text_append(&text, "~");
		}
		if (width > 0)
			pen->column = end - text_width(text);
		put(pen, style, text);
	}
	pen->column = end + 1;
}

void pen_level(struct pen *pen, enum style style, double share)
{
	static const char *const blocks[LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	static const char *const letters[LEVELS] = {".", ":", "-", "=", "+", "*", "#", "@"};

	if (isnan(share)) {
		put(pen, STYLE_PLAIN, "?");
	} else if (share <= 0) {
		put(pen, STYLE_FAINT, "_");
	} else {
		long level = lround(MIN(share, 1) * LEVELS) - 1;

		put(pen, style, (pen->unicode ? blocks : letters)[MAX(level, 0)]);
	}
}
