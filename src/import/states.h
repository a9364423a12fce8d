/* sched_switch's prev_state in a text trace, which seldom says what kernel wrote it. */
#pragma once

#include "model/thread_state.h"

/* Reads a number, or letters such as "D|K" and "R+", which become the bits that they stand for. */
bool state_scan(const char **at, uint32_t *state, bool *in_letters);

/* What the states seen so far tell of the kernel. It starts zeroed. */
struct state_evidence {
	bool numbers;		   /* some state was not in letters */
	bool high_bits;		   /* a number that only the task's own bits make */
	bool positions;		   /* a state that makes sense only as a letter's position */
	bool idle_clear, idle_set; /* the idle task left as 0, or as 1 */
};

void state_observe(struct state_evidence *evidence, uint32_t tid, uint32_t state, bool in_letters);

/* `release` is empty if it is not known. */
enum state_encoding state_encoding_from(const struct state_evidence *evidence, const char *release);

/* In some encoding, a thread that leaves so has ended. */
static inline bool state_may_be_dead(uint32_t state)
{
	return (state & 0x70) || state == 5 || state == 6;
}

/* The state could be a preemption or a sleep: only what the thread does next can tell. */
bool state_is_in_doubt(enum state_encoding encoding, uint32_t state);
