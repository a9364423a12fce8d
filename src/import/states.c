#include "import/states.h"

#include <ctype.h>
#include <stdlib.h>

#include "import/scan.h"

#define STATE_IDLE 0x80
#define RAW_PARKED_OR_PREEMPTED 0x200 /* preempted up to Linux 3.8 */

static bool scan_letters(const char **position, uint32_t *state)
{
	static const char reported[] = "SDTtXZPI";
	const char *at = *position;
	bool no_load = false;

	*state = 0;
	for (; isalpha((unsigned char)*at) || *at == '|' || *at == '+'; at++) {
		const char *letter = strchr(reported, *at == 'x' ? 'Z' : *at);

		no_load |= *at == 'N';
		if (letter)
			*state |= 1U << (letter - reported);
		else if (at == *position && *at != 'R') /* old plugins print I as W */
			*state = STATE_IDLE;
	}
	if (no_load)
		*state = STATE_IDLE;
	if (at == *position)
		return false;
	*position = at;
	return true;
}

bool state_scan(const char **at, uint32_t *state, bool *in_letters)
{
	char *end;

	*in_letters = !is_digit(**at);
	if (*in_letters)
		return scan_letters(at, state);
	if ((*at)[1] != 'x')
		return scan_u32(at, state);
	*state = (uint32_t)strtoul(*at, &end, 16);
	*at = end;
	return true;
}

void state_observe(struct state_evidence *evidence, uint32_t tid, uint32_t state, bool in_letters)
{
	evidence->numbers |= !in_letters;
	evidence->high_bits |= !in_letters && (state > 0x100 || state == 0x82);
	evidence->positions |= state == 3 || state == 5 || state == 7;
	evidence->idle_clear |= tid == 0 && state == 0;
	evidence->idle_set |= tid == 0 && state == 1;
}

enum state_encoding state_encoding_from(const struct state_evidence *evidence, const char *release)
{
	enum state_encoding encoding = state_encoding_of(release);

	if (evidence->positions)
		encoding = STATES_INDEXED;
	else if (evidence->high_bits && encoding != STATES_INDEXED)
		encoding = STATES_RAW;
	else if (encoding == STATES_RAW && !evidence->numbers)
		encoding = STATES_REPORTED;
	if (evidence->idle_clear || evidence->idle_set)
		encoding = state_encoding_seen(encoding, !evidence->idle_clear);
	return encoding;
}

bool state_is_in_doubt(enum state_encoding encoding, uint32_t state)
{
	/* The letter R stands for a shifted kernel's ambiguous state. */
	if (encoding == STATES_SHIFTED)
		return state == 0 || state_is_ambiguous(encoding, state);
	return encoding == STATES_RAW && state == RAW_PARKED_OR_PREEMPTED;
}
