/*
 * The nanoseconds from one event to the next, which are most of a recording. Each becomes a byte
 * that Huffman coding can shorten, and bits that nothing could. The byte either gives the size and
 * leading bits, or names one of the commonest delays outright. Those are worth a table because
 * clocks tick in steps of 10 to 50 ns, and a busy kernel takes the same paths again and again.
 */
#pragma once

#include "base/cursor.h"
#include "recording/buffer.h"

/* The columns of one chunk share their tables and bits, and are written and read in order. */
struct delay_writer {
	struct buffer *tables, *bits;
	uint64_t pending_bits;
	unsigned int pending_count;
};

/* `count` is at most MAX_CHUNK_EVENTS. */
void delays_write(struct delay_writer *writer, const uint64_t *delays, size_t count,
		  struct buffer *codes);
void delays_finish(struct delay_writer *writer);

/* Bits are loaded by the word, so this many bytes after them must be readable too. */
#define DELAY_BITS_SLACK 8

struct delay_reader {
	struct cursor tables, bits;
	size_t bit_position;
};

/* Fills in one delay for each code. Returns false if the columns do not agree. */
bool delays_read(struct delay_reader *reader, struct cursor codes, uint64_t *delays);
