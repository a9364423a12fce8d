/*
 * Counts in spans whose ends fall between readings. Each CPU works in random bursts. Its "work"
 * counter gains one for each nanosecond awake, and its "clock" one for each nanosecond, so the true
 * count of any span is known from the idle time that is reported beside it.
 */
#include <math.h>

#include "analysis/analysis.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "report/report.h"
#include "support/random.h"
#include "support/unit.h"

#define CPUS 3
#define START NS_PER_S
#define SEEDS 40

enum {
	WORK,
	CLOCK
};

static struct stream_info info;
static struct event *events;
static size_t event_count;
static struct value **steps;
static size_t step_count;

static struct cpu {
	bool awake;
	uint64_t since, work, read_at;
} cpus[CPUS];

static void add_counter(const char *name, const char *unit)
{
	struct counter_layout *layout = &info.counters;

	for (int cpu = 0; cpu < CPUS; cpu++)
		*ARRAY_PUSH(layout->slots, layout->slot_count) = (struct counter_slot){
			.counter = (uint32_t)layout->counter_count, .cpu = cpu, .target = NO_INDEX};
	*ARRAY_PUSH(layout->counters, layout->counter_count) =
		(struct counter){.name = xstrdup(name),
				 .canonical = xstrdup(name),
				 .unit = unit ? xstrdup(unit) : NULL,
				 .scale = 1};
}

static struct event *emit(uint64_t time, enum event_kind kind, int cpu, uint32_t tid)
{
	struct event *event = ARRAY_PUSH(events, event_count);

	*event = event_at(time, kind, cpu, tid);
	return event;
}

static void set_awake(int number, uint64_t time, bool awake)
{
	struct cpu *cpu = &cpus[number];

	cpu->work += cpu->awake ? time - cpu->since : 0;
	cpu->since = time;
	if (cpu->awake != awake)
		emit(time, EVENT_IDLE, number, 0)->idle_state = awake ? IDLE_EXIT : 0;
	cpu->awake = awake;
}

static void read_counters(int number, uint64_t time)
{
	struct cpu *cpu = &cpus[number];
	uint64_t ns = time - cpu->read_at;

	set_awake(number, time, cpu->awake);
	emit(time, EVENT_COUNT, number, WORK * CPUS + number)->count =
		(struct count){cpu->work, ns, ns};
	emit(time, EVENT_COUNT, number, CLOCK * CPUS + number)->count = (struct count){ns, ns, ns};
	cpu->work = 0;
	cpu->read_at = time;
}

static int set_up(void **unused)
{
	(void)unused;
	machine_set_cpus(&info.machine, &(struct cpuset){{(1 << CPUS) - 1}});
	machine_finish(&info.machine);
	info.measures[MEASURE_IDLE].source = SOURCE_TRACEPOINT;
	info.counters.scope = COUNTS_CPUS;
	add_counter("cycles", NULL);
	add_counter("cpu-clock", "ns");
	for (int cpu = 0; cpu < CPUS; cpu++) {
		cpus[cpu] = (struct cpu){.since = START, .read_at = START};
		emit(START, EVENT_IDLE, cpu, 0);
	}
	emit(START, EVENT_WINDOW_OPEN, 0, 0);
	return 0;
}

static int tear_down(void **unused)
{
	(void)unused;
	while (step_count)
		value_free(steps[--step_count]);
	free(TAKE(steps));
	free(TAKE(events));
	event_count = 0;
	stream_info_deinit(&info);
	return 0;
}

static void finish(uint64_t time)
{
	for (int cpu = 0; cpu < CPUS; cpu++)
		read_counters(cpu, time);
	emit(time, EVENT_WINDOW_CLOSE, 0, 0);
}

static void work_at_random(uint64_t *seed)
{
	uint64_t time = START;

	while (time < START + 2 * NS_PER_S) {
		int cpu = (int)random_below(seed, CPUS);

		time += 100 * NS_PER_US + random_below(seed, 10 * NS_PER_MS);
		if (cpus[cpu].awake && random_below(seed, 4) == 0)
			read_counters(cpu, time);
		else
			set_awake(cpu, time, !cpus[cpu].awake);
	}
	finish(time + 1);
}

static struct error *keep_step(void *context, const struct findings *step)
{
	(void)context;
	*ARRAY_PUSH(steps, step_count) = report_build_step(step, &(struct report_options){0});
	return NULL;
}

static struct value *analyse(struct analysis_options options)
{
	options.on_step = options.step_ns ? keep_step : NULL;
	struct analysis *analysis = analysis_new(&options);
	struct sink *sink = analysis_sink(analysis);

	assert_ok(sink->begin(sink, &info));
	assert_ok(sink->events(sink, events, event_count));
	struct findings findings = analysis_findings(analysis);
	struct value *report = report_build(&findings, &(struct report_options){0});

	analysis_free(analysis);
	return report;
}

static const struct value *row(const struct value *report, size_t counter)
{
	return value_at(value_get(report, "counters"), counter);
}

static double count_on(const struct value *report, size_t counter, int cpu)
{
	return value_number(row(report, counter), format_label("per_cpu.%d", cpu).text);
}

static void assert_true_counts(const struct value *report)
{
	for (int cpu = 0; cpu < CPUS; cpu++) {
		const struct value *times = value_at(value_get(report, "cpus"), (size_t)cpu);

		assert_int_equal(count_on(report, WORK, cpu),
				 value_number(times, "idle_ns.active"));
		assert_int_equal(count_on(report, CLOCK, cpu),
				 value_number(report, "window.duration_ns"));
	}
}

static void every_span_gets_its_own_share(void **state)
{
	for (uint64_t round = 1; round <= SEEDS; round++) {
		uint64_t seed = round;

		work_at_random(&seed);
		uint64_t from_ns = random_below(&seed, 2) * random_below(&seed, NS_PER_S);
		uint64_t to_ns =
			random_below(&seed, 2) * (from_ns + 1 + random_below(&seed, NS_PER_S));
		uint64_t step_ns = 3 * NS_PER_MS + random_below(&seed, 300 * NS_PER_MS);
		AUTO_VALUE struct value *whole = analyse((struct analysis_options){
			.from_ns = from_ns, .to_ns = to_ns, .step_ns = step_ns});
		double covered_ns = 0;

		assert_true_counts(whole);
		assert_string_equal(value_text(row(whole, WORK), "status"),
				    from_ns || to_ns ? "scaled" : "counted");
		for (size_t i = 0; i < step_count; i++) {
			assert_int_equal(value_number(steps[i], "window.start_ns"),
					 from_ns + covered_ns);
			assert_true_counts(steps[i]);
			assert_true(step_count == 1 ||
				    value_get(row(steps[i], WORK), "interpolated"));
			covered_ns += value_number(steps[i], "window.duration_ns");
		}
		assert_int_equal(covered_ns, value_number(whole, "window.duration_ns"));
		tear_down(state);
		set_up(state);
	}
}

static void work_that_is_read_too_late_is_unknown_and_goes_nowhere_else(void **unused)
{
	(void)unused;
	set_awake(0, START, true);
	set_awake(0, START + 40 * NS_PER_MS, false);
	finish(START + 100 * NS_PER_S);
	AUTO_VALUE struct value *whole = analyse((struct analysis_options){.step_ns = NS_PER_S});

	assert_true_counts(whole);
	assert_int_equal(step_count, 100);
	assert_string_equal(value_text(row(steps[0], WORK), "status"), "not_counted");
	assert_true(isnan(count_on(steps[0], WORK, 0)));
	assert_int_equal(count_on(steps[0], WORK, 1), 0);
	for (size_t i = 1; i < step_count; i++)
		assert_int_equal(value_number(row(steps[i], WORK), "value"), 0);
}

static void a_recording_that_breaks_off_lacks_its_last_counts(void **unused)
{
	(void)unused;
	set_awake(0, START, true);
	read_counters(0, START + NS_PER_S);
	emit(START + 1050 * NS_PER_MS, EVENT_WINDOW_CLOSE, 0, 0)->cut_short = true;
	AUTO_VALUE struct value *whole = analyse((struct analysis_options){0});

	assert_string_equal(value_text(row(whole, WORK), "status"), "scaled");
	assert_int_equal(value_number(row(whole, WORK), "value"), NS_PER_S);
	assert_string_equal(value_text(row(whole, CLOCK), "status"), "not_counted");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(every_span_gets_its_own_share, set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			work_that_is_read_too_late_is_unknown_and_goes_nowhere_else, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(a_recording_that_breaks_off_lacks_its_last_counts,
						set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
