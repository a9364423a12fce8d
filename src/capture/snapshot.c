#include "capture/snapshot.h"

#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "host/cpufreq.h"
#include "host/threads.h"

static void push(struct merger *out, struct event event)
{
	merger_push(out, LANE_CONTROL, &event);
}

static void push_frequencies(const struct sysroot *root, const struct machine *machine,
			     struct merger *out)
{
	for (size_t i = 0; i < machine->domain_count; i++) {
		const struct frequency_domain *domain = &machine->domains[i];
		uint32_t khz = cpufreq_requested_khz(root, machine, domain);
		struct frequency_limits limits = cpufreq_limits(root, domain);
		struct event event = event_at(monotonic_ns(), EVENT_STATE_FREQUENCY,
					      cpuset_next(&domain->cpus, 0), 0);

		event.khz = khz;
		if (khz)
			push(out, event);
		event.kind = EVENT_STATE_LIMITS;
		event.limits = limits;
		if (limits.highest_khz)
			push(out, event);
	}
}

static bool has_id(const struct followed *followed, pid_t id)
{
	for (size_t i = 0; i < followed->count; i++)
		if (followed->ids[i] == id)
			return true;
	return false;
}

static int by_pid(const void *pid, const void *thread)
{
	return COMPARE(*(const pid_t *)pid, ((const struct listed_thread *)thread)->pid);
}

static bool is_followed(const struct followed *followed, const struct listed_thread *thread,
			const struct listed_thread *all, size_t count)
{
	if (followed->reach != FOLLOW_TREES || !followed->count)
		return has_id(followed,
			      followed->reach == FOLLOW_THREADS ? thread->tid : thread->pid);
	/* The scan is not atomic, so a reused id could make the ancestry a loop. */
	for (size_t steps = 0; thread && steps < count; steps++) {
		if (has_id(followed, thread->pid))
			return true;
		thread = bsearch(&thread->parent_pid, all, count, sizeof(*all), by_pid);
	}
	return false;
}

/*
 * The records take the time at which the scan began. Whatever a thread does during the scan then
 * comes after its record, and corrects it.
 */
static void push_threads(const struct sysroot *root, const struct machine *machine,
			 const struct followed *followed, struct merger *out)
{
	uint64_t time = monotonic_ns();
	size_t count;
	AUTO_FREE struct listed_thread *threads = threads_scan(root, &count);

	for (const struct listed_thread *thread = threads; thread && thread < threads + count;
	     thread++) {
		uint32_t tid = (uint32_t)thread->tid;
		struct event name = event_at(time, EVENT_THREAD_NAME, 0, tid);
		struct event process = event_at(time, EVENT_THREAD_PROCESS, 0, tid);

		memcpy(name.name, thread->name, sizeof(name.name));
		process.pid = (uint32_t)thread->pid;
		push(out, name);
		push(out, process);
		if (is_followed(followed, thread, threads, count))
			push(out, event_at(time, EVENT_COMMAND_THREAD, 0, tid));
		if (thread->state == 'R' && cpuset_has(&machine->present, thread->cpu))
			push(out, event_at(time, EVENT_STATE_RUNNABLE, thread->cpu, tid));
	}
}

void snapshot_take(const struct sysroot *root, const struct machine *machine, bool global_ids,
		   const struct followed *followed, struct merger *out)
{
	/* With hidepid, /proc shows only our own threads. */
	bool listing = global_ids && thread_is_alive(root, 1);

	push(out, event_at(monotonic_ns(), EVENT_SNAPSHOT_BEGIN, 0, 0));
	push_frequencies(root, machine, out);
	if (global_ids)
		push_threads(root, machine, followed, out);

	struct event end = event_at(monotonic_ns(), EVENT_SNAPSHOT_END, 0, 0);

	end.lists_threads = listing;
	push(out, end);
}
