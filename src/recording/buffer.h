/* Bytes that are being written: what a cursor reads. A zeroed buffer is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct buffer {
	uint8_t *bytes;
	size_t size, capacity;
};

/* Makes room for `more` bytes, and returns where they go. The size stays as it is. */
uint8_t *buffer_reserve(struct buffer *buffer, size_t more);
void buffer_deinit(struct buffer *buffer);

static inline void buffer_byte(struct buffer *buffer, unsigned int byte)
{
	if (buffer->size == buffer->capacity)
		buffer_reserve(buffer, 1);
	buffer->bytes[buffer->size++] = (uint8_t)byte;
}

static inline void buffer_varint(struct buffer *buffer, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		buffer_byte(buffer, (number & 0x7f) | 0x80);
	buffer_byte(buffer, (unsigned int)number);
}

void buffer_u32(struct buffer *buffer, uint32_t number);
void buffer_append(struct buffer *buffer, const void *bytes, size_t size);

/* Puts the size of all that was written since `start` in front of it, as a varint. */
void buffer_prefix_size(struct buffer *buffer, size_t start);

#define AUTO_BUFFER __attribute__((cleanup(buffer_deinit)))
