/* The code that every program shares: finding its CPU's ring, and storing a record there. */
#pragma once

#include "capture/bpf/assembler.h"
#include "capture/bpf/rings.h"

/* These registers hold the same throughout. The writer also has R8 and R9 for itself. */
#define ARGUMENTS R6
#define CONTROL R7

/* The stack. A record is made of KIND, FIELDS and, if its kind has one, NAME. */
#define STACK(index) ((struct place){FRAME, -8 * (index), 8})
#define FIELDS STACK(1)
#define NAME(half) STACK(3 - (half))
#define KIND STACK(4)
#define SPARE STACK(5)

struct writer {
	struct code code;
	const struct bpf_rings *rings;
	bool interrupts_off; /* always so at this tracepoint, so nothing can come between */
	struct label full, done;
};

void writer_begin(struct writer *writer);

/* Destroys R4. */
void writer_set_kind(struct writer *writer, enum record_kind kind);

/* If the ring is full, the rest of the program is skipped. */
void writer_store(struct writer *writer, int slots);

/* A run of the program that found the ring full counts as so many lost hits. */
void writer_end(struct writer *writer, int hits);
