#include "perf/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "base/memory.h"

struct error *ring_map(int fd, size_t size, struct ring *out)
{
	size_t page = (size_t)getpagesize();
	/* Writable, or the kernel would overwrite unread records without telling. */
	void *mapping = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (mapping == MAP_FAILED)
		return error_errno(errno, "cannot map a ring of %zu kB", size / 1024);
	*out = (struct ring){.control = mapping, .data = (char *)mapping + page, .size = size};
	return NULL;
}

void ring_unmap(struct ring *ring)
{
	if (ring->control)
		munmap(ring->control, (size_t)getpagesize() + ring->size);
	free(ring->joined);
	*ring = (struct ring){0};
}

static uint32_t load_head(const struct ring *ring)
{
	return (uint32_t)__atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

void ring_begin(struct ring *ring)
{
	ring->began = ring->tail;
	ring->head = load_head(ring);
}

const struct perf_event_header *ring_next(struct ring *ring)
{
	while (ring->tail != ring->head) {
		size_t offset = ring->tail & (ring->size - 1), before_end = ring->size - offset;
		const struct perf_event_header *header = (const void *)(ring->data + offset);

		ring->tail += header->size;
		if (header->size > RING_RECORD_MAX)
			continue;
		if (header->size <= before_end)
			return header;
		if (!ring->joined)
			ring->joined = xcalloc(1, RING_RECORD_MAX);
		memcpy(mempcpy(ring->joined, header, before_end), ring->data,
		       header->size - before_end);
		return ring->joined;
	}
	return NULL;
}

bool ring_end(struct ring *ring, size_t record_size)
{
	uint64_t tail = ring->control->data_tail + (uint32_t)(ring->tail - ring->began);

	/* The ring can also fill while it is being read, so look again after making room. */
	__atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_SEQ_CST);
	return (uint32_t)(load_head(ring) - ring->began) + record_size >= ring->size;
}
