/* The numbers of the recording format. docs/file-format.md specifies it. */
#pragma once

#include <stdint.h>

#include "model/event.h"

/* A file starts with the magic and one byte of version. */
#define RECORDING_MAGIC "\211DWELL\r\n"
#define RECORDING_MAGIC_SIZE 8
#define RECORDING_VERSION 1

/* A chunk starts with the marker, its frame's size, and that size with every bit flipped. */
#define CHUNK_MARKER "\215CHK"
#define CHUNK_MARKER_SIZE 4
#define CHUNK_HEADER_SIZE 12

#define MAX_CHUNK_BYTES (8U << 20) /* compressed or not */
#define MAX_CHUNK_EVENTS 65535U
#define TIME_LIMIT (UINT64_C(1) << 62)

enum chunk_type {
	CHUNK_INFO,
	CHUNK_EVENTS,
	CHUNK_END,
};

/* An operation's low six bits: what happened. */
enum {
	OP_SWITCH = 0,	/* + 4 * leaving state + where the entering thread comes from */
	OP_WAKEUP = 16, /* + where the thread comes from */
	OP_IDLE_EXIT = 20,
	OP_IDLE_ENTER = 21, /* + the state */
	OP_MIGRATE = 32,    /* + where the thread comes from */
	OP_FREQUENCY = 36,
	OP_COUNT = 37,
	OP_GENERAL = 38, /* any event, spelled out */
	OP_MASK = 63,
};

/* Its top two bits: on which CPU. */
enum {
	CPU_SAME = 0x00,
	CPU_EARLIER = 0x40, /* the last one that was different */
	CPU_LISTED = 0x80,
};

/* Where a thread id comes from. The first three are each CPU's guesses. */
enum thread_source {
	THREAD_IDLE,
	THREAD_ARRIVED, /* the last to be woken on the CPU, or moved to it */
	THREAD_LEFT,	/* the last to leave it, other than the idle task */
	THREAD_LISTED,
};

/* What a chunk has told of a CPU so far. Each chunk starts from zeros. */
struct cpu_context {
	uint32_t guesses[THREAD_LISTED];
	uint32_t running;
};

static inline void context_switch(struct cpu_context *context, uint32_t next_tid)
{
	if (context->running)
		context->guesses[THREAD_LEFT] = context->running;
	context->running = next_tid;
}

/*
 * The time from one event to the next depends mostly on what the two are, and on whether they
 * share a CPU. Each combination has a column of its own, and so a Huffman table of its own.
 */
#define OP_CLASSES 4U
#define DELAY_COLUMNS (OP_CLASSES * (OP_CLASSES + 1))

static inline unsigned int op_class(unsigned int op)
{
	unsigned int action = op & OP_MASK;

	return (unsigned int)((action >= OP_WAKEUP) + (action >= OP_IDLE_EXIT) +
			      (action >= OP_IDLE_ENTER));
}

static inline unsigned int delay_column(unsigned int op, unsigned int class,
					unsigned int previous_class)
{
	return OP_CLASSES * (op > OP_MASK ? OP_CLASSES : previous_class) + class;
}

/* Totals of the machine are stored as even numbers and those of a CPU as odd, so both can grow. */
static inline uint32_t total_kind_stored(uint32_t kind)
{
	return kind < TOTAL_FREQUENCY_NS ? 2 * kind : 2 * (kind - TOTAL_FREQUENCY_NS) + 1;
}

/* TOTAL_KIND_COUNT or more if only a later version knows it. */
static inline uint32_t total_kind_loaded(uint32_t stored)
{
	if (stored % 2)
		return TOTAL_FREQUENCY_NS + stored / 2;
	return stored / 2 < TOTAL_FREQUENCY_NS ? stored / 2 : TOTAL_KIND_COUNT;
}

enum column {
	COLUMN_OPS,
	COLUMN_CPUS,
	COLUMN_NUMBERS,
	COLUMN_COUNTS,
	COLUMN_GENERAL,
	COLUMN_DELAY_TABLES,
	COLUMN_DELAY_BITS,
	COLUMN_DELAY_CODES, /* the first of DELAY_COLUMNS */
	COLUMN_COUNT = COLUMN_DELAY_CODES + DELAY_COLUMNS
};
