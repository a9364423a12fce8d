/* One perf ring buffer. To drain it: ring_begin, ring_next until NULL, ring_end. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Longer records are skipped. */
#define RING_RECORD_MAX 8192

/* A zeroed ring is unmapped. */
struct ring {
	struct perf_event_mmap_page *control;
	const char *data;
	size_t size;
	/* Positions are kept modulo 2^32, where a 32-bit kernel's head wraps. */
	uint32_t began, tail, head;
	void *joined; /* for a record that straddles the end */
};

/* `size` is a power of two, and at least a page. The error has errnum set. */
struct error *ring_map(int fd, size_t size, struct ring *out);
void ring_unmap(struct ring *ring);

void ring_begin(struct ring *ring);

/* Valid until the next call. */
const struct perf_event_header *ring_next(struct ring *ring);

/* Whether a record of this size would have fitted after the one that ring_next last gave. */
static inline bool ring_had_room(const struct ring *ring, size_t record_size)
{
	return (uint32_t)(ring->tail - ring->began) + record_size < ring->size;
}

/*
 * Gives the space back. Returns true if the ring has had less than `record_size` bytes free, so
 * that records may have been dropped. The kernel reports that only later, if ever.
 */
bool ring_end(struct ring *ring, size_t record_size);
