/* The analysis against a scheduler whose truth is known. */
#include <malloc.h>

#include "analysis/analysis.h"
#include "base/memory.h"
#include "base/units.h"
#include "support/random.h"
#include "support/simulator.h"
#include "support/unit.h"

#define SEEDS 40

struct run {
	struct simulation simulation;
	struct analysis *analysis;
	bool exact; /* else what is reported may only fall short of the truth */
};

static void start(struct run *run, uint64_t seed, const struct analysis_options *options)
{
	run->analysis = analysis_new(options);
	run->simulation.seed = seed;
	run->simulation.cpus = run->simulation.cpus ?: 2 + 2 * (int)(seed % 5);
	run->simulation.threads = run->simulation.threads ?: 30 + (int)(seed * 37 % 200);
	run->simulation.sink = analysis_sink(run->analysis);
	simulation_start(&run->simulation);
}

static void finish(struct run *run)
{
	analysis_free(run->analysis);
	simulation_deinit(&run->simulation);
}

static void assert_whole(const struct histogram *time, const struct summary *summary)
{
	assert_int_equal(histogram_from(time, LEVEL_UNKNOWN), summary->duration_ns);
	for (int level = LEVEL_UNKNOWN; level < histogram_limit(time); level++)
		assert_true(histogram_get(time, level) <= summary->duration_ns);
}

static void assert_conserved(const struct summary *summary)
{
	for (int cpu = 0; cpu < summary->cpu_limit; cpu++)
		for (int i = 0; i < CPU_BREAKDOWNS; i++)
			assert_whole(&summary->cpus[cpu].time[i], summary);
	for (int i = 0; i < GROUP_BREAKDOWNS; i++) {
		assert_whole(&summary->system.time[i], summary);
		for (size_t cluster = 0; cluster < summary->cluster_count; cluster++)
			assert_whole(&summary->clusters[cluster].time[i], summary);
	}
	assert_whole(&summary->imbalance, summary);
	assert_whole(&summary->command_depth, summary);
}

static void assert_figure(const struct run *run, uint64_t reported, uint64_t truth)
{
	assert_in_range(reported, run->exact ? truth : 0, truth);
}

static void assert_levels(const struct run *run, const struct histogram *time,
			  const uint64_t *truth, int count)
{
	for (int level = 0; level < count; level++)
		assert_figure(run, histogram_get(time, level), truth[level]);
	assert_int_equal(histogram_from(time, count), 0);
}

static void assert_cpu(const struct run *run, const struct summary *summary, int number)
{
	const struct cpu_summary *cpu = &summary->cpus[number];
	const struct true_cpu *truth = &run->simulation.truth.cpus[number];

	assert_levels(run, &cpu->time[CPU_DEPTH], truth->depth_ns, run->simulation.threads + 1);
	assert_levels(run, &cpu->time[CPU_IDLE], truth->idle_ns, ARRAY_SIZE(truth->idle_ns));
	assert_figure(run, histogram_get(&cpu->time[CPU_ACTIVITY], ACTIVITY_BUSY), truth->busy_ns);
	assert_figure(run, cpu->command_run_ns, truth->command_run_ns);
	assert_figure(run, cpu->switches, truth->switches);
	for (int level = 1; level < summary->frequency_limit; level++) {
		unsigned int index = summary->khz[level] / SIMULATED_KHZ(0) - 1;

		assert_figure(run, histogram_get(&cpu->time[CPU_FREQUENCY], level),
			      truth->frequency_ns[index]);
		assert_figure(run, histogram_get(&cpu->time[CPU_ACTIVE_FREQUENCY], level),
			      truth->active_ns[index]);
	}
	assert_figure(run, histogram_from(&cpu->time[CPU_FREQUENCY], 0), summary->duration_ns);
}

static void assert_true_to_life(const struct run *run)
{
	struct findings findings = analysis_findings(run->analysis);
	const struct summary *summary = findings.summary;
	const struct truth *truth = &run->simulation.truth;
	struct usage_table threads = findings.usage->threads;
	int depths = run->simulation.threads + 1;

	assert_int_equal(summary->duration_ns, truth->duration_ns);
	assert_int_equal(summary->repairs, 0);
	assert_conserved(summary);
	for (int cpu = 0; cpu < summary->cpu_limit; cpu++)
		assert_cpu(run, summary, cpu);
	for (int i = 0; i < 2; i++) {
		assert_levels(run, &summary->clusters[i].time[GROUP_DEPTH],
			      truth->cluster_depth_ns[i], depths);
		assert_figure(run, histogram_get(&summary->clusters[i].time[GROUP_AWAKE_CPUS], 0),
			      truth->cluster_idle_ns[i]);
	}
	assert_levels(run, &summary->system.time[GROUP_DEPTH], truth->system_depth_ns, depths);
	assert_levels(run, &summary->system.time[GROUP_BUSY_CPUS], truth->busy_cpus_ns,
		      summary->cpu_limit + 1);
	assert_levels(run, &summary->command_depth, truth->command_depth_ns, depths);
	assert_figure(run, histogram_get(&summary->imbalance, 1), truth->imbalance_ns);
	assert_figure(run, summary->command_wait_ns, truth->command_wait_ns);
	for (size_t i = 0; i < threads.count; i++)
		usage_table_omit(&threads, threads.rows[i]);
	assert_figure(run, threads.omitted_run_ns, truth->run_ns);
	assert_figure(run, threads.omitted_wait_ns, truth->wait_ns);
}

static void histograms_are_exactly_true(void **unused)
{
	(void)unused;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		struct run run = {.simulation.keep_truth = true, .exact = true};

		start(&run, seed, &(struct analysis_options){0});
		simulation_run(&run.simulation, seed == 1 ? 300000 : 10000);
		simulation_close_window(&run.simulation);
		assert_true_to_life(&run);
		finish(&run);
	}
}

static struct error *check_step(void *context, const struct findings *step)
{
	uint64_t *reached = context;

	assert_int_equal(step->summary->start_ns, *reached);
	assert_conserved(step->summary);
	*reached += step->summary->duration_ns;
	return NULL;
}

static void steps_tile_the_window_and_add_up_to_the_truth(void **unused)
{
	(void)unused;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		struct run run = {.simulation.keep_truth = true, .exact = true};
		uint64_t reached = 0;

		start(&run, seed,
		      &(struct analysis_options){.on_step = check_step,
						 .context = &reached,
						 .step_ns = seed * 123457});
		simulation_run(&run.simulation, 3000);
		simulation_close_window(&run.simulation);
		assert_int_equal(reached, run.simulation.truth.duration_ns);
		assert_true_to_life(&run);
		finish(&run);
	}
}

static void an_overflow_makes_time_unknown_and_nothing_wrong(void **unused)
{
	(void)unused;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		struct run run = {.simulation.keep_truth = true};

		start(&run, seed, &(struct analysis_options){0});
		for (int round = 0; round < 3; round++) {
			simulation_overflow(&run.simulation, round % 2, 30);
			simulation_run(&run.simulation, 3000);
		}
		simulation_close_window(&run.simulation);
		assert_true_to_life(&run);

		const struct summary *summary = analysis_findings(run.analysis).summary;

		assert_int_equal(summary->totals[TOTAL_LOST_EVENTS], 90);
		assert_in_range(histogram_get(&summary->system.time[GROUP_DEPTH], LEVEL_UNKNOWN), 1,
				summary->duration_ns / 5);
		finish(&run);
	}
}

static void silent_loss_is_repaired_and_does_not_drift(void **unused)
{
	(void)unused;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		struct run run = {
			.simulation = {.keep_truth = true, .drop_one_in = 1000, .threads = 40}};

		start(&run, seed, &(struct analysis_options){0});
		simulation_run(&run.simulation, 20000);
		simulation_close_window(&run.simulation);

		const struct summary *summary = analysis_findings(run.analysis).summary;
		const struct truth *truth = &run.simulation.truth;
		double true_mean =
			(double)(truth->run_ns + truth->wait_ns) / (double)truth->duration_ns;

		assert_conserved(summary);
		assert_in_range(summary->repairs, 1, 100);
		assert_float_equal(histogram_mean(&summary->system.time[GROUP_DEPTH]), true_mean,
				   true_mean / 20);
		finish(&run);
	}
}

/* A damaged file can say anything that is in range. */
static void nonsense_still_conserves_time(void **unused)
{
	(void)unused;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		struct run run = {.simulation.cpus = 4};
		uint64_t random = seed, time = 100 * NS_PER_S;

		start(&run, seed, &(struct analysis_options){.pid = seed % 3 ? 0 : 5});
		simulation_run(&run.simulation, 1);
		for (int i = 0; i <= 20000; i++) {
			uint64_t kind =
				random_below(&random, random_below(&random, 4) ? EVENT_THREAD_NAME
									       : EVENT_WINDOW_OPEN);
			struct event event = event_at(
				time += random_below(&random, NS_PER_MS),
				i == 20000 ? EVENT_WINDOW_CLOSE : (enum event_kind)kind,
				(int)random_below(&random, 4), (uint32_t)random_below(&random, 8));

			event.next_tid = (uint32_t)random_below(&random, 9) - (kind == EVENT_IDLE);
			event.state = (uint32_t)random_below(&random, 4);
			assert_ok(run.simulation.sink->events(run.simulation.sink, &event, 1));
		}
		assert_conserved(analysis_findings(run.analysis).summary);
		finish(&run);
	}
}

static size_t allocated(void)
{
	struct mallinfo2 heap = mallinfo2();

	return heap.uordblks + heap.hblkhd;
}

static void memory_follows_live_threads(void **unused)
{
	struct run run = {.simulation = {.cpus = 256, .threads = 100000}};

	(void)unused;
	start(&run, 1, &(struct analysis_options){0});
	simulation_run(&run.simulation, 400000);
	size_t early = allocated();
	simulation_run(&run.simulation, early ? 3600000 : 0);
	size_t late = allocated();
	finish(&run);
	if (!early) /* a sanitizer's allocator keeps no such statistics */
		skip();
	assert_in_range(late, 0, early + early / 20);
	assert_in_range(late, 0, 100000 * 400);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(histograms_are_exactly_true),
		cmocka_unit_test(steps_tile_the_window_and_add_up_to_the_truth),
		cmocka_unit_test(an_overflow_makes_time_unknown_and_nothing_wrong),
		cmocka_unit_test(silent_loss_is_repaired_and_does_not_drift),
		cmocka_unit_test(nonsense_still_conserves_time),
		cmocka_unit_test(memory_follows_live_threads),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
