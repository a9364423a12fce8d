/* The live threads and their processes, and the usage of those that have exited. */
#pragma once

#include "analysis/usage.h"

enum thread_state {
	THREAD_UNKNOWN,
	THREAD_ASLEEP,
	THREAD_WAITING,
	THREAD_RUNNING
};

struct thread {
	uint64_t since;		/* its time is booked up to here */
	uint64_t waiting_since; /* or asleep since */
	uint32_t epoch;		/* its state is from this stretch without a gap */
	uint16_t cpu;
	uint8_t state;
	bool placed : 1; /* its CPU is known, though its state may not be */
	bool in_command : 1;
	struct process *process; /* NULL if not known */
	struct usage usage;
};

/* Looked up on every event, so it is a flat table with linear probing. */
struct threads {
	struct thread_slot {
		uint32_t tid; /* 0 if the slot is free */
		struct thread *thread;
	} * slots;
	uint32_t mask, count;
	struct process *processes;
	struct usage_tables exited;
	size_t cluster_count;
	bool only_command; /* other threads get no row */
};

void threads_init(struct threads *threads, size_t cluster_count, bool only_command);
void threads_deinit(struct threads *threads);

static inline uint32_t threads_home(const struct threads *threads, uint32_t tid)
{
	return (uint32_t)(tid * UINT64_C(0x9e3779b97f4a7c15) >> 32) & threads->mask;
}

/* The thread's slot, or the free one where it would go. */
static inline struct thread_slot *threads_slot(const struct threads *threads, uint32_t tid)
{
	uint32_t at = threads_home(threads, tid);

	while (threads->slots[at].tid && threads->slots[at].tid != tid)
		at = (at + 1) & threads->mask;
	return &threads->slots[at];
}

static inline struct thread *threads_find(const struct threads *threads, uint32_t tid)
{
	return threads_slot(threads, tid)->thread;
}

/* `tid` is neither 0 nor in the table. */
struct thread *threads_add(struct threads *threads, uint32_t tid);

/* Frees the thread, and keeps its usage. */
void threads_retire(struct threads *threads, struct thread *thread);

/* Gives the thread another id. Any thread that had that id gets this one's. */
void threads_exchange(struct threads *threads, struct thread *thread, uint32_t tid);

void threads_set_process(struct threads *threads, struct thread *thread, uint32_t pid);
void threads_set_name(struct thread *thread, const char *name);

/* Every thread, in an array of threads->count that the caller frees. */
struct thread **threads_list(const struct threads *threads);

/* Moves all usage so far into `out`, which is empty. */
void threads_take_usage(struct threads *threads, struct usage_tables *out);
