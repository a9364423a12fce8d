/* One run of stat: a window, with its delay, intervals and time limit. */
#pragma once

#include "stat_control.h"
#include "stat_options.h"

/* The window has closed when this returns, and the command, if any, has ended. */
struct error *stat_run(const struct stat_options *options, struct capture *capture,
		       struct control *control);
