#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "render/prometheus.h"
#include "support/clockwork.h"
#include "support/unit.h"

struct fixture {
	struct clockwork clockwork;
	struct prometheus prometheus;
	struct analysis *analysis;
	char *text;
};

static int set_up(void **state)
{
	struct fixture *fixture = xcalloc(1, sizeof(*fixture));

	clockwork_init(&fixture->clockwork, 8);
	fixture->analysis = analysis_new(&(struct analysis_options){
		.on_step = prometheus_on_step, .context = &fixture->prometheus});
	*state = fixture;
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	analysis_free(fixture->analysis);
	prometheus_deinit(&fixture->prometheus);
	clockwork_deinit(&fixture->clockwork);
	free(fixture->text);
	free(fixture);
	return 0;
}

static void begin(struct fixture *fixture)
{
	assert_ok(clockwork_begin(&fixture->clockwork, analysis_sink(fixture->analysis)));
}

static void tick(struct fixture *fixture)
{
	size_t size;

	assert_ok(clockwork_tick(&fixture->clockwork));
	free(fixture->text);
	struct findings total = analysis_findings(fixture->analysis);
	FILE *file = open_memstream(&fixture->text, &size);

	prometheus_write(file, &fixture->prometheus, &total);
	fclose(file);
}

/* The sum of the samples whose lines begin so. Their number goes to `count`. */
static double sum_of(const struct fixture *fixture, const char *start, int *count)
{
	AUTO_FREE char *needle = xasprintf("\ncpudwell_%s", start);
	double sum = 0;

	*count = 0;
	for (const char *line = fixture->text; (line = strstr(line, needle)); line++, ++*count)
		sum += strtod(memrchr(line, ' ', 1 + strcspn(line + 1, "\n")), NULL);
	return sum;
}

/* A negative value stands for no sample. */
static void expect(const struct fixture *fixture, const char *start, double value)
{
	int count;
	double sum = sum_of(fixture, start, &count);

	if (value < 0 ? count : !count || fabs(sum - value) > 1e-9)
		fail_msg("%s: %d samples add up to %.9f, not %.9f", start, count, sum, value);
}

static void totals_are_those_of_the_machine(void **state)
{
	struct fixture *f = *state;

	begin(f);
	tick(f);
	tick(f);
	assert_true(text_starts_with(f->text, PROMETHEUS_SIGNATURE));
	expect(f, "measured_seconds_total", 2);
	expect(f, "cpu_seconds_total{cpu=\"1\",activity=\"busy\"}", 0.8);
	expect(f, "cpu_frequency_seconds_total{cpu=\"1\",khz=\"2000000\"}", 1.8);
	expect(f, "cpu_active_frequency_seconds_total{cpu=\"1\",khz=\"2000000\"}", 0.6);
	expect(f, "cpu_requested_cycles_total{cpu=\"1\"}", 0.2 * 500e6 + 0.6 * 2000e6);
	expect(f, "cpu_idle_seconds_total{cpu=\"1\",state=\"1\",name=\"cpu-off\"}", 1.2);
	expect(f, "cpu_idle_seconds_total{cpu=\"1\",state=\"0\",name=\"WFI\"}", 0);
	expect(f, "cpu_depth_seconds_total{cpu=\"3\",depth=\"2\"}", 0.8);
	expect(f, "cpu_runnable_seconds_total{cpu=\"3\"}", 2.4);
	expect(f, "cluster_depth_seconds_total{cpu_cluster=\"little\",depth=\"3-4\"}", 0.4);
	expect(f, "cluster_depth_seconds_total{cpu_cluster=\"little\",depth=\"5-8\"}", 0.4);
	expect(f, "cpu_events_total{cpu=\"7\",event=\"cycles\"}", 2 * CLOCKWORK_CYCLES);
}

static void every_breakdown_adds_up_and_names_what_is_missing(void **state)
{
	static const char *const names[] = {"", "frequency_", "idle_", "depth_"};
	struct fixture *f = *state;

	begin(f);
	clockwork_add(&f->clockwork, event_at(0, EVENT_GAP_BEGIN, EVERY_CPU, 0));
	tick(f);
	for (int cpu = 0; cpu < 8; cpu++) {
		for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
			AUTO_FREE char *start =
				xasprintf("cpu_%sseconds_total{cpu=\"%d\"", names[i], cpu);

			expect(f, start, 1);
		}
	}
	expect(f, "cpu_depth_seconds_total{cpu=\"5\",depth=\"offline\"}", 1);
	expect(f, "cpu_frequency_seconds_total{cpu=\"6\",khz=\"unknown\"}", 1);
	expect(f, "system_depth_seconds_total{depth=\"unknown\"}", 1);
	expect(f, "cpu_events_total{cpu=\"6\"", -1);
}

static void add_count(struct fixture *fixture, int cpu, struct count count)
{
	struct event event = event_at(1, EVENT_COUNT, cpu, (uint32_t)cpu);

	event.count = count;
	clockwork_add(&fixture->clockwork, event);
}

/* Scaled over the whole run, these would read 10,000, then 1,001 / 1.1 * 2 and so go down. */
static void multiplexed_counts_never_go_down(void **state)
{
	static const char count[] = "cpu_events_total{cpu=\"6\",event=\"cycles\"}";
	struct fixture *f = *state;

	begin(f);
	add_count(f, 6, (struct count){1000, NS_PER_S, NS_PER_S / 10});
	tick(f);
	expect(f, count, 10000);
	add_count(f, 6, (struct count){1, NS_PER_S, NS_PER_S});
	tick(f);
	expect(f, count, 10001);
	add_count(f, 6, (struct count){0, NS_PER_S, 0});
	tick(f);
	expect(f, count, 10001);
	expect(f, "cpu_event_seconds_total{cpu=\"6\",event=\"cycles\",status=\"counted\"}", 1.1);
	expect(f, "cpu_event_seconds_total{cpu=\"6\",event=\"cycles\",status=\"estimated\"}", 0.9);
	expect(f, "cpu_event_seconds_total{cpu=\"6\",event=\"cycles\",status=\"unknown\"}", 1);
}

static void endless_frequencies_make_a_bounded_set_of_labels(void **state)
{
	struct fixture *f = *state;
	int count;

	begin(f);
	for (uint32_t i = 1; i <= 500; i++) {
		struct event event = event_at(i * NS_PER_MS, EVENT_FREQUENCY, 0, 0);

		event.khz = 600000 + i;
		clockwork_add(&f->clockwork, event);
	}
	tick(f);
	expect(f, "cpu_frequency_seconds_total{cpu=\"0\"", 1);
	assert_true(sum_of(f, "cpu_frequency_seconds_total{cpu=\"0\",khz=\"other\"", &count) > 0.5);
	sum_of(f, "cpu_frequency_seconds_total{cpu=\"0\"", &count);
	assert_in_range(count, 100, PROMETHEUS_MOST_FREQUENCIES + 4);
}

static void labels_stay_text_and_series_stay_unique(void **state)
{
	struct fixture *f = *state;
	struct counter *counters = f->clockwork.info.counters.counters;

	TEXT_COPY(f->clockwork.info.machine.cpus[0].idle_states[0].name, "a\"b\\c\nd\xff");
	free(counters[1].name);
	counters[1].name = xstrdup(counters[0].name);
	begin(f);
	tick(f);
	expect(f, "cpu_idle_seconds_total{cpu=\"0\",state=\"0\",name=\"a\\\"b\\\\c?d?\"}", 0.8);
	expect(f, "cpu_events_total{cpu=\"0\",event=\"cycles\"}", CLOCKWORK_CYCLES);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(totals_are_those_of_the_machine),
		TEST(every_breakdown_adds_up_and_names_what_is_missing),
		TEST(multiplexed_counts_never_go_down),
		TEST(endless_frequencies_make_a_bounded_set_of_labels),
		TEST(labels_stay_text_and_series_stay_unique),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
