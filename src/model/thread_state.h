/* Reads sched_switch's prev_state, whose encoding has changed three times. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/event.h"

enum state_encoding {
	STATES_REPORTED, /* 4.14.102, 4.19.9, 4.20 and later: one bit for each letter of ps */
	STATES_RAW,	 /* up to 4.13: the task's own bits */
	STATES_INDEXED,	 /* 4.14.0 to 4.14.63: the letter's position */
	STATES_SHIFTED,	 /* 4.14.64 to 4.14.101, 4.15 to 4.19.8: as reported, one bit too high */
};

/* The encoding that a kernel release such as "4.14.87-vendor" should have. */
enum state_encoding state_encoding_of(const char *release);

/*
 * The idle task always leaves runnable, so its state tells whether a kernel shifts, whatever a
 * vendor has backported. Returns the encoding to use from then on.
 */
static inline enum state_encoding state_encoding_seen(enum state_encoding assumed,
						      uint64_t idle_task_state)
{
	if (idle_task_state == 1)
		return STATES_SHIFTED;
	return idle_task_state == 0 && assumed == STATES_SHIFTED ? STATES_REPORTED : assumed;
}

enum leaving_state state_decode(enum state_encoding encoding, uint64_t state);

/* Shifted kernels write the same value for a preempted thread and for a kernel thread gone idle. */
static inline bool state_is_ambiguous(enum state_encoding encoding, uint64_t state)
{
	return encoding == STATES_SHIFTED && state == 0x100;
}
