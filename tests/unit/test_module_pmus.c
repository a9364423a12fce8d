/* Cores that the emulator cannot play: long event lists, prohibited counting, and ARMv7's first. */
#include <string.h>

#include "host/module_pmus.h"
#include "support/unit.h"

#define ATTR(...) ((struct perf_event_attr){__VA_ARGS__})
#define RAW(code) ATTR(.type = PERF_TYPE_RAW, .config = (code))
#define GENERIC(name) ATTR(.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##name)

enum {
	A53,
	A72_PROHIBITED,
	A9
};

static const char board[] = "cpus=0-3 midr=0x410fd034 counters=6 filters=1 prohibited=0 "
			    "present=0x67ffbfff absent=0xffffffff98004000\n"
			    "cpus=4,6 midr=0x410fd083 counters=6 filters=1 prohibited=1 "
			    "present=0x7fff0f3f absent=0xffffffff8000f0c0\n"
			    "cpus=7 midr=0x412fc09a counters=6 filters=0 prohibited=0 "
			    "present=0x510d9 absent=0x20100";

static struct module_pmus pmus;

static int parse_board(void **state)
{
	(void)state;
	module_pmus_parse(board, &pmus);
	return pmus.count != 3;
}

static uint32_t code_of(int core, struct perf_event_attr attr)
{
	struct cpudwell_pmu_event event;

	assert_null(module_pmu_encode(&pmus.pmus[core], &attr, &event));
	assert_int_equal(event.type, core);
	return event.code;
}

static void assert_refused(int core, struct perf_event_attr attr, const char *reason)
{
	const char *refusal = module_pmu_encode(&pmus.pmus[core], &attr, NULL);

	assert_true(refusal && strstr(refusal, reason));
}

static void finds_the_pmu_of_a_cpu(void **state)
{
	(void)state;
	assert_ptr_equal(module_pmu_of(&pmus, 6), &pmus.pmus[A72_PROHIBITED]);
	assert_null(module_pmu_of(&pmus, 5));
	assert_true(is_module_pmu(pmus.pmus[A9].name));
	assert_false(is_module_pmu("armv8_pmuv3_0"));
}

static void translates_generic_events(void **state)
{
	const uint64_t l1i_misses = PERF_COUNT_HW_CACHE_L1I | PERF_COUNT_HW_CACHE_RESULT_MISS << 16;

	(void)state;
	assert_int_equal(code_of(A53, GENERIC(INSTRUCTIONS)), 0x08);
	assert_int_equal(code_of(A9, GENERIC(INSTRUCTIONS)), 0x68);
	assert_int_equal(code_of(A9, GENERIC(CPU_CYCLES)), 0x11);
	assert_int_equal(code_of(A53, GENERIC(BRANCH_INSTRUCTIONS)), 0x0c);
	assert_int_equal(code_of(A53, ATTR(.type = PERF_TYPE_HW_CACHE, .config = l1i_misses)),
			 0x01);
}

static void says_why_an_event_would_stay_at_zero(void **state)
{
	(void)state;
	assert_refused(A72_PROHIBITED, RAW(0x06), "implement");
	assert_refused(A72_PROHIBITED, RAW(0x08), "prohibits");
	assert_int_equal(code_of(A72_PROHIBITED, GENERIC(CPU_CYCLES)), 0x11);
	assert_refused(A9, ATTR(.exclude_kernel = true), "user mode");
	assert_refused(A9, GENERIC(STALLED_CYCLES_BACKEND), "implement");
	assert_refused(A53, RAW(0x100000008), "implement");
	assert_false(module_pmu_confirms(&pmus.pmus[A53], code_of(A53, RAW(0xc2))));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_the_pmu_of_a_cpu),
		cmocka_unit_test(translates_generic_events),
		cmocka_unit_test(says_why_an_event_would_stay_at_zero),
	};

	return cmocka_run_group_tests(tests, parse_board, NULL);
}
