/* Steps a capture of the whole system at a steady pace, for top and monitor. */
#pragma once

#include <argp.h>

#include "capture/capture.h"

#define SHORTEST_INTERVAL_NS (10 * NS_PER_MS)

struct schedule {
	uint64_t interval_ns;	     /* set the default before parsing */
	uint64_t count, duration_ns; /* when to stop; 0 for never */

	bool held; /* while set, the current interval goes on */
	uint64_t steps, step_began, end_at;
};

enum tick {
	TICK_STEP,	  /* the sink has seen the end of an interval */
	TICK_INPUT,	  /* the descriptor is readable, or the terminal has changed size */
	TICK_DONE,	  /* the count or the duration was reached, and the window is closed */
	TICK_INTERRUPTED, /* a signal asked us to stop, and the window is closed */
};

/* An argp child for --interval, --count and --duration. Its input is a struct schedule. */
extern const struct argp schedule_argp;

/* Makes the plan count on every CPU, and opens the window. `*out` may be set despite an error. */
struct error *schedule_start(struct schedule *schedule, struct capture_plan *plan,
			     struct sink *sink, struct capture **out);

/* `input_fd` may be -1. */
struct error *schedule_wait(struct schedule *schedule, struct capture *capture, int input_fd,
			    enum tick *tick);
