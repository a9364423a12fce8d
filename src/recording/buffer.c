#include "recording/buffer.h"

#include <string.h>

#include "base/memory.h"

uint8_t *buffer_reserve(struct buffer *buffer, size_t more)
{
	if (!buffer->bytes || more > buffer->capacity - buffer->size) {
		buffer->capacity = MAX(buffer->size + more, MAX(256, 2 * buffer->capacity));
		buffer->bytes = xreallocarray(buffer->bytes, buffer->capacity, 1);
	}
	return buffer->bytes + buffer->size;
}

void buffer_deinit(struct buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct buffer){0};
}

void buffer_u32(struct buffer *buffer, uint32_t number)
{
	for (unsigned int shift = 0; shift < 32; shift += 8)
		buffer_byte(buffer, number >> shift & 0xff);
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
	if (size)
		memcpy(buffer_reserve(buffer, size), bytes, size);
	buffer->size += size;
}

void buffer_prefix_size(struct buffer *buffer, size_t start)
{
	size_t size = buffer->size - start;
	uint8_t prefix[10];

	buffer_varint(buffer, size);
	size_t prefix_size = buffer->size - start - size;
	uint8_t *content = buffer->bytes + start;

	memcpy(prefix, content + size, prefix_size);
	memmove(content + prefix_size, content, size);
	memcpy(content, prefix, prefix_size);
}
