/* Perfetto's packets. A trace is any number of them, end to end, in any order of time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "perfetto.pb-c.h"

/* Set `file` and zero the rest. */
struct packets {
	FILE *file;
	uint64_t track_count;
	uint8_t *buffer;
	size_t capacity;
};

void packets_write(struct packets *packets, Pf__Packet *packet);
void packets_deinit(struct packets *packets);

/* These return a new track's id, which is never 0. A parent of 0 is none. */
uint64_t packets_add_group(struct packets *packets, const char *name);
uint64_t packets_add_counter(struct packets *packets, uint64_t parent, const char *name);

void packets_sample(struct packets *packets, uint64_t track, uint64_t time, double value);

/* Text in a packet is never changed, but protobuf-c's structures do not say so. */
static inline char *packet_text(const char *text)
{
	return (char *)text;
}
