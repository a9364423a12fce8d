#include "analysis/threads.h"

#include <uthash.h>

#include "base/memory.h"
#include "base/text.h"

#define FIRST_TABLE_SIZE 1024

struct process {
	uint32_t live_threads;
	UT_hash_handle hh;
	struct usage usage; /* of its threads that have exited */
};

static void resize(struct threads *threads, uint32_t size)
{
	AUTO_FREE struct thread_slot *old = threads->slots;
	uint32_t old_size = old ? threads->mask + 1 : 0;

	threads->slots = xcalloc(size, sizeof(*old));
	threads->mask = size - 1;
	for (uint32_t i = 0; i < old_size; i++)
		if (old[i].tid)
			*threads_slot(threads, old[i].tid) = old[i];
}

void threads_init(struct threads *threads, size_t cluster_count, bool only_command)
{
	*threads = (struct threads){.cluster_count = cluster_count, .only_command = only_command};
	resize(threads, FIRST_TABLE_SIZE);
}

static void insert(struct threads *threads, struct thread *thread, uint32_t tid)
{
	if (++threads->count > threads->mask / 2)
		resize(threads, 2 * (threads->mask + 1));
	thread->usage.tid = tid;
	*threads_slot(threads, tid) = (struct thread_slot){tid, thread};
}

/* Later entries of the same run move up, so that no lookup stops early at the hole. */
static void remove_slot(struct threads *threads, const struct thread *thread)
{
	uint32_t hole = (uint32_t)(threads_slot(threads, thread->usage.tid) - threads->slots);

	for (uint32_t at = hole; threads->slots[at = (at + 1) & threads->mask].tid;) {
		uint32_t displaced =
			(at - threads_home(threads, threads->slots[at].tid)) & threads->mask;

		if (displaced >= ((at - hole) & threads->mask)) {
			threads->slots[hole] = threads->slots[at];
			hole = at;
		}
	}
	threads->slots[hole] = (struct thread_slot){0};
	threads->count--;
}

struct thread *threads_add(struct threads *threads, uint32_t tid)
{
	struct thread *thread =
		xcalloc(1, offsetof(struct thread, usage) + usage_size(threads->cluster_count));

	insert(threads, thread, tid);
	return thread;
}

void threads_exchange(struct threads *threads, struct thread *thread, uint32_t tid)
{
	struct thread *other = threads_find(threads, tid);

	remove_slot(threads, thread);
	if (other) {
		remove_slot(threads, other);
		insert(threads, other, thread->usage.tid);
	}
	insert(threads, thread, tid);
}

static void take_row(const struct threads *threads, struct usage_table *table, struct usage *row)
{
	usage_table_take(threads->only_command && !row->in_command ? NULL : table, row,
			 threads->cluster_count);
}

static void take_thread_row(const struct threads *threads, struct usage_table *table,
			    struct thread *thread)
{
	if (thread->process && (thread->usage.in_command || !threads->only_command))
		usage_add(&thread->process->usage, &thread->usage, threads->cluster_count);
	take_row(threads, table, &thread->usage);
}

static void keep_bounded(struct usage_table *table)
{
	if (table->count >= 2 * MAX_EXITED_ROWS)
		usage_table_rank(table, MAX_EXITED_ROWS);
}

static void leave_process(struct threads *threads, struct thread *thread)
{
	struct process *process = TAKE(thread->process);

	if (!process || --process->live_threads || !threads->processes)
		return;
	take_row(threads, &threads->exited.processes, &process->usage);
	keep_bounded(&threads->exited.processes);
	HASH_DEL(threads->processes, process);
	free(process);
}

void threads_retire(struct threads *threads, struct thread *thread)
{
	take_thread_row(threads, &threads->exited.threads, thread);
	keep_bounded(&threads->exited.threads);
	leave_process(threads, thread);
	remove_slot(threads, thread);
	free(thread);
}

/* A process goes by its leader's name, or by any thread's until the leader is seen. */
static void name_process(const struct thread *thread)
{
	if (thread->process &&
	    (thread->usage.tid == thread->usage.pid || !thread->process->usage.name[0]))
		TEXT_COPY(thread->process->usage.name, thread->usage.name);
}

void threads_set_name(struct thread *thread, const char *name)
{
	TEXT_COPY(thread->usage.name, name);
	name_process(thread);
}

void threads_set_process(struct threads *threads, struct thread *thread, uint32_t pid)
{
	struct process *process;

	if (!pid || thread->usage.pid == pid)
		return;
	leave_process(threads, thread);
	HASH_FIND(hh, threads->processes, &pid, sizeof(pid), process);
	if (!process) {
		process = xcalloc(1, offsetof(struct process, usage) +
					     usage_size(threads->cluster_count));
		process->usage.pid = pid;
		HASH_ADD(hh, threads->processes, usage.pid, sizeof(pid), process);
	}
	process->live_threads++;
	thread->process = process;
	thread->usage.pid = pid;
	name_process(thread);
}

struct thread **threads_list(const struct threads *threads)
{
	struct thread **list = xcalloc(threads->count, sizeof(*list)), **end = list;

	for (uint32_t i = 0; i <= threads->mask; i++)
		if (threads->slots[i].tid)
			*end++ = threads->slots[i].thread;
	return list;
}

void threads_take_usage(struct threads *threads, struct usage_tables *out)
{
	AUTO_FREE struct thread **list = threads_list(threads);

	*out = threads->exited;
	threads->exited = (struct usage_tables){0};
	for (uint32_t i = 0; i < threads->count; i++)
		take_thread_row(threads, &out->threads, list[i]);
	for (struct process *process = threads->processes; process; process = process->hh.next)
		take_row(threads, &out->processes, &process->usage);
	usage_table_rank(&out->threads, SIZE_MAX);
	usage_table_rank(&out->processes, SIZE_MAX);
}

void threads_deinit(struct threads *threads)
{
	for (uint32_t i = 0; threads->slots && i <= threads->mask; i++) {
		if (threads->slots[i].tid)
			leave_process(threads, threads->slots[i].thread);
		free(threads->slots[i].thread);
	}
	free(threads->slots);
	usage_tables_deinit(&threads->exited);
}
