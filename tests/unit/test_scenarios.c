/* Short stories, replayed, for what no emulated board can be made to do on cue. Times are in ms. */
#include <math.h>

#include "analysis/analysis.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "render/text.h"
#include "report/report.h"
#include "support/unit.h"

#define ACTIVE IDLE_EXIT

/* Four CPUs in two clusters, which are also the frequency domains. */
static struct stream_info info;
static struct analysis_options options;
static struct analysis *analysis;
static struct value *report;
static uint64_t now;

static void at(double ms)
{
	now = (uint64_t)((1000 + ms) * 1e6);
}

static void feed(struct event event)
{
	if (!analysis) {
		analysis = analysis_new(&options);
		assert_ok(analysis_sink(analysis)->begin(analysis_sink(analysis), &info));
	}
	event.time = now;
	assert_ok(analysis_sink(analysis)->events(analysis_sink(analysis), &event, 1));
}

#define EVENT(kind_, ...) feed((struct event){.kind = EVENT_##kind_, __VA_ARGS__})
#define SWITCH(cpu_, from, how, to)                                                                \
	EVENT(SWITCH, .cpu = cpu_, .tid = from, .state = LEAVES_##how, .next_tid = to)
#define WAKE(cpu_, tid_) EVENT(WAKEUP, .cpu = cpu_, .tid = tid_)
#define IDLE(cpu_, state_) EVENT(IDLE, .cpu = cpu_, .idle_state = state_)
#define TOTAL(kind, cpu, key, value) feed(event_total(0, TOTAL_##kind, cpu, key, value))

static int set_up(void **unused)
{
	(void)unused;
	machine_set_cpus(&info.machine, &(struct cpuset){{0xf}});
	for (uint32_t half = 0; half < 2; half++) {
		struct cpuset cpus = {{3U << 2 * half}};

		machine_add_cluster(&info.machine, &cpus)->capacity = 512U << half;
		machine_add_domain(&info.machine, &cpus)->highest_khz = 1400000;
	}
	for (int cpu = 0; cpu < 4; cpu++) {
		info.machine.cpus[cpu].idle_state_count = 2;
		info.machine.cpus[cpu].idle_states[0] = (struct idle_state){"WFI", 0};
		info.machine.cpus[cpu].idle_states[1] = (struct idle_state){"off", 10 * NS_PER_MS};
	}
	machine_finish(&info.machine);
	TEXT_COPY(info.transport, "a story");
	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		info.measures[measure].source = SOURCE_TRACEPOINT;
	at(0);
	return 0;
}

static int tear_down(void **unused)
{
	(void)unused;
	value_free(TAKE(report));
	analysis_free(TAKE(analysis));
	stream_info_deinit(&info);
	options = (struct analysis_options){0};
	return 0;
}

static void snapshot(void)
{
	EVENT(SNAPSHOT_BEGIN);
	EVENT(STATE_FREQUENCY, .cpu = 0, .khz = 1400000);
	EVENT(STATE_FREQUENCY, .cpu = 2, .khz = 600000);
	EVENT(STATE_LIMITS, .cpu = 0, .limits = {400000, 1400000});
	EVENT(SNAPSHOT_END, .lists_threads = 1);
}

static void open_on_idle_machine(void)
{
	for (uint16_t cpu = 0; cpu < 4; cpu++)
		IDLE(cpu, 0);
	snapshot();
	EVENT(WINDOW_OPEN);
}

static void start_thread(uint16_t cpu, uint32_t tid)
{
	WAKE(cpu, tid);
	IDLE(cpu, ACTIVE);
	SWITCH(cpu, 0, RUNNABLE, tid);
}

static void close_at(double ms)
{
	at(ms);
	EVENT(WINDOW_CLOSE);

	struct findings findings = analysis_findings(analysis);

	report = report_build(&findings, &(struct report_options){0});
}

static void give_kernel_span(double ms)
{
	at(ms);
	TOTAL(KERNEL_SPAN_NS, 0, 0, (uint64_t)(ms * 1e6));
}

static const struct value *cpu(size_t number)
{
	return value_at(value_get(report, "cpus"), number);
}

static bool text_says(const char *words)
{
	AUTO_FREE char *text = NULL;
	size_t size;
	struct page page = {.file = open_memstream(&text, &size)};

	text_report(&page, report, &(struct text_options){0});
	fclose(page.file);
	for (char *newline; (newline = strchr(text, '\n'));)
		*newline = ' ';
	return strstr(text, words);
}

#define assert_ms(record, path, ms)                                                                \
	assert_int_equal((int64_t)value_or_zero(record, path), (int64_t)((ms)*1e6))
#define assert_number(record, path, number)                                                        \
	assert_true(fabs(value_number(record, path) - (number)) < 1e-6)

static void a_change_that_races_the_first_read_is_kept(void **unused)
{
	(void)unused;
	EVENT(SNAPSHOT_BEGIN);
	EVENT(FREQUENCY, .cpu = 1, .khz = 800000);
	EVENT(STATE_FREQUENCY, .cpu = 0, .khz = 400000);
	EVENT(STATE_FREQUENCY, .cpu = 2, .khz = 600000);
	EVENT(SNAPSHOT_END, .lists_threads = 1);
	EVENT(WINDOW_OPEN);
	close_at(100);
	assert_ms(cpu(0), "frequency_ns.800000", 100);
	assert_ms(cpu(3), "frequency_ns.600000", 100);
}

static void the_last_frequency_runs_to_the_end(void **unused)
{
	(void)unused;
	open_on_idle_machine();
	at(10);
	EVENT(FREQUENCY, .cpu = 3, .khz = 1000000);
	at(90);
	EVENT(FREQUENCY, .cpu = 0, .khz = 400000);
	close_at(100);
	assert_ms(cpu(2), "frequency_ns.1000000", 90);
	assert_ms(cpu(1), "frequency_ns.400000", 10);
	assert_ms(cpu(2), "frequency_active_ns.1000000", 0);
}

static void a_cpu_that_never_shows_its_idle_state_has_none(void **unused)
{
	(void)unused;
	snapshot();
	EVENT(WINDOW_OPEN);
	close_at(100);
	assert_ms(cpu(1), "idle_ns.unknown", 100);
	assert_null(value_get(report, "system.all_idle_ns"));
}

static void hardware_frequencies_are_measured_and_never_claimed(void **unused)
{
	(void)unused;
	info.machine.domains[0].silent = info.machine.domains[1].silent = true;
	info.measures[MEASURE_FREQUENCY] =
		(struct provenance){SOURCE_MEASURED, "hardware picks it"};
	open_on_idle_machine();
	EVENT(FREQUENCY, .cpu = 0, .khz = 1400000);
	at(100);
	TOTAL(CYCLES_SPAN_NS, 0, 0, 100 * NS_PER_MS);
	TOTAL(CYCLES, 0, 0, 90000000);
	TOTAL(CYCLES_NS, 0, 0, 30 * NS_PER_MS);
	close_at(100);
	assert_ms(cpu(0), "frequency_ns.unknown", 100);
	assert_number(cpu(0), "delivered_khz", 3000000);
	assert_null(value_get(cpu(1), "delivered_khz"));
	assert_true(text_says("Frequency is a measured average"));
}

static void firmware_throttling_is_flagged_and_boost_is_not(void **unused)
{
	(void)unused;
	open_on_idle_machine();
	start_thread(0, 10);
	start_thread(2, 11);
	at(50);
	start_thread(1, 12);
	at(100);
	TOTAL(CYCLES_SPAN_NS, 0, 0, 100 * NS_PER_MS);
	TOTAL(CYCLES, 0, 0, 120000000);
	TOTAL(CYCLES, 1, 0, 140000000); /* it counted through 50 ms of idle */
	TOTAL(CYCLES, 2, 0, 70000000);
	close_at(100);
	assert_number(cpu(0), "active_khz", 1400000);
	assert_number(cpu(0), "delivered_khz", 1200000);
	assert_number(cpu(0), "delivered_below_requested", 1);
	assert_null(value_get(cpu(1), "delivered_khz"));
	assert_number(cpu(2), "delivered_khz", 700000);
	assert_number(cpu(2), "delivered_below_requested", 0);
	assert_true(text_says("firmware may be throttling"));
}

static void a_cap_explains_a_low_clock(void **unused)
{
	(void)unused;
	open_on_idle_machine();
	at(25);
	EVENT(FREQUENCY_LIMITS, .cpu = 0, .limits = {400000, 800000});
	close_at(100);
	assert_ms(cpu(1), "capped_ns.800000", 75);
	assert_true(text_says("capped the clock for 75% of the time, as low as 800 MHz"));
}

static void nested_idle_events_count_once_and_short_sleeps_are_told(void **unused)
{
	(void)unused;
	open_on_idle_machine();
	IDLE(0, ACTIVE);
	IDLE(0, 1);
	at(0.001);
	IDLE(0, 0);
	at(5);
	IDLE(0, ACTIVE);
	IDLE(0, ACTIVE);
	IDLE(0, 1);
	at(50);
	IDLE(0, ACTIVE);
	close_at(100);
	assert_ms(cpu(0), "idle_ns.1", 50);
	assert_number(value_at(value_get(cpu(0), "idle_states"), 1), "entries", 2);
	assert_number(value_at(value_get(cpu(0), "idle_states"), 1), "too_short", 1);
	assert_number(report, "quality.repairs", 0);
}

static void a_remote_wakeup_raises_only_its_target(void **unused)
{
	(void)unused;
	open_on_idle_machine();
	start_thread(0, 10);
	at(40);
	EVENT(MIGRATE, .cpu = 3, .tid = 11);
	at(50);
	WAKE(3, 11);
	WAKE(3, 11);
	WAKE(0, 10);
	close_at(100);
	assert_ms(cpu(0), "depth_ns.1", 100);
	assert_ms(cpu(3), "depth_ns.1", 50);
	assert_ms(cpu(3), "runnable_on_idle_ns", 50);
	assert_ms(cpu(1), "depth_ns.0", 100);
	assert_ms(report, "system.depth_ns.2", 50);
}

static void a_missed_switch_makes_only_its_span_and_cpu_unknown(void **unused)
{
	(void)unused;
	open_on_idle_machine();
	start_thread(1, 20);
	at(10);
	start_thread(0, 10);
	WAKE(0, 11);
	at(30);
	SWITCH(0, 11, SLEEPING, 0);
	IDLE(0, 0);
	close_at(100);
	assert_number(report, "quality.repairs", 1);
	assert_ms(cpu(0), "depth_ns.unknown", 20);
	assert_ms(cpu(0), "depth_ns.0", 80);
	assert_ms(cpu(1), "depth_ns.1", 100);
	assert_ms(report, "system.depth_ns.unknown", 20);
	assert_ms(report, "system.depth_ns.1", 80);
}

static void a_switch_before_its_wakeup_leaves_no_trace_on_depth(void **unused)
{
	(void)unused;
	open_on_idle_machine();
	at(10);
	IDLE(0, ACTIVE);
	at(11);
	SWITCH(0, 0, RUNNABLE, 10);
	WAKE(0, 10);
	at(20);
	SWITCH(0, 10, SLEEPING, 0);
	close_at(100);
	assert_number(report, "quality.repairs", 1);
	assert_ms(cpu(0), "depth_ns.unknown", 1);
	assert_ms(cpu(0), "depth_ns.1", 9);
	assert_ms(cpu(0), "depth_ns.0", 90);
}

static void our_own_missing_wakeup_is_no_repair(void **unused)
{
	(void)unused;
	info.own_tid = 10;
	open_on_idle_machine();
	IDLE(0, ACTIVE);
	SWITCH(0, 0, RUNNABLE, 10);
	close_at(100);
	assert_number(report, "quality.repairs", 0);
}

static void a_thread_that_runs_exec_takes_its_leaders_id(void **unused)
{
	(void)unused;
	open_on_idle_machine();
	EVENT(THREAD_PROCESS, .tid = 10, .pid = 10);
	EVENT(COMMAND_THREAD, .tid = 10);
	start_thread(0, 10);
	EVENT(FORK, .tid = 11, .fork = {10, 1});
	start_thread(1, 11);
	at(10);
	SWITCH(0, 10, DEAD, 0);
	at(20);
	SWITCH(1, 10, SLEEPING, 0);
	at(30);
	WAKE(1, 10);
	SWITCH(1, 0, RUNNABLE, 10);
	EVENT(EXEC, .cpu = 1, .tid = 10, .old_tid = 11);
	close_at(100);
	assert_number(report, "quality.repairs", 0);
	assert_ms(report, "command.run_ns", 100);
}

static void a_gap_hides_every_queue_but_only_its_own_sleep(void **unused)
{
	(void)unused;
	open_on_idle_machine();
	at(10);
	EVENT(GAP_BEGIN, .cpu = 1);
	at(30);
	EVENT(GAP_END, .cpu = 1);
	TOTAL(LOST_EVENTS, 0, 0, 7);
	IDLE(1, 0);
	snapshot();
	close_at(100);
	assert_ms(cpu(3), "depth_ns.unknown", 20);
	assert_ms(cpu(3), "frequency_ns.unknown", 20);
	assert_ms(cpu(3), "idle_ns.0", 100);
	assert_ms(cpu(1), "idle_ns.unknown", 20);
	assert_true(text_says("7 lost"));

	AUTO_ERROR struct error *strict = report_strict(report);
	assert_non_null(strict);
}

static void suspend_is_nobodys_run_time(void **unused)
{
	(void)unused;
	open_on_idle_machine();
	EVENT(COMMAND_THREAD, .tid = 10);
	start_thread(0, 10);
	at(10);
	EVENT(SUSPEND);
	at(90);
	EVENT(RESUME);
	close_at(100);
	assert_ms(cpu(2), "idle_ns.suspended", 80);
	assert_ms(report, "system.depth_ns.suspended", 80);
	assert_ms(report, "command.run_ns", 20);
}

static void kernel_ticks_are_fitted_to_the_window(void **unused)
{
	(void)unused;
	info.measures[MEASURE_FREQUENCY].source = info.measures[MEASURE_IDLE].source =
		SOURCE_KERNEL_TOTALS;
	info.measures[MEASURE_DEPTH].source = SOURCE_NONE;
	EVENT(WINDOW_OPEN);
	give_kernel_span(1000);
	TOTAL(FREQUENCY_NS, 0, 400000, 330 * NS_PER_MS);
	TOTAL(FREQUENCY_NS, 0, 800000, 660 * NS_PER_MS);
	TOTAL(FREQUENCY_NS, 2, 600000, 500 * NS_PER_MS);
	TOTAL(IDLE_NS, 1, 1, 700 * NS_PER_MS);
	close_at(1000);
	assert_ms(cpu(1), "frequency_ns.400000", 333.333333);
	assert_ms(cpu(1), "frequency_ns.unknown", 0);
	assert_ms(cpu(3), "frequency_ns.unknown", 500);
	assert_ms(cpu(1), "idle_ns.active", 300);
	assert_ms(cpu(0), "idle_ns.unknown", 1000);
	assert_null(value_get(cpu(0), "busy_ns"));
}

static void the_self_check_names_what_disagrees(void **unused)
{
	(void)unused;
	open_on_idle_machine();
	give_kernel_span(1000);
	TOTAL(IDLE_NS, 0, 0, 999 * NS_PER_MS);
	TOTAL(IDLE_NS, 1, 0, 900 * NS_PER_MS);
	TOTAL(FREQUENCY_NS, 2, 600000, 900 * NS_PER_MS);
	TOTAL(SWITCHES_AT_LEAST, 0, 0, 500);
	TOTAL(SWITCHES_AT_MOST, 0, 0, 510);
	close_at(1000);
	assert_int_equal(value_count(value_get(report, "quality.self_check.disagreements")), 3);
	assert_true(
		text_says("Disagrees with the kernel's totals: 0 context switches were traced"));

	AUTO_ERROR struct error *strict = report_strict(report);
	assert_non_null(strict);
}

static void a_part_of_the_window_and_of_the_machine(void **unused)
{
	(void)unused;
	options = (struct analysis_options){.from_ns = 20 * NS_PER_MS,
					    .to_ns = 60 * NS_PER_MS,
					    .cpus = &(struct cpuset){{1}},
					    .pid = 10};
	open_on_idle_machine();
	start_thread(0, 10);
	start_thread(1, 11);
	at(50);
	SWITCH(0, 10, SLEEPING, 0);
	give_kernel_span(100);
	close_at(100);
	assert_ms(report, "window.duration_ns", 40);
	assert_ms(report, "system.depth_ns.1", 30);
	assert_ms(report, "command.run_ns", 30);
	assert_int_equal(value_count(value_get(report, "threads")), 1);
	assert_true(value_is(report, "quality.self_check.status", "not_checked"));
}

#define STORY(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		STORY(a_change_that_races_the_first_read_is_kept),
		STORY(the_last_frequency_runs_to_the_end),
		STORY(a_cpu_that_never_shows_its_idle_state_has_none),
		STORY(hardware_frequencies_are_measured_and_never_claimed),
		STORY(firmware_throttling_is_flagged_and_boost_is_not),
		STORY(a_cap_explains_a_low_clock),
		STORY(nested_idle_events_count_once_and_short_sleeps_are_told),
		STORY(a_remote_wakeup_raises_only_its_target),
		STORY(a_missed_switch_makes_only_its_span_and_cpu_unknown),
		STORY(a_switch_before_its_wakeup_leaves_no_trace_on_depth),
		STORY(our_own_missing_wakeup_is_no_repair),
		STORY(a_thread_that_runs_exec_takes_its_leaders_id),
		STORY(a_gap_hides_every_queue_but_only_its_own_sleep),
		STORY(suspend_is_nobodys_run_time),
		STORY(kernel_ticks_are_fitted_to_the_window),
		STORY(the_self_check_names_what_disagrees),
		STORY(a_part_of_the_window_and_of_the_machine),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
