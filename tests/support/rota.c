#include "rota.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "model/merger.h"
#include "random.h"

#define WORKING_CPUS 3
#define COUNT_EVERY_MS 10

static const struct shift {
	int cpu;
	uint32_t tid, pid;
	const char *name;
	uint64_t run_us;
} shifts[] = {
	{.cpu = 0, .tid = 100, .pid = 100, .name = "main", .run_us = 600},
	{.cpu = 1, .tid = 101, .pid = 100, .name = "pool-1", .run_us = 200},
	{.cpu = 1, .tid = 102, .pid = 100, .name = "pool-2", .run_us = 200},
	{.cpu = 2, .tid = 200, .pid = 200, .name = "render", .run_us = 300},
};

void rota_describe(struct stream_info *info)
{
	struct machine *machine = &info->machine;
	struct counter_layout *layout = &info->counters;

	machine_set_cpus(machine, &(struct cpuset){{0xf}});
	for (uint32_t half = 0; half < 2; half++) {
		struct cpuset cpus = {{0x3U << 2 * half}};

		machine_add_cluster(machine, &cpus)->capacity = 512 << half;
		*machine_add_domain(machine, &cpus) = (struct frequency_domain){
			.cpus = cpus, .lowest_khz = 800000, .highest_khz = 2000000};
	}
	machine_finish(machine);
	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		info->measures[measure].source = SOURCE_TRACEPOINT;
	TEXT_COPY(info->transport, "rota");

	layout->scope = COUNTS_CPUS;
	*ARRAY_PUSH(layout->counters, layout->counter_count) =
		(struct counter){.name = xstrdup("cycles"), .scale = 1};
	for (int cpu = 0; cpu < WORKING_CPUS; cpu++)
		*ARRAY_PUSH(layout->slots, layout->slot_count) =
			(struct counter_slot){.cpu = cpu, .cluster = cpu / 2, .target = NO_INDEX};
}

static struct error *deliver(struct merger *merger, struct sink *sink)
{
	struct error *err = merger_flush(merger, NEVER, sink);

	merger_free(merger);
	return err;
}

static void push(struct merger *merger, struct event event)
{
	merger_push(merger, 0, &event);
}

/* For the kinds whose payload is one 32-bit number. */
static void push_with(struct merger *merger, struct event event, uint32_t number)
{
	event.khz = number;
	push(merger, event);
}

struct error *rota_open(struct sink *sink)
{
	struct merger *merger = merger_new();

	push(merger, event_at(ROTA_START, EVENT_CPU_OFFLINE, 3, 0));
	push(merger, event_at(ROTA_START, EVENT_SNAPSHOT_BEGIN, 0, 0));
	for (const struct shift *shift = shifts; shift < shifts + ARRAY_SIZE(shifts); shift++) {
		struct event name = event_at(ROTA_START, EVENT_THREAD_NAME, 0, shift->tid);

		TEXT_COPY(name.name, shift->name);
		push(merger, name);
		push_with(merger, event_at(ROTA_START, EVENT_THREAD_PROCESS, 0, shift->tid),
			  shift->pid);
	}
	push_with(merger, event_at(ROTA_START, EVENT_STATE_FREQUENCY, 0, 0), 800000);
	push_with(merger, event_at(ROTA_START, EVENT_SNAPSHOT_END, 0, 0), true);
	for (int cpu = 0; cpu < WORKING_CPUS; cpu++)
		push(merger, event_at(ROTA_START, EVENT_IDLE, cpu, 0));
	push(merger, event_at(ROTA_START, EVENT_WINDOW_OPEN, 0, 0));
	return deliver(merger, sink);
}

static void push_switch(struct merger *merger, uint64_t time, int cpu, uint32_t from, uint32_t to)
{
	struct event event = event_at(time, EVENT_SWITCH, cpu, from);

	event.next_tid = to;
	event.state = from ? LEAVES_SLEEPING : LEAVES_RUNNABLE;
	push(merger, event);
}

static void work_on(struct merger *merger, int cpu, uint64_t time)
{
	const struct shift *end = shifts + ARRAY_SIZE(shifts);
	uint32_t running = 0;

	push_with(merger, event_at(time, EVENT_IDLE, cpu, 0), (uint32_t)IDLE_EXIT);
	for (const struct shift *shift = shifts; shift < end; shift++)
		if (shift->cpu == cpu)
			push(merger, event_at(time, EVENT_WAKEUP, cpu, shift->tid));
	for (const struct shift *shift = shifts; shift < end; shift++) {
		if (shift->cpu != cpu)
			continue;
		push_switch(merger, time, cpu, running, shift->tid);
		running = shift->tid;
		time += shift->run_us * NS_PER_US;
	}
	push_switch(merger, time, cpu, running, 0);
	push(merger, event_at(time, EVENT_IDLE, cpu, 0));
}

struct error *rota_work(struct sink *sink, uint64_t millisecond)
{
	uint64_t start = ROTA_START + millisecond * NS_PER_MS, seed = millisecond;
	uint64_t counted_ns = COUNT_EVERY_MS * NS_PER_MS;
	struct merger *merger = merger_new();

	push_with(merger, event_at(start, EVENT_FREQUENCY, 2, 0),
		  millisecond % 2 ? 2000000 : 1000000);
	for (int cpu = 0; cpu < WORKING_CPUS; cpu++) {
		struct event count = event_at(start + NS_PER_MS, EVENT_COUNT, cpu, (uint32_t)cpu);

		work_on(merger, cpu, start + 1 + random_below(&seed, 300 * NS_PER_US));
		count.count = (struct count){1000 * COUNT_EVERY_MS, counted_ns, counted_ns};
		if ((millisecond + 1) % COUNT_EVERY_MS == 0)
			push(merger, count);
	}
	return deliver(merger, sink);
}

struct error *rota_close(struct sink *sink, uint64_t milliseconds)
{
	struct event close =
		event_at(ROTA_START + milliseconds * NS_PER_MS, EVENT_WINDOW_CLOSE, 0, 0);

	return sink->events(sink, &close, 1);
}
