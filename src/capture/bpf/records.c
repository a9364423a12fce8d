#include "capture/bpf/records.h"

#include <sched.h>

/* A task's own state bits, which have kept their values since Linux 4.14. */
#define TASK_UNINTERRUPTIBLE 0x2
#define TASK_REPORT 0x7f
#define TASK_IDLE 0x402
#define TASK_RTLOCK_WAIT 0x1000
#define TASK_FROZEN 0x8000

#define REPORTED_IDLE 0x80
#define REPORTED_PREEMPTED 0x100

/* What the tracepoint's prev_state would say: one bit, or none for a thread that stays runnable. */
static uint32_t reported_state(uint32_t state)
{
	if (state & (TASK_RTLOCK_WAIT | TASK_FROZEN))
		return TASK_UNINTERRUPTIBLE;
	if ((state & TASK_IDLE) == TASK_IDLE)
		return REPORTED_IDLE;
	state &= TASK_REPORT;
	return state ? 1U << (31 - __builtin_clz(state)) : 0;
}

static struct hit by(struct hit hit, uint32_t tid)
{
	hit.tid = tid;
	return hit;
}

void record_pass_on(struct hits *hits, struct hit hit, enum record_kind kind, uint64_t fields,
		    const char *name)
{
	uint32_t first = fields & FIELD_MASK, rest = (uint32_t)(fields >> FIELD_BITS);
	uint32_t second = rest & FIELD_MASK, third = (uint32_t)(fields >> 2 * FIELD_BITS);

	switch (kind) {
	case RECORD_NOTHING:
		break;
	case RECORD_SWITCH:
		hit_switch(hits, by(hit, first), reported_state(third), second);
		break;
	case RECORD_PREEMPTION:
		hit_switch(hits, by(hit, first), REPORTED_PREEMPTED, second);
		break;
	case RECORD_WAKEUP:
		hit_wakeup(hits, hit, first, rest, false);
		break;
	case RECORD_MIGRATION:
		hit_migrate(hits, hit, first, second, third);
		break;
	case RECORD_IDLE:
		hit_idle(hits, by(hit, first), rest);
		break;
	case RECORD_EXEC:
		hit_exec(hits, by(hit, first), rest);
		break;
	case RECORD_FREQUENCY:
		hit_frequency(hits, hit, first, rest);
		break;
	case RECORD_LIMITS:
		hit_limits(hits, hit, third, (struct frequency_limits){first, second});
		break;
	case RECORD_HOTPLUG:
		hit_hotplug(hits, hit, first, (int)second, (int)third);
		break;
	case RECORD_SUSPEND:
		hit_suspend(hits, hit, first);
		break;
	case RECORD_NAME:
		hit_name(hits, hit, first, name);
		break;
	case RECORD_NEW_PROCESS:
	case RECORD_NEW_THREAD:
		hit_fork(hits, by(hit, second), first, kind == RECORD_NEW_THREAD ? CLONE_THREAD : 0,
			 name);
		hit_wakeup(hits, hit, first, third, true);
		break;
	}
}
