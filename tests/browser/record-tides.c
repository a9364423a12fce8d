/*
 * record-tides CPUS DURATION ROUNDS FREQUENCIES: writes a recording of a made-up machine with two
 * clusters, whose load rises and falls. Of each hundred rounds, 30 to 32 are lost, the last CPU is
 * offline from 50 to 64, and the machine is suspended from 80 to 83. Counters are read after each.
 * Every name in it tries to be markup.
 */
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "recording/writer.h"
#include "support/random.h"

#define START (5 * NS_PER_S)
#define MOST_THREADS 3 /* on each CPU */
#define SMALL_MACHINE 16

struct tides {
	int cpus, frequencies;
	uint64_t round_ns, random;
	struct event *events;
	size_t count;
};

static const char *const names[] = {"</script><b>", "<!--<script>", "<img src=x>",
				    "\"'&amp;\\",   "\xff\x1b[2J",  "worker"};

static void describe(struct stream_info *info, int cpus)
{
	static const char *const events[] = {"cycles", "instructions"};
	struct machine *machine = &info->machine;
	struct counter_layout *layout = &info->counters;
	struct cpuset all = {0}, halves[2] = {0};

	for (int cpu = 0; cpu < cpus; cpu++) {
		cpuset_add(&all, cpu);
		cpuset_add(&halves[cpu >= cpus / 2], cpu);
	}
	machine_set_cpus(machine, &all);
	for (uint32_t half = 0; half < 2; half++) {
		machine_add_cluster(machine, &halves[half])->capacity = 512 * (half + 1);
		if (cpus <= SMALL_MACHINE)
			machine_add_domain(machine, &halves[half]);
	}
	for (int cpu = 0; cpu < cpus; cpu++) {
		struct cpuset alone = {0};

		cpuset_add(&alone, cpu);
		if (cpus > SMALL_MACHINE)
			machine_add_domain(machine, &alone);
		machine->cpus[cpu].idle_state_count = 2;
		TEXT_COPY(machine->cpus[cpu].idle_states[0].name, "WFI");
		TEXT_COPY(machine->cpus[cpu].idle_states[1].name, "<i>off</i>");
	}
	machine_finish(machine);
	TEXT_COPY(machine->model, "</title><img src=//example.invalid/a>");
	TEXT_COPY(info->transport, "perf");
	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		info->measures[measure].source = SOURCE_TRACEPOINT;
	info->argv = xcalloc(2, sizeof(*info->argv));
	info->argv[0] = xstrdup("</script><script>console.log(1)</script><!--");

	layout->scope = COUNTS_CPUS;
	for (uint32_t i = 0; i < ARRAY_SIZE(events); i++) {
		*ARRAY_PUSH(layout->counters, layout->counter_count) = (struct counter){
			.name = xstrdup(events[i]), .canonical = xstrdup(events[i]), .scale = 1};
		for (int cpu = 0; cpu < cpus; cpu++)
			*ARRAY_PUSH(layout->slots, layout->slot_count) =
				(struct counter_slot){.counter = i,
						      .cpu = cpu,
						      .cluster = machine->cpus[cpu].cluster,
						      .target = NO_INDEX};
	}
	*ARRAY_PUSH(layout->metrics, layout->metric_count) =
		(struct metric){xstrdup("ipc"), xstrdup("per cycle"),
				xstrdup("instructions / cycles"), xstrdup("instructions")};
}

static struct event *add(struct tides *tides, uint64_t time, enum event_kind kind, int cpu,
			 uint32_t tid)
{
	struct event *event = ARRAY_PUSH(tides->events, tides->count);

	*event = event_at(time, kind, cpu, tid);
	return event;
}

static uint32_t tid_of(int cpu, uint32_t thread)
{
	return 100 + (uint32_t)cpu * MOST_THREADS + thread;
}

static void take_snapshot(struct tides *tides, uint64_t time)
{
	add(tides, time, EVENT_SNAPSHOT_BEGIN, 0, 0);
	for (uint32_t i = 0; i < (uint32_t)tides->cpus * MOST_THREADS; i++)
		TEXT_COPY(add(tides, time, EVENT_THREAD_NAME, 0, tid_of(0, i))->name,
			  names[i / 2 % ARRAY_SIZE(names)]);
	add(tides, time, EVENT_SNAPSHOT_END, 0, 0)->lists_threads = 1;
}

static void add_switch(struct tides *tides, uint64_t time, int cpu, uint32_t from, uint32_t to)
{
	struct event *event = add(tides, time, EVENT_SWITCH, cpu, from);

	event->next_tid = to;
	event->state = from ? LEAVES_SLEEPING : LEAVES_RUNNABLE;
}

static void work(struct tides *tides, uint64_t time, int cpu, double progress)
{
	bool big = cpu >= tides->cpus / 2;
	double tide = 0.5 - 0.5 * cos(progress * 14 - 4.0 * cpu / tides->cpus);
	double load = 0.02 + tide * (0.75 + (double)random_below(&tides->random, 200) / 1000);
	uint32_t threads = 1 + (uint32_t)(load * load * MOST_THREADS), running = 0;
	uint64_t slice = (uint64_t)(load * (double)tides->round_ns) / threads;
	uint32_t khz = 400000 + (big ? 2400000 : 1200000) / (uint32_t)tides->frequencies *
					(1 + (uint32_t)(load * tides->frequencies));
	uint64_t cycles = (uint64_t)(load * (double)tides->round_ns * khz / 1e6);

	add(tides, time, EVENT_FREQUENCY, cpu, 0)->khz = khz;
	add(tides, time, EVENT_IDLE, cpu, 0)->idle_state = IDLE_EXIT;
	for (uint32_t thread = 0; thread < threads; thread++)
		add(tides, time, EVENT_WAKEUP, cpu, tid_of(cpu, thread));
	for (uint32_t thread = 0; thread < threads; running = tid_of(cpu, thread++))
		add_switch(tides, time + thread * slice, cpu, running, tid_of(cpu, thread));
	add_switch(tides, time + threads * slice, cpu, running, 0);
	add(tides, time + threads * slice, EVENT_IDLE, cpu, 0)->idle_state =
		(double)random_below(&tides->random, 100) > load * 100;
	for (int counter = 0; counter < 2; counter++)
		add(tides, time + tides->round_ns, EVENT_COUNT, 0,
		    (uint32_t)(counter * tides->cpus + cpu))
			->count = (struct count){
			counter ? (uint64_t)((double)cycles * (0.6 + big + tide / 2)) : cycles,
			tides->round_ns, tides->round_ns};
}

static void disturb(struct tides *tides, uint64_t time, uint64_t percent)
{
	if (percent == 30) {
		add(tides, time, EVENT_GAP_BEGIN, EVERY_CPU, 0);
		*ARRAY_PUSH(tides->events, tides->count) =
			event_total(time + 1, TOTAL_LOST_EVENTS, 0, 0, 1234);
	}
	if (percent == 33 || percent == 65)
		add(tides, time, EVENT_GAP_END, percent == 33 ? EVERY_CPU : tides->cpus - 1, 0);
	if (percent == 50)
		add(tides, time, EVENT_CPU_OFFLINE, tides->cpus - 1, 0);
	if (percent == 80 || percent == 84)
		add(tides, time, percent == 80 ? EVENT_SUSPEND : EVENT_RESUME, 0, 0);
	if (percent == 33 || percent == 50 || percent == 65 || percent == 84)
		take_snapshot(tides, time);
}

static int by_time(const void *a, const void *b)
{
	const struct event *first = *(struct event *const *)a, *second = *(struct event *const *)b;

	return COMPARE(first->time, second->time) ?: COMPARE(first, second);
}

static struct error *flush(struct tides *tides, struct sink *sink)
{
	AUTO_FREE struct event **order = xcalloc(tides->count, sizeof(*order));

	for (size_t i = 0; i < tides->count; i++)
		order[i] = &tides->events[i];
	qsort(order, tides->count, sizeof(*order), by_time);
	for (size_t i = 0; i < tides->count; i++)
		TRY(sink->events(sink, order[i], 1));
	free(TAKE(tides->events));
	tides->count = 0;
	return NULL;
}

static struct error *generate(struct tides *tides, struct sink *sink, uint64_t rounds)
{
	take_snapshot(tides, START);
	add(tides, START, EVENT_WINDOW_OPEN, 0, 0);
	for (uint64_t round = 0; round < rounds; round++) {
		uint64_t time = START + round * tides->round_ns, percent = round * 100 / rounds;
		bool silent = (percent >= 30 && percent < 33) || (percent >= 80 && percent < 84);
		int online = tides->cpus - (percent >= 50 && percent < 65);

		if (round && percent != (round - 1) * 100 / rounds)
			disturb(tides, time, percent);
		for (int cpu = 0; !silent && cpu < online; cpu++)
			work(tides, time, cpu, (double)round / (double)rounds);
		TRY(flush(tides, sink));
	}
	add(tides, START + rounds * tides->round_ns, EVENT_WINDOW_CLOSE, 0, 0);
	return flush(tides, sink);
}

static struct error *record(char **argv, struct stream_info *info, struct recording_writer *writer)
{
	struct sink *sink = recording_writer_sink(writer);
	int64_t cpus, rounds, frequencies;
	uint64_t duration;

	TRY(parse_integer(argv[1], 2, MAX_CPUS, &cpus));
	TRY(parse_duration(argv[2], &duration));
	TRY(parse_integer(argv[3], 100, INT32_MAX, &rounds));
	TRY(parse_integer(argv[4], 1, 500, &frequencies));
	struct tides tides = {.cpus = (int)cpus,
			      .frequencies = (int)frequencies,
			      .round_ns = duration / (uint64_t)rounds,
			      .random = 1};

	describe(info, tides.cpus);
	TRY(sink->begin(sink, info));
	TRY(generate(&tides, sink, (uint64_t)rounds));
	return recording_writer_finish(writer);
}

int main(int argc, char **argv)
{
	struct stream_info info = {0};
	struct recording_writer *writer = recording_writer_new(STDOUT_FILENO);
	AUTO_ERROR struct error *err =
		argc == 5 ? record(argv, &info, writer)
			  : error_new("usage: record-tides CPUS DURATION ROUNDS FREQUENCIES");

	if (err)
		fprintf(stderr, "record-tides: %s\n", err->message);
	recording_writer_free(writer);
	stream_info_deinit(&info);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
