/* From slots to rows. Counter 0 is cycles and 1 is instructions, on two clusters of two CPUs. */
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "report/counters.h"
#include "support/unit.h"

#define CPUS 4

static struct stream_info info;
static struct summary *summary;
static struct value *report;

static void add_counter(const char *name)
{
	struct counter_layout *layout = &info.counters;

	for (int cpu = 0; cpu < CPUS; cpu++)
		*ARRAY_PUSH(layout->slots, layout->slot_count) =
			(struct counter_slot){.counter = (uint32_t)layout->counter_count,
					      .cpu = cpu,
					      .cluster = cpu / 2,
					      .target = NO_INDEX};
	*ARRAY_PUSH(layout->counters, layout->counter_count) =
		(struct counter){.name = xstrdup(name), .canonical = xstrdup(name), .scale = 1};
}

static int set_up(void **state)
{
	(void)state;
	info = (struct stream_info){0};
	machine_set_cpus(&info.machine, &(struct cpuset){{0xf}});
	machine_add_cluster(&info.machine, &(struct cpuset){{0x3}});
	machine_add_cluster(&info.machine, &(struct cpuset){{0xc}});
	machine_finish(&info.machine);
	add_counter("cycles");
	add_counter("instructions");
	*ARRAY_PUSH(info.counters.metrics, info.counters.metric_count) =
		(struct metric){.name = xstrdup("ipc"),
				.unit = xstrdup("per cycle"),
				.formula = xstrdup("instructions / cycles"),
				.beside = xstrdup("instructions")};
	summary = summary_new(&info);
	summary->selected = info.machine.present;
	report = value_new();
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	value_free(report);
	summary_free(summary);
	stream_info_deinit(&info);
	return 0;
}

static void count(int counter, int cpu, uint64_t value, uint64_t wanted_ms, uint64_t running_ms)
{
	summary->counts[counter * CPUS + cpu] =
		(struct span_count){.count = {value, wanted_ms * NS_PER_MS, running_ms * NS_PER_MS},
				    .weight_ns = wanted_ms * NS_PER_MS};
}

static const struct value *first_of(const char *list)
{
	if (!value_first(report))
		report_add_counters(report, &info, summary, &(struct counter_view){0});
	return value_first(value_get(report, list));
}

static void each_cluster_is_scaled_by_itself(void **state)
{
	(void)state;
	count(0, 0, 100, 40, 10);
	count(0, 2, 9000, 60, 60);
	assert_true(value_is(first_of("counters"), "status", "scaled"));
	assert_int_equal(value_number(first_of("counters"), "value"), 9400);
	assert_true(value_is(first_of("counters"), "cluster_status.1", "counted"));
}

static void a_starved_cpu_borrows_its_clusters_rate(void **state)
{
	(void)state;
	count(0, 0, 100, 10, 10);
	count(0, 1, 0, 5, 0);
	count(0, 2, 9000, 10, 10);
	assert_int_equal(value_number(first_of("counters"), "value"), 9150);
	assert_null(value_get(first_of("counters"), "per_cpu.1"));
}

static void a_starved_cluster_leaves_the_total_unknown(void **state)
{
	(void)state;
	count(0, 0, 0, 10, 0);
	count(0, 2, 9000, 10, 10);
	assert_true(value_is(first_of("counters"), "status", "not_counted"));
	assert_null(value_get(first_of("counters"), "value"));
	assert_int_equal(value_number(first_of("counters"), "per_cluster.1"), 9000);
}

static void a_dead_counter_is_flagged_and_gives_no_ratio(void **state)
{
	(void)state;
	count(0, 0, 0, 50, 50);
	count(1, 0, 700, 50, 50);
	count(0, 2, 1000, 50, 50);
	count(1, 2, 2000, 50, 50);
	assert_null(value_get(first_of("counters"), "value"));
	assert_non_null(strstr(value_text(first_of("counters"), "reason"),
			       "dead: it stayed at 0 on CPU 0"));
	assert_null(value_get(first_of("metrics"), "value"));
	assert_null(value_get(first_of("metrics"), "per_cluster.0"));
	assert_int_equal(value_number(first_of("metrics"), "per_cluster.1"), 2);
}

static void a_ratio_never_mixes_clusters(void **state)
{
	(void)state;
	info.counters.slots[0].unsupported = xstrdup("no such event");
	info.counters.slots[1].unsupported = xstrdup("no such event");
	count(1, 0, 700, 50, 50);
	count(0, 2, 1000, 50, 50);
	count(1, 2, 2000, 50, 50);
	assert_true(value_is(first_of("counters"), "cluster_status.0", "not_supported"));
	assert_non_null(value_text(first_of("counters"), "reason"));
	assert_null(value_get(first_of("metrics"), "value"));
	assert_int_equal(value_number(first_of("metrics"), "per_cluster.1"), 2);
	assert_true(isnan(counted_cycles(&info, summary, NO_INDEX)));
}

static void a_ratio_never_mixes_modes(void **state)
{
	(void)state;
	info.counters.counters[1].modifiers = xstrdup("u");
	count(0, 2, 1000, 50, 50);
	count(1, 2, 2000, 50, 50);
	assert_null(value_get(first_of("metrics"), "value"));
}

static void a_cpu_that_was_not_read_is_not_zero(void **state)
{
	(void)state;
	info.counters.scope = COUNTS_CPUS;
	count(0, 2, 1000, 500, 500);
	assert_null(value_get(first_of("counters"), "per_cpu.0"));
	assert_int_equal(value_number(first_of("counters"), "per_cpu_per_second.2"), 2000);
}

static void large_counts_keep_every_digit(void **state)
{
	(void)state;
	count(0, 0, (UINT64_C(1) << 60) + 1, 1, 1);
	assert_int_equal(value_get(first_of("counters"), "value")->integer, (INT64_C(1) << 60) + 1);
}

static void a_brief_run_shows_a_dead_instruction_counter_too(void **state)
{
	(void)state;
	info.counters.counters[0].modifiers = xstrdup("u");
	info.counters.counters[1].modifiers = xstrdup("u");
	count(0, 2, 300000, 1, 1);
	count(1, 2, 0, 1, 1);
	assert_true(value_is(first_of("counters"), "status", "counted"));
	assert_true(value_is(first_of("counters")->next, "status", "not_counted"));
	assert_null(value_get(first_of("metrics"), "per_cluster.1"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_cluster_is_scaled_by_itself),
		TEST(a_starved_cpu_borrows_its_clusters_rate),
		TEST(a_starved_cluster_leaves_the_total_unknown),
		TEST(a_dead_counter_is_flagged_and_gives_no_ratio),
		TEST(a_brief_run_shows_a_dead_instruction_counter_too),
		TEST(a_ratio_never_mixes_clusters),
		TEST(a_ratio_never_mixes_modes),
		TEST(a_cpu_that_was_not_read_is_not_zero),
		TEST(large_counts_keep_every_digit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
