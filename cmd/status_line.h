/* One line of progress on stderr, which is rewritten in place. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* A zeroed one is ready for use. */
struct status_line {
	bool shares_terminal; /* with a command: keep to the right margin, out of its way */
	int width;	      /* of what is shown */
};

/* Does nothing unless stderr is a terminal and this process is in its foreground. ASCII only. */
void status_line_show(struct status_line *line, const char *format, ...) PRINTF_LIKE(2, 3);
void status_line_clear(struct status_line *line);
