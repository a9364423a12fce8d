#include "model/thread_state.h"

#include <stdlib.h>

#define VERSION(major, minor, patch) ((major)*1000000UL + (minor)*1000UL + (patch))

enum state_encoding state_encoding_of(const char *release)
{
	unsigned long version = 0;

	for (int part = 0; part < 3; part++) {
		char *end;

		version = version * 1000 + strtoul(release, &end, 10) % 1000;
		release = *end == '.' ? end + 1 : "";
	}
	if (version == 0 || version >= VERSION(4, 19, 9))
		return STATES_REPORTED;
	if (version < VERSION(4, 14, 0))
		return STATES_RAW;
	if (version < VERSION(4, 14, 64))
		return STATES_INDEXED;
	if (version >= VERSION(4, 14, 102) && version < VERSION(4, 15, 0))
		return STATES_REPORTED;
	return STATES_SHIFTED;
}

static enum leaving_state decode_reported(uint64_t state)
{
	if (!(state & 0xff)) /* nothing, or only the mark of preemption */
		return LEAVES_RUNNABLE;
	if (state & 0x30)
		return LEAVES_DEAD;
	return state & 0x2 ? LEAVES_BLOCKED : LEAVES_SLEEPING;
}

enum leaving_state state_decode(enum state_encoding encoding, uint64_t state)
{
	switch (encoding) {
	case STATES_RAW:
		/* Preemption is one high bit, which moved from 0x400 upwards as states were added.
		 */
		if (state == 0 || (state >= 0x400 && !(state & 0x3ff)))
			return LEAVES_RUNNABLE;
		if (state & 0x70)
			return LEAVES_DEAD;
		return (state & 0x402) == 0x2 ? LEAVES_BLOCKED : LEAVES_SLEEPING;
	case STATES_INDEXED:
		return decode_reported(state >= 1 && state <= 8 ? 1U << (state - 1) : 0);
	case STATES_SHIFTED:
		return state == 0x100 ? LEAVES_RUNNABLE : decode_reported(state >> 1);
	case STATES_REPORTED:
		break;
	}
	return decode_reported(state);
}
