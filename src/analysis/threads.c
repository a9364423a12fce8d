#include "analysis/threads.h"

#include "base/memory.h"
#include "base/text.h"

struct process {
	uint32_t live_threads;
	struct usage usage; /* of its threads that have exited */
};

void threads_init(struct threads *threads, size_t cluster_count, bool only_command)
{
	*threads = (struct threads){.cluster_count = cluster_count, .only_command = only_command};
	id_table_init(&threads->by_tid);
	id_table_init(&threads->processes);
	pool_init(&threads->pool,
		  MAX(offsetof(struct thread, usage), offsetof(struct process, usage)) +
			  usage_size(cluster_count));
}

static void insert(struct threads *threads, struct thread *thread, uint32_t tid)
{
	thread->usage.tid = tid;
	id_table_add(&threads->by_tid, tid, thread);
}

struct thread *threads_add(struct threads *threads, uint32_t tid)
{
	struct thread *thread = pool_take(&threads->pool);

	insert(threads, thread, tid);
	return thread;
}

void threads_exchange(struct threads *threads, struct thread *thread, uint32_t tid)
{
	struct thread *other = threads_find(threads, tid);

	id_table_remove(&threads->by_tid, thread->usage.tid);
	if (other) {
		id_table_remove(&threads->by_tid, other->usage.tid);
		insert(threads, other, thread->usage.tid);
	}
	insert(threads, thread, tid);
}

static void take_row(const struct threads *threads, struct usage_table *table, struct usage *row)
{
	usage_table_take(threads->only_command && !row->in_command ? NULL : table, row,
			 threads->cluster_count);
	row->in_command = false;
}

static void take_thread_row(const struct threads *threads, struct usage_table *table,
			    struct thread *thread)
{
	if (thread->process && (thread->usage.in_command || !threads->only_command))
		usage_add(&thread->process->usage, &thread->usage, threads->cluster_count);
	take_row(threads, table, &thread->usage);
	thread->usage.in_command = thread->in_command;
}

static void keep_bounded(struct usage_table *table)
{
	if (table->count >= 2 * MAX_EXITED_ROWS)
		usage_table_rank(table, MAX_EXITED_ROWS);
}

static void leave_process(struct threads *threads, struct thread *thread)
{
	struct process *process = TAKE(thread->process);

	if (!process || --process->live_threads)
		return;
	take_row(threads, &threads->exited.processes, &process->usage);
	keep_bounded(&threads->exited.processes);
	id_table_remove(&threads->processes, process->usage.pid);
	pool_give_back(&threads->pool, process);
}

void threads_retire(struct threads *threads, struct thread *thread)
{
	take_thread_row(threads, &threads->exited.threads, thread);
	keep_bounded(&threads->exited.threads);
	leave_process(threads, thread);
	id_table_remove(&threads->by_tid, thread->usage.tid);
	pool_give_back(&threads->pool, thread);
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
	if (!pid || thread->usage.pid == pid)
		return;
	leave_process(threads, thread);

	struct process *process = id_table_slot(&threads->processes, pid)->item;

	if (!process) {
		process = pool_take(&threads->pool);
		process->usage.pid = pid;
		id_table_add(&threads->processes, pid, process);
	}
	process->live_threads++;
	thread->process = process;
	thread->usage.pid = pid;
	name_process(thread);
}

void threads_take_usage(struct threads *threads, struct usage_tables *out)
{
	AUTO_FREE void **live = id_table_list(&threads->by_tid);
	AUTO_FREE void **processes = id_table_list(&threads->processes);

	*out = threads->exited;
	out->threads.least_run_ns = out->processes.least_run_ns = 0;
	threads->exited = (struct usage_tables){0};
	for (void **thread = live; *thread; thread++)
		take_thread_row(threads, &out->threads, *thread);
	for (void **process = processes; *process; process++)
		take_row(threads, &out->processes, &((struct process *)*process)->usage);
	usage_table_rank(&out->threads, SIZE_MAX);
	usage_table_rank(&out->processes, SIZE_MAX);
}

void threads_deinit(struct threads *threads)
{
	id_table_deinit(&threads->by_tid);
	id_table_deinit(&threads->processes);
	pool_deinit(&threads->pool);
	usage_tables_deinit(&threads->exited);
}
