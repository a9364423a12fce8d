/*
 * The one record that every source produces and every consumer reads. A stream is ordered by
 * time. Fields that a kind does not use are zero. Thread ids are those of the initial PID
 * namespace, and 0 is each CPU's idle task.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define THREAD_NAME_SIZE 16
#define EVERY_CPU UINT16_MAX
#define IDLE_EXIT (-1)

/* Recordings store these numbers: add at the end only. The same goes for the enums below. */
enum event_kind {
	/* Tracepoint hits */
	EVENT_SWITCH,		/* on cpu, tid leaves in .state, and .next_tid enters */
	EVENT_WAKEUP,		/* tid becomes runnable on cpu */
	EVENT_WAKEUP_NEW,	/* the same, for the first time */
	EVENT_MIGRATE,		/* tid moves to cpu, from .from_cpu */
	EVENT_IDLE,		/* cpu enters .idle_state, or leaves it */
	EVENT_FREQUENCY,	/* cpu's domain is set to .khz */
	EVENT_FREQUENCY_LIMITS, /* cpu's domain is held within .limits */
	EVENT_FORK,		/* tid is made by .fork.parent_tid, and takes its name */
	EVENT_EXEC, /* tid ran exec; it had .old_tid, which differs if it was not the leader */

	/* What is known of a thread */
	EVENT_THREAD_NAME,    /* tid is called .name */
	EVENT_THREAD_PROCESS, /* tid belongs to process .pid */

	/*
	 * A snapshot of the state. Nothing can read it atomically, so a STATE record counts only
	 * if no hit since SNAPSHOT_BEGIN has told more. SNAPSHOT_END's .lists_threads says that
	 * every runnable thread was listed.
	 */
	EVENT_SNAPSHOT_BEGIN,
	EVENT_STATE_RUNNABLE,  /* tid wants cpu */
	EVENT_STATE_FREQUENCY, /* as EVENT_FREQUENCY */
	EVENT_STATE_LIMITS,    /* as EVENT_FREQUENCY_LIMITS */
	EVENT_SNAPSHOT_END,

	/* Between these, hits on cpu (or EVERY_CPU) may be missing. A second BEGIN changes nothing.
	 */
	EVENT_GAP_BEGIN,
	EVENT_GAP_END,
	EVENT_CPU_OFFLINE, /* ends the CPU's gap; the next GAP_BEGIN or GAP_END on it ends this */
	EVENT_SUSPEND,	   /* stream time runs on while the system is suspended */
	EVENT_RESUME,

	/* The measured window. Events before it only build state. A stream may have several. */
	EVENT_WINDOW_OPEN,
	EVENT_WINDOW_STEP,  /* ends one interval of the window and begins the next */
	EVENT_WINDOW_CLOSE, /* .cut_short if the source ended before it should have */

	EVENT_COMMAND_THREAD, /* tid, and all that it goes on to make, belongs to the command */
	EVENT_COUNT,	      /* slot .tid of the counter layout advanced by .count */
	EVENT_TOTAL,	      /* .total adds to a figure that does not come from hits */

	EVENT_KIND_COUNT
};

enum leaving_state {
	LEAVES_RUNNABLE,
	LEAVES_SLEEPING,
	LEAVES_BLOCKED, /* an uninterruptible sleep */
	LEAVES_DEAD,
};

/*
 * Each half may grow at its own end.
 * Each is a difference over the time since the last one of its kind, or since the window opened.
 */
enum total_kind {
	/* Of the whole machine or run */
	TOTAL_LOST_EVENTS,
	TOTAL_LATE_EVENTS, /* hits that came after their time had been analysed */
	TOTAL_DAMAGED_CHUNKS,
	TOTAL_OWN_CPU_NS,
	TOTAL_OWN_WAKEUPS,
	TOTAL_KERNEL_SPAN_NS,  /* the stream time that the kernel's totals cover */
	TOTAL_KERNEL_SLACK_NS, /* the time outside it that they include, since reading takes time */
	TOTAL_SWITCHES_AT_LEAST, /* the kernel's count, read just inside the window's ends */
	TOTAL_SWITCHES_AT_MOST,	 /* and just outside */
	TOTAL_COMMAND_EXITS,	 /* 1 when the command has ended; the next four come with it */
	TOTAL_COMMAND_STATUS,	 /* 128 + signal if it was killed */
	TOTAL_COMMAND_USER_NS,
	TOTAL_COMMAND_SYSTEM_NS,
	TOTAL_COMMAND_PEAK_BYTES,
	TOTAL_THROTTLED_NS, /* from cpu.stat of the command's cgroups */

	TOTAL_CYCLES_SPAN_NS, /* the stream time that TOTAL_CYCLES covers */

	TOTAL_UNCOUNTED_NS, /* the command's CPU time that its counters did not follow */

	/* Of one CPU; frequency figures stand once for a domain, on its first CPU */
	TOTAL_FREQUENCY_NS, /* at .key kHz */
	TOTAL_FREQUENCY_CHANGES,
	TOTAL_IDLE_NS,	       /* in state .key */
	TOTAL_IDLE_ENTRIES,    /* into state .key */
	TOTAL_IDLE_REJECTIONS, /* of state .key, by firmware */
	TOTAL_CYCLES,
	TOTAL_CYCLES_NS, /* the time that those took, where hardware counts that too */

	TOTAL_KIND_COUNT
};

struct frequency_limits {
	uint32_t lowest_khz, highest_khz;
};

/* The count is an estimate, value * wanted_ns / running_ns, where the two times differ. */
struct count {
	uint64_t value;
	uint64_t wanted_ns;  /* the time that there was something to count in this slot */
	uint64_t running_ns; /* the part of it in which the event had a counter */
};

static inline void count_add(struct count *sum, const struct count *more)
{
	sum->value += more->value;
	sum->wanted_ns += more->wanted_ns;
	sum->running_ns += more->running_ns;
}

struct event {
	uint64_t time;
	uint16_t kind; /* enum event_kind */
	uint16_t cpu;  /* the CPU that it is about, not the one that logged it */
	uint32_t tid;
	union {
		struct count count; /* first and largest, so that an initialiser zeroes it all */
		struct {
			uint32_t next_tid;
			uint32_t state; /* enum leaving_state */
		};
		uint32_t from_cpu;
		int32_t idle_state;
		uint32_t khz;
		struct frequency_limits limits;
		struct {
			uint32_t parent_tid;
			uint32_t same_process; /* 1 for a new thread, 0 for a new process */
		} fork;
		uint32_t old_tid;
		char name[THREAD_NAME_SIZE]; /* ends in a zero */
		uint32_t pid;
		uint32_t lists_threads;
		uint32_t cut_short;
		struct {
			uint32_t kind; /* enum total_kind */
			uint32_t key;
			uint64_t value;
		} total;
	};
};

static inline bool event_is_hit(const struct event *event)
{
	return event->kind <= EVENT_EXEC;
}

static inline struct event event_at(uint64_t time, enum event_kind kind, int cpu, uint32_t tid)
{
	return (struct event){.time = time,
			      .kind = (uint16_t)kind,
			      .cpu = (uint16_t)cpu,
			      .tid = tid,
			      .count = {0}};
}

static inline struct event event_total(uint64_t time, enum total_kind kind, int cpu, uint32_t key,
				       uint64_t value)
{
	struct event event = event_at(time, EVENT_TOTAL, cpu, 0);

	event.total.kind = kind;
	event.total.key = key;
	event.total.value = value;
	return event;
}
