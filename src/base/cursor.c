#include "base/cursor.h"

uint64_t cursor_long_varint(struct cursor *cursor)
{
	uint64_t number = 0;

	for (unsigned int shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
		uint8_t byte = *cursor->at++;

		if (shift == 63 && byte > 1)
			break;
		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
	cursor->failed = true;
	return 0;
}

uint32_t cursor_u32(struct cursor *cursor)
{
	uint32_t number = 0;

	for (unsigned int shift = 0; shift < 32; shift += 8)
		number |= (uint32_t)cursor_byte(cursor) << shift;
	return cursor->failed ? 0 : number;
}

struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
	cursor->failed |= size > cursor_left(cursor);
	struct cursor part = cursor_over(cursor->at, cursor->failed ? 0 : (size_t)size);

	part.failed = cursor->failed;
	cursor->at = cursor->failed ? cursor->end : part.end;
	return part;
}

struct cursor cursor_take_sized(struct cursor *cursor)
{
	return cursor_take(cursor, cursor_varint(cursor));
}
