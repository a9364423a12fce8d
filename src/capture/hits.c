#include "capture/hits.h"

#include <sched.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

void hits_init(struct hits *hits, const struct sysroot *root, const struct machine *machine,
	       struct merger *merger)
{
	AUTO_FREE char *offsets = sysroot_read(root, "proc/self/timens_offsets");
	const char *offset = keyed_value(offsets, "monotonic");

	hits->merger = merger;
	hits->machine = machine;
	hits->encoding = state_encoding_of(machine->kernel);
	if (offset) {
		char *nanoseconds;

		hits->clock_offset = strtoll(offset, &nanoseconds, 10) * (int64_t)NS_PER_S;
		hits->clock_offset += strtoll(nanoseconds, NULL, 10);
	}
}

uint64_t hits_now(const struct hits *hits)
{
	return monotonic_ns() - (uint64_t)hits->clock_offset;
}

static struct event about(const struct hits *hits, struct hit hit, int kind, uint32_t cpu,
			  uint32_t tid)
{
	return event_at(hit.time + (uint64_t)hits->clock_offset, (enum event_kind)kind,
			(int)MIN(cpu, EVERY_CPU), tid);
}

/* A CPU that was plugged in after the machine was read is not followed. */
static void push(struct hits *hits, struct hit hit, const struct event *event)
{
	if (event->cpu < hits->machine->cpu_limit)
		merger_push(hits->merger, LANE_HITS(hit.cpu), event);
}

static void push_plain(struct hits *hits, struct hit hit, int kind, uint32_t cpu, uint32_t tid)
{
	struct event event = about(hits, hit, kind, cpu, tid);

	push(hits, hit, &event);
}

static struct known_name *name_of(struct hits *hits, uint32_t tid)
{
	return &hits->names[tid % NAME_CACHE_SIZE];
}

void hit_name(struct hits *hits, struct hit hit, uint32_t tid, const char *name)
{
	struct known_name *known = name_of(hits, tid);

	if (!tid || (known->tid == tid && memcmp(known->name, name, THREAD_NAME_SIZE) == 0))
		return;
	known->tid = tid;
	memcpy(known->name, name, THREAD_NAME_SIZE);

	struct event event = about(hits, hit, EVENT_THREAD_NAME, 0, tid);

	TEXT_COPY(event.name, name);
	push(hits, hit, &event);
}

/* Only kernel threads sleep in the state that shifted kernels confuse with preemption. */
static bool sleeps_as_idle(struct hits *hits, uint32_t tid)
{
	const struct known_name *known = name_of(hits, tid);

	return known->tid == tid &&
	       (text_starts_with(known->name, "kworker/") || text_starts_with(known->name, "rcu"));
}

void hit_switch(struct hits *hits, struct hit hit, uint64_t state, uint32_t next_tid)
{
	struct event event = about(hits, hit, EVENT_SWITCH, (uint32_t)hit.cpu, hit.tid);

	if (!hit.tid)
		hits->encoding = state_encoding_seen(hits->encoding, state);
	event.next_tid = next_tid;
	event.state = state_decode(hits->encoding, state);
	if (state_is_ambiguous(hits->encoding, state) && sleeps_as_idle(hits, hit.tid))
		event.state = LEAVES_SLEEPING;
	push(hits, hit, &event);
}

void hit_wakeup(struct hits *hits, struct hit hit, uint32_t tid, uint32_t cpu, bool first)
{
	push_plain(hits, hit, first ? EVENT_WAKEUP_NEW : EVENT_WAKEUP, cpu, tid);
}

void hit_migrate(struct hits *hits, struct hit hit, uint32_t tid, uint32_t from_cpu, uint32_t cpu)
{
	struct event event = about(hits, hit, EVENT_MIGRATE, cpu, tid);

	event.from_cpu = from_cpu < (uint32_t)hits->machine->cpu_limit ? from_cpu : cpu;
	push(hits, hit, &event);
}

void hit_idle(struct hits *hits, struct hit hit, uint32_t state)
{
	struct event event = about(hits, hit, EVENT_IDLE, (uint32_t)hit.cpu, hit.tid);

	event.idle_state = (int32_t)state;
	push(hits, hit, &event);
}

void hit_frequency(struct hits *hits, struct hit hit, uint32_t cpu, uint32_t khz)
{
	struct event event = about(hits, hit, EVENT_FREQUENCY, cpu, 0);

	event.khz = khz;
	push(hits, hit, &event);
}

void hit_limits(struct hits *hits, struct hit hit, uint32_t cpu, struct frequency_limits limits)
{
	struct event event = about(hits, hit, EVENT_FREQUENCY_LIMITS, cpu, 0);

	event.limits = limits;
	push(hits, hit, &event);
}

void hit_fork(struct hits *hits, struct hit hit, uint32_t tid, uint64_t clone_flags,
	      const char *name)
{
	struct event event = about(hits, hit, EVENT_FORK, (uint32_t)hit.cpu, tid);

	if (hits->marker[0] && strncmp(name, hits->marker, THREAD_NAME_SIZE) == 0) {
		hits->marked_parent = hit.tid;
		hits->marked_child = tid;
	}
	event.fork.parent_tid = hit.tid;
	event.fork.same_process = (clone_flags & CLONE_THREAD) != 0;
	hit_name(hits, hit, hit.tid, name);
	push(hits, hit, &event);
	/* The child takes its parent's name without an event. */
	name_of(hits, tid)->tid = tid;
	memcpy(name_of(hits, tid)->name, name, THREAD_NAME_SIZE);
}

void hit_exec(struct hits *hits, struct hit hit, uint32_t old_tid)
{
	struct event event = about(hits, hit, EVENT_EXEC, (uint32_t)hit.cpu, hit.tid);

	event.old_tid = old_tid;
	push(hits, hit, &event);
}

/*
 * A CPU goes down in two legs: it walks down to a target above 0 by itself, and loses its perf
 * events on the way; then another CPU stops it, with a target of 0.
 */
void hit_hotplug(struct hits *hits, struct hit hit, uint32_t cpu, int target, int step)
{
	if (!target)
		push_plain(hits, hit, NOTICE_CPU_DYING, cpu, 0);
	else
		push_plain(hits, hit, step > target ? NOTICE_CPU_LEAVING : NOTICE_CPU_ARRIVING, cpu,
			   0);
}

void hit_suspend(struct hits *hits, struct hit hit, bool begins)
{
	push_plain(hits, hit, begins ? EVENT_SUSPEND : EVENT_RESUME, 0, 0);
}

void hit_gap(struct hits *hits, struct hit hit, bool begins)
{
	push_plain(hits, hit, begins ? EVENT_GAP_BEGIN : EVENT_GAP_END, (uint32_t)hit.cpu, 0);
}
