/*
 * The rings that the programs write and the process reads: one for each CPU, of 16-byte slots.
 *
 * Only its own CPU writes to a ring, but an interrupt or a preemption can come in the middle of a
 * record. So a writer first claims slots by moving `head`, and then fills them, the first slot's
 * header last. A header carries the parity of its lap round the ring, by which the reader tells a
 * finished record from the one that was there before. A full ring drops new records.
 */
#pragma once

#include <stdint.h>

/* Each comment gives the fields. */
enum record_kind {
	RECORD_NOTHING,	   /* half of a name, or a record that has been read */
	RECORD_SWITCH,	   /* leaving thread, next thread, the task's own state bits */
	RECORD_PREEMPTION, /* leaving thread, next thread */
	RECORD_WAKEUP,	   /* thread, CPU */
	RECORD_MIGRATION,  /* thread, old CPU, new CPU */
	RECORD_IDLE,	   /* running thread, state */
	RECORD_EXEC,	   /* thread, its old id */
	RECORD_FREQUENCY,  /* CPU, kHz */
	RECORD_LIMITS,	   /* lowest kHz, highest kHz, CPU */
	RECORD_HOTPLUG,	   /* CPU, target, step */
	RECORD_SUSPEND,	   /* whether it begins */

	/* These are followed by two slots whose fields hold a name. */
	RECORD_NAME,	    /* thread */
	RECORD_NEW_PROCESS, /* child, parent, the child's CPU; the parent's name */
	RECORD_NEW_THREAD,  /* the same */
};

#define NAMED_RECORD_SLOTS 3

static inline int record_slots(enum record_kind kind)
{
	return kind >= RECORD_NAME ? NAMED_RECORD_SLOTS : 1;
}

struct slot {
	uint64_t header; /* from the lowest bit: lap, kind, time */
	uint64_t fields; /* up to three; the last may take all the bits that are left */
};

#define HEADER_LAP 1U
#define HEADER_KIND_SHIFT 1
#define HEADER_TIME_SHIFT 8

/* A thread id has at most 22 bits. */
#define FIELD_BITS 24
#define FIELD_MASK ((1 << FIELD_BITS) - 1)

#define NAMES_REMEMBERED 256

struct ring_control {
	/* Counts of slots. Both start one lap in, so that zeroed memory holds no record. */
	uint64_t head, tail;
	uint64_t dropped;	/* hits, ever */
	uint64_t dropped_since; /* the time of the first drop since the reader zeroed this */
	uint64_t unused[4];	/* keeps two CPUs' controls out of one cache line */
	/* Hashes of a thread's id and name, so that a name is sent only when it is news. */
	uint64_t names[NAMES_REMEMBERED];
};
