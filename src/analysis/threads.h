/* The live threads and their processes, and the usage of those that have exited. */
#pragma once

#include "analysis/id_table.h"
#include "analysis/pool.h"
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

struct threads {
	struct id_table by_tid, processes;
	struct pool pool; /* of both */
	struct usage_tables exited;
	size_t cluster_count;
	bool only_command; /* other threads get no row */
};

void threads_init(struct threads *threads, size_t cluster_count, bool only_command);
void threads_deinit(struct threads *threads);

static inline struct thread *threads_find(const struct threads *threads, uint32_t tid)
{
	return id_table_slot(&threads->by_tid, tid)->item;
}

/* `tid` is neither 0 nor in the table. */
struct thread *threads_add(struct threads *threads, uint32_t tid);

/* Frees the thread, and keeps its usage. */
void threads_retire(struct threads *threads, struct thread *thread);

/* Gives the thread another id. Any thread that had that id gets this one's. */
void threads_exchange(struct threads *threads, struct thread *thread, uint32_t tid);

void threads_set_process(struct threads *threads, struct thread *thread, uint32_t pid);
void threads_set_name(struct thread *thread, const char *name);

/* Moves all usage so far into `out`, which is empty. */
void threads_take_usage(struct threads *threads, struct usage_tables *out);
