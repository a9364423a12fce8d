#include "recording/delays.h"

#include <endian.h>
#include <string.h>

#include "base/memory.h"

#define CODE_LONG 124	/* 2^32 ns or more: a varint among the tables */
#define CODE_COMMON 128 /* + the position in the column's table */
#define MAX_COMMON 128

/* Only delays below this are tallied, and only those seen this often earn a place in the table. */
#define TALLIED_BELOW 16384
#define WORTH_A_CODE 8

/* A code below CODE_LONG holds a delay's three leading bits and the number of bits after them. */
static unsigned int bits_after(unsigned int code)
{
	return code < 8 ? 0 : code / 4 - 1;
}

static uint32_t lowest_with(unsigned int code)
{
	return (code - 4 * bits_after(code)) << bits_after(code);
}

static unsigned int code_of(uint32_t delay)
{
	unsigned int bits = 29 - (unsigned int)__builtin_clz(delay | 4);

	return 4 * bits + (delay >> bits);
}

static int by_tally(const void *a, const void *b, void *tallies)
{
	const uint16_t *tally = tallies;
	uint16_t first = *(const uint16_t *)a, second = *(const uint16_t *)b;

	return COMPARE(tally[second], tally[first]) ?: COMPARE(first, second);
}

static int by_delay(const void *a, const void *b)
{
	return COMPARE(*(const uint16_t *)a, *(const uint16_t *)b);
}

/* Writes the table of common delays, and notes each one's code. */
static void write_table(struct buffer *tables, const uint64_t *delays, size_t count,
			uint8_t *common_codes)
{
	uint16_t tally[TALLIED_BELOW] = {0}, common[UINT16_MAX / WORTH_A_CODE];
	size_t common_count = 0;

	for (size_t i = 0; i < count; i++)
		if (delays[i] < TALLIED_BELOW && ++tally[delays[i]] == WORTH_A_CODE)
			common[common_count++] = (uint16_t)delays[i];
	qsort_r(common, common_count, sizeof(*common), by_tally, tally);
	common_count = MIN(common_count, MAX_COMMON);
	qsort(common, common_count, sizeof(*common), by_delay);

	buffer_varint(tables, common_count);
	for (size_t i = 0; i < common_count; i++) {
		buffer_varint(tables, (uint64_t)(common[i] - (i ? common[i - 1] : 0)));
		common_codes[common[i]] = (uint8_t)(CODE_COMMON + i);
	}
}

static void write_bits(struct delay_writer *writer, uint64_t bits, unsigned int count)
{
	writer->pending_bits |= bits << writer->pending_count;
	writer->pending_count += count;
	if (writer->pending_count < 32)
		return;
	buffer_u32(writer->bits, (uint32_t)writer->pending_bits);
	writer->pending_bits >>= 32;
	writer->pending_count -= 32;
}

void delays_write(struct delay_writer *writer, const uint64_t *delays, size_t count,
		  struct buffer *codes)
{
	if (!count)
		return;
	uint8_t common_codes[TALLIED_BELOW] = {0};

	write_table(writer->tables, delays, count, common_codes);
	for (size_t i = 0; i < count; i++) {
		uint64_t delay = delays[i];

		if (delay < TALLIED_BELOW && common_codes[delay]) {
			buffer_byte(codes, common_codes[delay]);
		} else if (delay > UINT32_MAX) {
			buffer_byte(codes, CODE_LONG);
			buffer_varint(writer->tables, delay);
		} else {
			unsigned int code = code_of((uint32_t)delay);

			buffer_byte(codes, code);
			write_bits(writer, delay - lowest_with(code), bits_after(code));
		}
	}
}

void delays_finish(struct delay_writer *writer)
{
	for (unsigned int done = 0; done < writer->pending_count; done += 8)
		buffer_byte(writer->bits, writer->pending_bits >> done & 0xff);
}

#define NOT_PLAIN UINT32_MAX

struct meaning {
	uint32_t lowest;
	uint32_t bits; /* NOT_PLAIN for CODE_LONG and for codes that mean nothing */
};

static bool read_table(struct cursor *tables, struct meaning *meanings)
{
	uint64_t common_count = cursor_varint(tables);
	uint32_t delay = 0;

	for (unsigned int code = 0; code < CODE_LONG; code++)
		meanings[code] = (struct meaning){lowest_with(code), bits_after(code)};
	for (unsigned int code = CODE_LONG; code <= UINT8_MAX; code++)
		meanings[code] = (struct meaning){.bits = NOT_PLAIN};
	for (size_t i = 0; i < MIN(common_count, MAX_COMMON); i++) {
		delay += (uint32_t)cursor_varint(tables);
		meanings[CODE_COMMON + i] = (struct meaning){.lowest = delay};
	}
	return common_count <= MAX_COMMON;
}

bool delays_read(struct delay_reader *reader, struct cursor codes, uint64_t *delays)
{
	const uint8_t *bits = reader->bits.at;
	size_t position = reader->bit_position, limit = 8 * cursor_left(&reader->bits);
	struct meaning meanings[UINT8_MAX + 1];

	if (cursor_left(&codes) && !read_table(&reader->tables, meanings))
		return false;
	for (const uint8_t *code = codes.at; code < codes.end; code++) {
		struct meaning meaning = meanings[*code];
		uint64_t word;

		if (meaning.bits == NOT_PLAIN) {
			if (*code != CODE_LONG)
				return false;
			*delays++ = cursor_varint(&reader->tables);
			continue;
		}
		memcpy(&word, bits + position / 8, sizeof(word));
		*delays++ = meaning.lowest +
			    (le64toh(word) >> position % 8 & ((1U << meaning.bits) - 1));
		position += meaning.bits;
		if (position > limit)
			return false;
	}
	reader->bit_position = position;
	return !reader->tables.failed;
}
