#include "clockwork.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "model/merger.h"

#define OFFLINE_CPU 5
#define UNCOUNTED_CPU 6

static const struct {
	const char *name;
	uint64_t count;
	const char *metric, *formula;
} counters[] = {
	{"cycles", CLOCKWORK_CYCLES, NULL, NULL},
	{"instructions", CLOCKWORK_CYCLES * 3 / 2, "ipc", "instructions / cycles"},
	{"cache-misses", CLOCKWORK_CYCLES / 25, "cache-miss-rate", "100 * cache-misses / cycles"},
	{"branch-misses", CLOCKWORK_CYCLES / 50, "branch-miss-rate",
	 "100 * branch-misses / cycles"},
};

static void add_cluster(struct machine *machine, const char *name, int first, int end)
{
	struct cpuset cpus = {0};

	for (int cpu = first; cpu < end; cpu++) {
		struct cpu_info *info = &machine->cpus[cpu];

		cpuset_add(&cpus, cpu);
		info->idle_state_count = 2;
		TEXT_COPY(info->idle_states[0].name, "WFI");
		TEXT_COPY(info->idle_states[1].name, "cpu-off");
	}
	TEXT_COPY(machine_add_cluster(machine, &cpus)->name, name);
	machine_add_domain(machine, &cpus)->highest_khz = 2000000;
}

static void add_counters(struct counter_layout *layout, const struct machine *machine)
{
	layout->scope = COUNTS_CPUS;
	for (uint32_t i = 0; i < ARRAY_SIZE(counters); i++) {
		const char *name = counters[i].name;

		*ARRAY_PUSH(layout->counters, layout->counter_count) = (struct counter){
			.name = xstrdup(name), .canonical = xstrdup(name), .scale = 1};
		FOR_EACH_CPU(cpu, &machine->present)
			*ARRAY_PUSH(layout->slots, layout->slot_count) = (struct counter_slot){
				i, cpu, machine->cpus[cpu].cluster, NO_INDEX, NULL};
		if (counters[i].metric)
			*ARRAY_PUSH(layout->metrics, layout->metric_count) =
				(struct metric){xstrdup(counters[i].metric), xstrdup(""),
						xstrdup(counters[i].formula), xstrdup(name)};
	}
}

void clockwork_init(struct clockwork *clockwork, int cpu_count)
{
	struct machine *machine = &clockwork->info.machine;
	struct cpuset present = {0};

	*clockwork = (struct clockwork){.merger = merger_new(), .time = NS_PER_S};
	for (int cpu = 0; cpu < cpu_count; cpu++)
		cpuset_add(&present, cpu);
	machine_set_cpus(machine, &present);
	add_cluster(machine, "little", 0, cpu_count / 2);
	add_cluster(machine, "big", cpu_count / 2, cpu_count);
	machine_finish(machine);
	add_counters(&clockwork->info.counters, machine);
	TEXT_COPY(clockwork->info.transport, "clockwork");
	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		clockwork->info.measures[measure].source = SOURCE_TRACEPOINT;
}

void clockwork_add(struct clockwork *clockwork, struct event event)
{
	event.time += clockwork->time;
	merger_push(clockwork->merger, LANE_CONTROL, &event);
}

static void add_idle(struct clockwork *clockwork, uint64_t time, int cpu, int state)
{
	struct event event = event_at(time, EVENT_IDLE, cpu, 0);

	event.idle_state = state;
	clockwork_add(clockwork, event);
}

static void add_switch(struct clockwork *clockwork, uint64_t time, int cpu, uint32_t from,
		       uint32_t to)
{
	struct event event = event_at(time, EVENT_SWITCH, cpu, from);

	event.next_tid = to;
	event.state = from ? LEAVES_SLEEPING : LEAVES_RUNNABLE;
	clockwork_add(clockwork, event);
}

static void add_frequencies(struct clockwork *clockwork, uint64_t time, uint32_t khz)
{
	const struct machine *machine = &clockwork->info.machine;

	for (size_t i = 0; i < machine->domain_count; i++) {
		struct event event = event_at(time, EVENT_FREQUENCY,
					      cpuset_next(&machine->domains[i].cpus, 0), 0);

		event.khz = khz;
		clockwork_add(clockwork, event);
	}
}

static void add_wakeup(struct clockwork *clockwork, int cpu, uint32_t tid, const char *role)
{
	struct event name = event_at(0, EVENT_THREAD_NAME, 0, tid);

	TEXT_COPY(name.name, format_label("%s-%d", role, cpu).text);
	clockwork_add(clockwork, name);
	clockwork_add(clockwork, event_at(0, EVENT_WAKEUP, cpu, tid));
}

static void add_work(struct clockwork *clockwork, int cpu)
{
	uint64_t busy = (uint64_t)(cpu % 4 + 1) * 200 * NS_PER_MS;
	uint32_t first = 10000 + (uint32_t)cpu, last = cpu % 4 == 3 ? first + 10000 : first;

	add_idle(clockwork, 0, cpu, IDLE_EXIT);
	add_wakeup(clockwork, cpu, first, "runner");
	add_switch(clockwork, 0, cpu, 0, first);
	if (last != first) {
		add_wakeup(clockwork, cpu, last, "waiter");
		add_switch(clockwork, busy / 2, cpu, first, last);
	}
	add_switch(clockwork, busy, cpu, last, 0);
	add_idle(clockwork, busy, cpu, cpu % 2);
}

struct error *clockwork_begin(struct clockwork *clockwork, struct sink *sink)
{
	struct event end = event_at(0, EVENT_SNAPSHOT_END, 0, 0);

	clockwork->sink = sink;
	end.lists_threads = true;
	clockwork_add(clockwork, event_at(0, EVENT_CPU_OFFLINE, OFFLINE_CPU, 0));
	clockwork_add(clockwork, event_at(0, EVENT_SNAPSHOT_BEGIN, 0, 0));
	clockwork_add(clockwork, end);
	clockwork_add(clockwork, event_at(0, EVENT_WINDOW_OPEN, 0, 0));
	return sink->begin(sink, &clockwork->info);
}

struct error *clockwork_tick(struct clockwork *clockwork)
{
	const struct counter_layout *layout = &clockwork->info.counters;

	add_frequencies(clockwork, 0, 500000);
	add_frequencies(clockwork, 100 * NS_PER_MS, 2000000);
	FOR_EACH_CPU(cpu, &clockwork->info.machine.present)
		if (cpu != OFFLINE_CPU)
			add_work(clockwork, cpu);
	for (uint32_t slot = 0; slot < layout->slot_count; slot++) {
		struct event event = event_at(NS_PER_S, EVENT_COUNT, layout->slots[slot].cpu, slot);

		event.count = (struct count){counters[layout->slots[slot].counter].count, NS_PER_S,
					     NS_PER_S};
		if (event.cpu != OFFLINE_CPU && event.cpu != UNCOUNTED_CPU)
			clockwork_add(clockwork, event);
	}
	clockwork_add(clockwork, event_at(NS_PER_S, EVENT_WINDOW_STEP, 0, 0));
	clockwork->time += NS_PER_S;
	return merger_flush(clockwork->merger, clockwork->time, clockwork->sink);
}

void clockwork_deinit(struct clockwork *clockwork)
{
	merger_free(clockwork->merger);
	stream_info_deinit(&clockwork->info);
}
