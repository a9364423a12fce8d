#include "render/perfetto_ftrace.h"

#include <sched.h>
#include <uthash.h>

#include "base/memory.h"
#include "base/text.h"

#define BATCH 1024
#define NAME_SIZE (3 * THREAD_NAME_SIZE) /* each stray byte becomes three */

/* A stream has no priorities, and Perfetto would draw a missing one as real-time. */
#define NORMAL_PRIORITY 120

struct named_thread {
	uint32_t tid;
	uint32_t pid;
	bool described; /* the trace has its present name and process */
	char name[NAME_SIZE];
	UT_hash_handle hh;
};

/* An event, and all that it points to. */
struct held {
	Pf__Event event;
	union {
		Pf__Switch sched_switch;
		Pf__Waking waking;
		Pf__Power power;
		Pf__Limits limits;
		Pf__Suspend suspend;
		Pf__NewTask new_task;
	};
	char names[2][NAME_SIZE];
	struct held *next; /* on the same CPU */
};

struct cpu_bundle {
	struct held *first, *last;
	bool after_loss;
};

struct ftrace {
	struct packets *packets;
	struct named_thread *threads;
	struct cpu_bundle *cpus;
	int cpu_limit;
	size_t count;
	struct held held[BATCH];
};

struct ftrace *ftrace_new(struct packets *packets, int cpu_limit)
{
	struct ftrace *ftrace = xcalloc(1, sizeof(*ftrace));

	ftrace->packets = packets;
	ftrace->cpus = xcalloc((size_t)cpu_limit, sizeof(*ftrace->cpus));
	ftrace->cpu_limit = cpu_limit;
	return ftrace;
}

static void forget(struct ftrace *ftrace, struct named_thread *thread)
{
	HASH_DEL(ftrace->threads, thread);
	free(thread);
}

void ftrace_free(struct ftrace *ftrace)
{
	if (!ftrace)
		return;
	while (ftrace->threads)
		forget(ftrace, ftrace->threads);
	free(ftrace->cpus);
	free(ftrace);
}

static struct named_thread *thread_of(struct ftrace *ftrace, uint32_t tid)
{
	struct named_thread *thread;

	HASH_FIND(hh, ftrace->threads, &tid, sizeof(tid), thread);
	if (!thread) {
		thread = xcalloc(1, sizeof(*thread));
		thread->tid = tid;
		TEXT_COPY(thread->name, tid ? "" : "swapper");
		HASH_ADD(hh, ftrace->threads, tid, sizeof(tid), thread);
	}
	return thread;
}

static void set_name(struct named_thread *thread, const char *name)
{
	AUTO_FREE char *valid = text_valid_utf8(name);

	TEXT_COPY(thread->name, valid);
	thread->described = false;
}

static void set_process(struct named_thread *thread, uint32_t pid)
{
	thread->pid = pid;
	thread->described = false;
}

void ftrace_follow_threads(struct ftrace *ftrace, const struct event *event)
{
	if (event->kind == EVENT_THREAD_NAME) {
		set_name(thread_of(ftrace, event->tid), event->name);
	} else if (event->kind == EVENT_THREAD_PROCESS) {
		set_process(thread_of(ftrace, event->tid), event->pid);
	} else if (event->kind == EVENT_FORK) {
		const struct named_thread *parent = thread_of(ftrace, event->fork.parent_tid);
		struct named_thread *child = thread_of(ftrace, event->tid);

		set_name(child, parent->name);
		set_process(child, event->fork.same_process ? parent->pid : event->tid);
	} else if (event->kind == EVENT_SWITCH && event->state == LEAVES_DEAD) {
		forget(ftrace, thread_of(ftrace, event->tid));
	}
}

static void describe(struct ftrace *ftrace, uint64_t time, struct named_thread *named)
{
	Pf__Packet packet = PF__PACKET__INIT;
	Pf__ProcessTree tree = PF__PROCESS_TREE__INIT;
	Pf__Process process = PF__PROCESS__INIT;
	Pf__Thread thread = PF__THREAD__INIT;

	process.pid = thread.pid = named->pid;
	process.name = thread.name = named->name;
	thread.tid = named->tid;
	if (named->tid == named->pid)
		tree.process = &process;
	else
		tree.thread = &thread;
	packet.has_timestamp = true;
	packet.timestamp = time;
	packet.process_tree = &tree;
	packets_write(ftrace->packets, &packet);
	named->described = true;
}

/* Copies a thread's name. Only threads that take part in an event get into the trace. */
static char *mention(struct ftrace *ftrace, uint64_t time, uint32_t tid, char *name)
{
	struct named_thread *thread = thread_of(ftrace, tid);

	if (thread->pid && !thread->described)
		describe(ftrace, time, thread);
	return memcpy(name, thread->name, NAME_SIZE);
}

static void flush_cpu(struct ftrace *ftrace, int cpu)
{
	Pf__Packet packet = PF__PACKET__INIT;
	Pf__Bundle bundle = PF__BUNDLE__INIT;
	Pf__Event *events[BATCH];

	for (struct held *held = ftrace->cpus[cpu].first; held; held = held->next)
		events[bundle.n_event++] = &held->event;
	if (!bundle.n_event)
		return;
	bundle.cpu = (uint32_t)cpu;
	bundle.event = events;
	bundle.has_lost_events = bundle.lost_events = ftrace->cpus[cpu].after_loss;
	packet.bundle = &bundle;
	packets_write(ftrace->packets, &packet);
	ftrace->cpus[cpu] = (struct cpu_bundle){0};
}

void ftrace_flush(struct ftrace *ftrace)
{
	for (int cpu = 0; cpu < ftrace->cpu_limit; cpu++)
		flush_cpu(ftrace, cpu);
	ftrace->count = 0;
}

void ftrace_mark_loss(struct ftrace *ftrace, int cpu)
{
	flush_cpu(ftrace, cpu);
	ftrace->cpus[cpu].after_loss = true;
}

static struct held *hold(struct ftrace *ftrace, const struct event *event, Pf__Event__KindCase kind)
{
	if (ftrace->count == BATCH)
		ftrace_flush(ftrace);

	struct held *held = &ftrace->held[ftrace->count++];
	struct cpu_bundle *cpu = &ftrace->cpus[event->cpu == EVERY_CPU ? 0 : event->cpu];

	held->event = (Pf__Event)PF__EVENT__INIT;
	held->event.timestamp = event->time;
	held->event.kind_case = kind;
	held->event.sched_switch =
		&held->sched_switch; /* both are unions, so this serves any kind */
	held->next = NULL;
	*(cpu->last ? &cpu->last->next : &cpu->first) = held;
	cpu->last = held;
	return held;
}

static void write_switch(struct ftrace *ftrace, const struct event *event)
{
	/* These four mean the same in every kernel. */
	static const uint32_t states[] = {[LEAVES_RUNNABLE] = 0,
					  [LEAVES_SLEEPING] = 1,
					  [LEAVES_BLOCKED] = 2,
					  [LEAVES_DEAD] = 0x10};
	struct held *held = hold(ftrace, event, PF__EVENT__KIND_SCHED_SWITCH);
	Pf__Switch *out = &held->sched_switch;

	pf__switch__init(out);
	out->prev_tid = held->event.tid = event->tid;
	out->prev_name = mention(ftrace, event->time, event->tid, held->names[0]);
	out->prev_state = states[event->state % ARRAY_SIZE(states)];
	out->next_tid = event->next_tid;
	out->next_name = mention(ftrace, event->time, event->next_tid, held->names[1]);
	out->prev_priority = out->next_priority = NORMAL_PRIORITY;
}

/* Perfetto takes a thread to be runnable only after sched_waking. */
static void write_wakeup(struct ftrace *ftrace, const struct event *event)
{
	struct held *held = hold(ftrace, event, PF__EVENT__KIND_SCHED_WAKING);

	pf__waking__init(&held->waking);
	held->waking.tid = event->tid;
	held->waking.name = mention(ftrace, event->time, event->tid, held->names[0]);
	held->waking.priority = NORMAL_PRIORITY;
	held->waking.target_cpu = event->cpu;
}

static void write_power(struct ftrace *ftrace, const struct event *event, Pf__Event__KindCase kind,
			uint32_t state)
{
	Pf__Power *out = &hold(ftrace, event, kind)->power;

	pf__power__init(out);
	out->state = state;
	out->cpu = event->cpu;
}

static void write_limits(struct ftrace *ftrace, const struct event *event)
{
	Pf__Limits *out = &hold(ftrace, event, PF__EVENT__KIND_CPU_FREQUENCY_LIMITS)->limits;

	pf__limits__init(out);
	out->lowest_khz = event->limits.lowest_khz;
	out->highest_khz = event->limits.highest_khz;
	out->cpu = event->cpu;
}

static void write_fork(struct ftrace *ftrace, const struct event *event)
{
	struct held *held = hold(ftrace, event, PF__EVENT__KIND_TASK_NEWTASK);

	pf__new_task__init(&held->new_task);
	held->event.tid = event->fork.parent_tid;
	held->new_task.tid = event->tid;
	held->new_task.name = mention(ftrace, event->time, event->fork.parent_tid, held->names[0]);
	held->new_task.clone_flags = event->fork.same_process ? CLONE_THREAD : 0;
}

static void write_suspend(struct ftrace *ftrace, const struct event *event)
{
	Pf__Suspend *out = &hold(ftrace, event, PF__EVENT__KIND_SUSPEND_RESUME)->suspend;

	pf__suspend__init(out);
	out->action = packet_text("machine_suspend");
	out->start = event->kind == EVENT_SUSPEND;
}

void ftrace_write(struct ftrace *ftrace, const struct event *event)
{
	switch (event->kind) {
	case EVENT_SWITCH:
		write_switch(ftrace, event);
		break;
	case EVENT_WAKEUP:
	case EVENT_WAKEUP_NEW:
		write_wakeup(ftrace, event);
		break;
	case EVENT_IDLE:
		write_power(ftrace, event, PF__EVENT__KIND_CPU_IDLE, (uint32_t)event->idle_state);
		break;
	case EVENT_FREQUENCY:
		write_power(ftrace, event, PF__EVENT__KIND_CPU_FREQUENCY, event->khz);
		break;
	case EVENT_FREQUENCY_LIMITS:
		write_limits(ftrace, event);
		break;
	case EVENT_FORK:
		write_fork(ftrace, event);
		break;
	case EVENT_SUSPEND:
	case EVENT_RESUME:
		write_suspend(ftrace, event);
		break;
	default:
		break;
	}
}
