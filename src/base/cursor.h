/*
 * Reads bytes that nobody vouches for. Reading past the end gives zeros and marks the cursor as
 * failed, so a parser may read a whole structure and check once.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cursor {
	const uint8_t *at, *end;
	bool failed;
};

static inline struct cursor cursor_over(const void *bytes, size_t size)
{
	return (struct cursor){.at = bytes, .end = (const uint8_t *)bytes + size};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return (size_t)(cursor->end - cursor->at);
}

static inline uint8_t cursor_byte(struct cursor *cursor)
{
	if (__builtin_expect(cursor->at < cursor->end, 1))
		return *cursor->at++;
	cursor->failed = true;
	return 0;
}

uint64_t cursor_long_varint(struct cursor *cursor);

/* Seven bits a byte, lowest first; the top bit says that more follow. */
static inline uint64_t cursor_varint(struct cursor *cursor)
{
	if (__builtin_expect(cursor->at < cursor->end && *cursor->at < 0x80, 1))
		return *cursor->at++;
	return cursor_long_varint(cursor);
}

/* Little-endian. */
uint32_t cursor_u32(struct cursor *cursor);

/* Steps over `size` bytes and returns a cursor on them. If they are not there, both fail. */
struct cursor cursor_take(struct cursor *cursor, uint64_t size);

/* The same, where a varint gives the size. */
struct cursor cursor_take_sized(struct cursor *cursor);

/* Numbers near zero, of either sign, as small unsigned ones: 0, -1, 1, -2 become 0, 1, 2, 3. */
static inline uint64_t zigzag(uint64_t number)
{
	return number << 1 ^ -(number >> 63);
}

static inline uint64_t unzigzag(uint64_t folded)
{
	return folded >> 1 ^ -(folded & 1);
}
