#include "status_line.h"

#include <sys/ioctl.h>

#include "base/memory.h"
#include "base/text.h"

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define TO_COLUMN "\033[%dG"
#define ERASE_TO_END "\033[K"

/* Zero if nothing may be drawn. */
static int columns(void)
{
	struct winsize size = {0};

	if (tcgetpgrp(STDERR_FILENO) != getpgrp() || text_equal(getenv("TERM") ?: "", "dumb"))
		return 0;
	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	return size.ws_col ?: 80;
}

static void draw(struct status_line *line, const char *text)
{
	int room = columns() - 1, width = MIN((int)strlen(text), room);

	if (room <= 0)
		return;
	int field = MIN(MAX(width, line->width), room);

	if (line->shares_terminal)
		fprintf(stderr, SAVE_CURSOR TO_COLUMN "%*.*s" RESTORE_CURSOR, room - field + 1,
			field, width, text);
	else
		fprintf(stderr, "\r%.*s" ERASE_TO_END, width, text);
	line->width = width;
}

void status_line_show(struct status_line *line, const char *format, ...)
{
	AUTO_FREE char *text = NULL;

	FORMAT_ARGUMENTS(text, format);
	draw(line, text);
}

void status_line_clear(struct status_line *line)
{
	if (line->width)
		draw(line, "");
}
