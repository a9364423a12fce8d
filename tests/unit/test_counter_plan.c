/* Planning and reading, against a model of a kernel with two PMUs. It stands in for perf_backend.
 */
#include <errno.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "perf/counter_backend.h"
#include "perf/counters.h"
#include "support/unit.h"

#define CPUS 4
#define FIRST_PMU 20
#define MAX_EVENTS 256
#define MAX_SPECS 8

static struct kernel {
	struct counter_request events[MAX_EVENTS];
	bool open[MAX_EVENTS], shared_pmu, user_only;
	int event_count, counters[2];
	uint64_t ran_ns[CPUS];
	double counting[2]; /* the share of its time for which a core event has a counter */
	double clock_error; /* on the first cluster */
} kernel;

static struct bench {
	struct sysroot root;
	struct machine machine;
	struct event_spec specs[MAX_SPECS];
	struct event_encoding encodings[MAX_SPECS][2];
	char names[MAX_SPECS][8];
	struct event_list events;
	struct counter_options options;
	struct counters *counters;
	struct counter_layout layout;
	struct count counts[MAX_SPECS + 1][2];
} bench;

static bool is_core(const struct counter_request *request)
{
	return request->attr.type != PERF_TYPE_SOFTWARE;
}

static int open_event(struct counter_backend *backend, const struct counter_request *request)
{
	int used = is_core(request);

	(void)backend;
	if (kernel.user_only && !request->attr.exclude_kernel)
		return -EACCES;
	for (int i = 0; i < kernel.event_count && request->leader != NO_HANDLE; i++)
		used += kernel.open[i] && is_core(&kernel.events[i]) &&
			(i == request->leader || kernel.events[i].leader == request->leader);
	if (request->cpu >= 0 && used > kernel.counters[request->cpu / 2])
		return -EINVAL;
	assert_true(kernel.event_count < MAX_EVENTS);
	kernel.events[kernel.event_count] = *request;
	kernel.open[kernel.event_count] = true;
	return kernel.event_count++;
}

/* A core event happens once a nanosecond on the first cluster, and three times on the second. */
static bool read_event(struct counter_backend *backend, int handle, struct count *total)
{
	const struct counter_request *event = &kernel.events[handle];

	(void)backend;
	*total = (struct count){0};
	for (int cpu = 0; cpu < CPUS; cpu++) {
		int cluster = cpu / 2;
		double share = is_core(event) ? kernel.counting[cluster]
					      : 1 + (cluster ? 0 : kernel.clock_error);
		uint64_t running_ns = (uint64_t)((double)kernel.ran_ns[cpu] * share);

		total->wanted_ns += kernel.ran_ns[cpu];
		if ((event->cpu >= 0 && event->cpu != cpu) ||
		    (is_core(event) && !kernel.shared_pmu &&
		     (int)event->attr.type != FIRST_PMU + cluster))
			continue;
		total->running_ns += running_ns;
		total->value += running_ns * (is_core(event) && cluster ? 3 : 1);
	}
	return true;
}

static void enable_event(struct counter_backend *backend, int handle, bool enabled)
{
	(void)backend;
	(void)enabled;
	assert_true(kernel.open[handle]);
}

static void close_event(struct counter_backend *backend, int handle)
{
	(void)backend;
	assert_true(kernel.open[handle]);
	kernel.open[handle] = false;
}

struct counter_backend *perf_backend(void)
{
	static struct counter_backend backend = {.open = open_event,
						 .read = read_event,
						 .enable = enable_event,
						 .close = close_event};

	return &backend;
}

static int set_up(void **state)
{
	(void)state;
	kernel = (struct kernel){.counters = {4, 6},
				 .ran_ns = {1 * NS_PER_S, 0, 2 * NS_PER_S, 4 * NS_PER_S},
				 .counting = {1, 1}};
	memset(&bench, 0, sizeof(bench));
	assert_ok(sysroot_open(TEST_DIR "/unit", &bench.root));
	machine_set_cpus(&bench.machine, &(struct cpuset){{0xf}});
	TEXT_COPY(machine_add_cluster(&bench.machine, &(struct cpuset){{0x3}})->pmu, "small");
	TEXT_COPY(machine_add_cluster(&bench.machine, &(struct cpuset){{0xc}})->pmu, "large");
	machine_finish(&bench.machine);
	bench.events.specs = bench.specs;
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	counters_free(bench.counters);
	counter_layout_deinit(&bench.layout);
	machine_deinit(&bench.machine);
	sysroot_close(&bench.root);
	for (int i = 0; i < kernel.event_count; i++)
		assert_false(kernel.open[i]);
	return 0;
}

static void add_events(int count, struct event_spec like)
{
	while (count--) {
		size_t index = bench.events.count++;

		TEXT_COPY(bench.names[index], format_label("e%zu", index).text);
		bench.specs[index] = like;
		bench.specs[index].counter =
			(struct counter){.name = bench.names[index], .scale = 1};
		bench.specs[index].encodings = bench.encodings[index];
		bench.specs[index].encoding_count = 2;
		for (uint32_t i = 0; i < 2; i++) {
			struct event_encoding *encoding = &bench.encodings[index][i];

			*encoding = (struct event_encoding){
				.core_pmu = true,
				.shares_pmu = kernel.shared_pmu,
				.cpus = bench.machine.clusters[i].cpus,
				.attr.type = FIRST_PMU + (kernel.shared_pmu ? 0 : i),
			};
			TEXT_COPY(encoding->pmu, bench.machine.clusters[i].pmu);
		}
	}
}

static struct error *open_counters(void)
{
	bench.counters = counters_new(&bench.root, &bench.machine, &bench.events, &bench.options);
	return counters_open(bench.counters, 1234, &bench.layout);
}

static struct error *collect(struct sink *sink, const struct event *events, size_t count)
{
	(void)sink;
	for (const struct event *event = events; event < events + count; event++) {
		const struct counter_slot *slot = &bench.layout.slots[event->tid];
		struct count *sum = &bench.counts[slot->counter][slot->cluster];

		sum->value += event->count.value;
		sum->wanted_ns += event->count.wanted_ns;
		sum->running_ns += event->count.running_ns;
	}
	return NULL;
}

static void open_and_read(void)
{
	struct merger *merger = merger_new();

	assert_ok(open_counters());
	counters_read(bench.counters, 1, merger);
	assert_ok(merger_flush(merger, 1, &(struct sink){.events = collect}));
	merger_free(merger);
}

static void assert_count(int cluster, double value_s, double wanted_s, double running_s)
{
	const struct count *count = &bench.counts[0][cluster];

	assert_int_equal(count->value, value_s * NS_PER_S);
	assert_int_equal(count->wanted_ns, wanted_s * NS_PER_S);
	assert_int_equal(count->running_ns, running_s * NS_PER_S);
}

static void a_noisy_clock_scales_nothing(void **state)
{
	(void)state;
	kernel.clock_error = 0.3;
	add_events(1, (struct event_spec){0});
	open_and_read();
	assert_count(0, 1, 1, 1);
	assert_count(1, 18, 6, 6);
}

static void multiplexing_is_charged_to_its_own_pmu(void **state)
{
	(void)state;
	kernel.counting[0] = 0.25;
	add_events(1, (struct event_spec){0});
	open_and_read();
	assert_count(0, 0.25, 1, 0.25);
	assert_count(1, 18, 6, 6);
}

static void clusters_that_share_a_pmu_count_once(void **state)
{
	(void)state;
	kernel.shared_pmu = true;
	add_events(1, (struct event_spec){0});
	open_and_read();
	assert_count(0, 1, 1, 1);
	assert_count(1, 18, 6, 6);
}

static void optional_events_stay_if_they_fit(void **state)
{
	(void)state;
	add_events(2, (struct event_spec){0});
	add_events(2, (struct event_spec){.group = 1, .optional = true});
	assert_ok(open_counters());
	assert_false(bench.layout.counters[2].hidden || bench.layout.counters[3].hidden);
}

static void optional_events_yield_to_reserved_counters(void **state)
{
	(void)state;
	bench.options.reserved = 1;
	add_events(2, (struct event_spec){0});
	add_events(2, (struct event_spec){.group = 1, .optional = true});
	assert_ok(open_counters());
	assert_false(bench.layout.counters[1].hidden);
	assert_true(bench.layout.counters[2].hidden && bench.layout.counters[3].hidden);
}

static void a_group_must_fit_the_smallest_pmu(void **state)
{
	(void)state;
	bench.options.reserved = 1;
	add_events(4, (struct event_spec){.group = 1});
	AUTO_ERROR struct error *err = open_counters();

	assert_string_equal(
		err ? err->message : "",
		"the group {e0,e1,e2,e3} needs 4 counters, but small has only 3 free for it");
}

static void a_weak_group_is_split(void **state)
{
	(void)state;
	add_events(5, (struct event_spec){.group = 1, .weak_group = true});
	assert_ok(open_counters());
	for (int i = 0; i < kernel.event_count; i++)
		assert_true(!kernel.open[i] || kernel.events[i].leader == NO_HANDLE);
}

static void only_unchosen_modes_are_narrowed(void **state)
{
	(void)state;
	kernel.user_only = true;
	add_events(1, (struct event_spec){0});
	add_events(1, (struct event_spec){.levels_given = true});
	open_and_read();
	assert_string_equal(bench.layout.counters[0].name, "e0:u");
	assert_count(1, 18, 6, 6);
	assert_string_equal(bench.layout.counters[1].name, "e1");
	assert_non_null(bench.layout.counters[1].unsupported);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_noisy_clock_scales_nothing),
		TEST(multiplexing_is_charged_to_its_own_pmu),
		TEST(clusters_that_share_a_pmu_count_once),
		TEST(optional_events_stay_if_they_fit),
		TEST(optional_events_yield_to_reserved_counters),
		TEST(a_group_must_fit_the_smallest_pmu),
		TEST(a_weak_group_is_split),
		TEST(only_unchosen_modes_are_narrowed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
