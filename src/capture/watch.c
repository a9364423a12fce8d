#include "capture/watch.h"

#include "base/memory.h"
#include "base/units.h"

#define DROPPED UINT16_MAX

static uint64_t time_suspended(void)
{
	uint64_t awake = monotonic_ns();

	return clock_ns(CLOCK_BOOTTIME) - awake;
}

/* Returns the kind of event that the stream gets for it. */
static uint16_t follow_hotplug(struct watch *watch, const struct event *notice)
{
	struct watched_cpu *cpu = &watch->cpus[notice->cpu];
	bool traced = cpu->phase == CPU_TRACED;

	switch (notice->kind) {
	case NOTICE_CPU_TRACED:
		cpu->phase = CPU_TRACED;
		return EVENT_GAP_END;
	case NOTICE_CPU_DYING:
		if (cpu->phase != CPU_LEAVING)
			return DROPPED;
		/* fall through */
	case NOTICE_CPU_GONE:
		if (cpu->phase == CPU_GONE)
			return DROPPED;
		cpu->phase = CPU_GONE;
		return EVENT_CPU_OFFLINE;
	default:
		/* Loading a driver also takes a CPU up a step, though it has been nowhere. */
		if (notice->kind == NOTICE_CPU_ARRIVING && traced)
			return DROPPED;
		cpu->phase = notice->kind == NOTICE_CPU_LEAVING ? CPU_LEAVING : CPU_ARRIVING;
		if (notice->time > cpu->checked_at)
			cpuset_add(&watch->to_check, notice->cpu);
		return EVENT_GAP_BEGIN;
	}
}

static uint16_t translate(struct watch *watch, const struct event *event)
{
	if (event->kind >= EVENT_KIND_COUNT)
		return follow_hotplug(watch, event);
	if (event->kind == EVENT_RESUME) {
		int64_t slept = (int64_t)(time_suspended() - watch->slept_at_start);

		watch->slept = (uint64_t)MAX((int64_t)watch->slept, slept);
	}
	/* A ring's own gap ends nothing while its CPU is away. */
	bool about_gap = event->kind == EVENT_GAP_BEGIN || event->kind == EVENT_GAP_END;

	return about_gap && watch->cpus[event->cpu].phase != CPU_TRACED ? DROPPED : event->kind;
}

static struct error *on_events(struct sink *sink, const struct event *events, size_t count)
{
	struct watch *watch = CONTAINER_OF(sink, struct watch, sink);
	size_t first = 0;

	/* Hits pass through in runs. Anything else, and everything after a suspend, is rewritten.
	 */
	for (size_t i = 0; i < count; i++) {
		if (events[i].kind < EVENT_GAP_BEGIN && !watch->slept)
			continue;
		if (i > first)
			TRY(watch->next->events(watch->next, events + first, i - first));
		first = i + 1;

		struct event event = events[i];

		event.kind = translate(watch, &events[i]);
		event.time += watch->slept;
		watch->needs_snapshot |=
			event.kind == EVENT_GAP_END || event.kind == EVENT_CPU_OFFLINE;
		if (event.kind != DROPPED)
			TRY(watch->next->events(watch->next, &event, 1));
	}
	return first < count ? watch->next->events(watch->next, events + first, count - first)
			     : NULL;
}

void watch_init(struct watch *watch, const struct machine *machine, struct sink *next)
{
	*watch = (struct watch){
		.sink.events = on_events,
		.next = next,
		.cpus = xcalloc((size_t)machine->cpu_limit, sizeof(*watch->cpus)),
		.slept_at_start = time_suspended(),
	};
	for (int cpu = 0; cpu < machine->cpu_limit; cpu++)
		watch->cpus[cpu].phase = cpuset_has(&machine->online, cpu) ? CPU_TRACED : CPU_GONE;
}

void watch_deinit(struct watch *watch)
{
	free(watch->cpus);
}
