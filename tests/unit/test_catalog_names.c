/* What each name becomes on each kind of machine. The numbers are Arm's, Intel's and the kernel's.
 */
#include "base/memory.h"
#include "base/text.h"
#include "support/fake_machine.h"
#include "support/unit.h"

#define BOTH(little, big) "armv8_cortex_a53 0-1 " little ", armv8_cortex_a72 2-3 " big

#define assert_encodes(machine, event, expected)                                                   \
	do {                                                                                       \
		assert_ok(fake_events(machine, event));                                            \
		AUTO_FREE char *text_ = fake_describe(&(machine)->list.specs[0]);                  \
		assert_string_equal(text_, expected);                                              \
	} while (0)

static void generic_events_reach_each_arm_pmu_by_its_own_type(void **state)
{
	struct fake_machine *machine = fake_big_little();

	(void)state;
	assert_encodes(machine, "cycles", BOTH("8:11", "9:11"));
	assert_encodes(machine, "L1-dcache-load-misses", BOTH("8:3", "9:3"));
	assert_encodes(machine, "r0", BOTH("8:0", "9:0"));
	assert_encodes(machine, "INST_RETIRED", BOTH("8:8", "9:8"));
	assert_string_equal(machine->list.specs[0].counter.canonical, "instructions");

	assert_encodes(machine, "instructions:u", BOTH("8:8", "9:8"));
	assert_int_equal(machine->list.count, 1);
	assert_string_equal(machine->list.specs[0].counter.name, "instructions:u");
	fake_machine_free(machine);
}

static void a_core_never_gets_an_event_that_it_lacks(void **state)
{
	struct fake_machine *machine = fake_big_little();

	(void)state;
	assert_encodes(machine, "ld_retired", BOTH("8:6", "-"));
	assert_non_null(strstr(machine->list.specs[0].encodings[1].unsupported, "Cortex-A72"));
	assert_encodes(machine, "r6", BOTH("8:6", "-"));
	assert_encodes(machine, "branches", BOTH("8:c", "-"));
	assert_encodes(machine, "ext_mem_req", BOTH("8:c0", "-"));
	assert_encodes(machine, "ld_spec", BOTH("-", "9:70"));
	assert_encodes(machine, "L1-dcache-stores", BOTH("-", "9:41"));
	assert_encodes(machine, "stalled-cycles-frontend", "unsupported");
	assert_encodes(machine, "ref-cycles", "unsupported");
	assert_encodes(machine, "l1d_ws_mode", "unsupported");
	assert_encodes(machine, "armv8_cortex_a72/ld_retired/", "unsupported");
	fake_machine_free(machine);
}

static void terms_are_passed_as_given(void **state)
{
	struct fake_machine *machine = fake_big_little();

	(void)state;
	assert_encodes(machine, "armv8_cortex_a72/event=6/", "armv8_cortex_a72 2-3 9:6");
	assert_encodes(machine, "armv8_cortex_a53/rc0/", "armv8_cortex_a53 0-1 8:c0");
	assert_encodes(machine, "cpu/event=0x23/", BOTH("8:23", "9:23"));
	assert_encodes(machine, "armv8_cortex_a53/long,cycles,name=mine/u",
		       "armv8_cortex_a53 0-1 8:11");
	assert_int_equal(machine->list.specs[0].encodings[0].attr.config1, 1);
	assert_string_equal(machine->list.specs[0].counter.name, "mine");
	assert_null(machine->list.specs[0].counter.canonical);
	fake_machine_free(machine);
}

static void cores_that_libpfm4_lacks_work(void **state)
{
	struct fake_machine *machine = fake_machine_new("6.1.0", MIDR_A55, MIDR_A76);

	(void)state;
	fake_arm_pmu(machine, "armv8_pmuv3_0", 8, "0-1",
		     "l1d_cache_refill br_retired pc_write_retired");
	fake_arm_pmu(machine, "armv8_pmuv3_1", 9, "2-3", "l1d_cache_refill br_retired");
	assert_encodes(machine, "branches", "armv8_pmuv3_0 0-1 8:21, armv8_pmuv3_1 2-3 9:21");
	assert_encodes(machine, "stall_backend_ld", "armv8_pmuv3_0 0-1 8:e7, armv8_pmuv3_1 2-3 -");
	assert_encodes(machine, "rc_ld_spec", "armv8_pmuv3_0 0-1 -, armv8_pmuv3_1 2-3 9:90");
	catalog_name_cores(&machine->machine);
	assert_string_equal(machine->machine.clusters[0].core, "Cortex-A55");
	assert_string_equal(machine->machine.clusters[1].core, "Cortex-A76");
	fake_machine_free(machine);
}

static void an_emulated_core_is_not_taken_at_its_word(void **state)
{
	struct fake_machine *machine = fake_machine_new("6.1.0", MIDR_A72, MIDR_A72);

	(void)state;
	fake_arm_pmu(machine, "armv8_pmuv3", 8, "0-3", "cpu_cycles");
	assert_encodes(machine, "cycles", "armv8_pmuv3 0-3 8:11");
	assert_encodes(machine, "ld_spec", "unsupported");
	assert_encodes(machine, "L1-dcache-loads", "unsupported");
	assert_encodes(machine, "r70", "armv8_pmuv3 0-3 8:70");
	fake_machine_free(machine);
}

static void an_unknown_core_has_what_sysfs_lists(void **state)
{
	struct fake_machine *machine = fake_machine_new("6.12.0", 0x7f0f1230, 0x7f0f1230);

	(void)state;
	fake_arm_pmu(machine, "armv8_pmuv3", 8, "0-3", "cpu_cycles stall");
	fake_pmu(machine, "armv8_pmuv3", 8, "", "novelty=event=0x8123");
	assert_encodes(machine, "stall", "armv8_pmuv3 0-3 8:3c");
	assert_encodes(machine, "novelty", "armv8_pmuv3 0-3 8:8123");
	assert_encodes(machine, "ld_spec", "unsupported");
	assert_encodes(machine, "l2d_cache", "unsupported");
	assert_encodes(machine, "node-loads", "armv8_pmuv3 0-3 3:6"); /* the driver's to decide */
	fake_machine_free(machine);
}

static void one_pmu_over_two_core_types_is_split(void **state)
{
	struct fake_machine *machine = fake_machine_new("5.10.0", MIDR_A55, MIDR_A76);

	(void)state;
	fake_arm_pmu(machine, "armv8_pmuv3", 8, "0-3", "cpu_cycles ld_retired");
	assert_encodes(machine, "ld_retired", "armv8_pmuv3 0-1 8:6, armv8_pmuv3 2-3 -");
	assert_true(machine->list.specs[0].encodings[0].shares_pmu);
	fake_machine_free(machine);
}

static void an_old_kernel_hides_no_event(void **state)
{
	struct fake_machine *machine = fake_machine_new("4.14.200", MIDR_A55, MIDR_A55);

	(void)state;
	fake_arm_pmu(machine, "armv8_pmuv3", 8, "0-3", "cpu_cycles");
	assert_encodes(machine, "ll_cache_rd", "armv8_pmuv3 0-3 8:36");
	fake_machine_free(machine);
}

static void armv7_sysfs_is_not_believed(void **state)
{
	struct fake_machine *machine = fake_machine_new("6.1.0", MIDR_A7, MIDR_A15);

	(void)state;
	fake_arm_pmu(machine, "armv7_cortex_a7", 6, "0-1",
		     "cpu_cycles ld_retired pc_write_retired");
	fake_arm_pmu(machine, "armv7_cortex_a15", 7, "2-3",
		     "cpu_cycles ld_retired pc_write_retired");
	assert_encodes(machine, "cycles", "armv7_cortex_a7 0-1 6:ff, armv7_cortex_a15 2-3 7:ff");
	assert_encodes(machine, "ld_retired", "armv7_cortex_a7 0-1 6:6, armv7_cortex_a15 2-3 -");
	assert_encodes(machine, "branches", "armv7_cortex_a7 0-1 6:c, armv7_cortex_a15 2-3 7:76");
	fake_machine_free(machine);
}

static void a_cluster_without_a_pmu_says_so(void **state)
{
	struct fake_machine *machine = fake_machine_new("6.1.0", MIDR_A53, MIDR_A72);

	(void)state;
	fake_arm_pmu(machine, "armv8_cortex_a53", 8, "0-1", "cpu_cycles");
	assert_encodes(machine, "cycles", "armv8_cortex_a53 0-1 8:11,  2-3 -");
	assert_non_null(strstr(machine->list.specs[0].encodings[1].unsupported, "no PMU"));
	fake_machine_free(machine);
}

static void the_module_stands_in_for_a_driver(void **state)
{
	struct fake_machine *machine = fake_machine_new("6.1.0", MIDR_A53, MIDR_A72);

	(void)state;
	fake_file(&machine->fake,
		  "cpus=0-1 midr=0x410fd034 counters=6 filters=1 prohibited=0 present=0x20149 "
		  "absent=0xfffffffffffdfeb6\n"
		  "cpus=2-3 midr=0x410fd083 counters=6 filters=1 prohibited=0 present=0x20109 "
		  "absent=0xfffffffffffdfef6",
		  "sys/class/misc/cpudwell_pmu/core_types");
	assert_encodes(machine, "instructions", "cpudwell_pmu0 0-1 0:1, cpudwell_pmu1 2-3 0:1");
	assert_encodes(machine, "ld_retired", "cpudwell_pmu0 0-1 4:6, cpudwell_pmu1 2-3 -");
	assert_encodes(machine, "ld_spec", "cpudwell_pmu0 0-1 -, cpudwell_pmu1 2-3 4:70");
	assert_encodes(machine, "cache-references", "unsupported");
	fake_machine_free(machine);
}

static void hybrid_x86_uses_the_extended_type(void **state)
{
	struct fake_machine *machine = fake_hybrid();

	(void)state;
	assert_encodes(machine, "instructions",
		       "cpu_core 0-1 0:400000001, cpu_atom 2-3 0:a00000001");
	assert_encodes(machine, "cpu_atom/LLC-load-misses/", "cpu_atom 2-3 3:a00010002");
	assert_encodes(machine, "slots", "cpu_core 0-1 4:400, cpu_atom 2-3 -");
	assert_encodes(machine, "mem-loads", "cpu_core 0-1 4:1cd, cpu_atom 2-3 10:5d0");
	assert_encodes(machine, "cpu_core/ldlat=30,mem-loads/", "cpu_core 0-1 4:1cd");
	assert_int_equal(machine->list.specs[0].encodings[0].attr.config1, 30);
	assert_encodes(machine, "cpu_core/event=0xc0,inv,cmask=16/", "cpu_core 0-1 4:108000c0");
	assert_encodes(machine, "l2d_cache", "unsupported");
	fake_machine_free(machine);
}

static void other_pmus_have_their_scale_and_their_cpus(void **state)
{
	struct fake_machine *machine = fake_hybrid();
	const char *boxes = "uncore_imc_0 0,2 20:100000004, uncore_imc_1 0,2 21:100000004";

	(void)state;
	assert_encodes(machine, "power/energy-pkg/", "power 0 12:2");
	assert_string_equal(machine->list.specs[0].counter.unit, "Joules");
	assert_true(machine->list.specs[0].counter.scale == 2.5e-10);
	assert_true(machine->list.specs[0].encodings[0].per_cpu_only);
	assert_encodes(machine, "tsc", "msr 0-3 11:0");
	assert_false(machine->list.specs[0].encodings[0].per_cpu_only);
	assert_encodes(machine, "reads", boxes);
	assert_encodes(machine, "imc/reads/", boxes);
	assert_encodes(machine, "uncore_imc_*/event=0x104/", boxes);
	assert_encodes(machine, "uncore_imc_1/one,channel=3/", "uncore_imc_1 0,2 21:1");
	assert_int_equal(machine->list.specs[0].encodings[0].attr.config2, 0x30);
	assert_encodes(machine, "power/level/", "unsupported");
	assert_encodes(machine, "power/broken/", "unsupported");
	fake_machine_free(machine);
}

static void without_a_pmu_names_are_still_checked(void **state)
{
	struct fake_machine *machine = fake_machine_new("6.1.0", 0, 0);
	static const char *const typos[] = {
		"cycels", "cpu/evnet=1/", "cpu/nothing/", "NO_SUCH:MASK", "iTLB-stores", "branch",
		"r",	  "rxyz"};

	(void)state;
	assert_encodes(machine, "cycles", " 0-3 0:0");
	assert_encodes(machine, "l1d-read-miss", " 0-3 3:10000");
	assert_encodes(machine, "cpu/event=0x3c,umask=1/", "unsupported");
	assert_encodes(machine, "cs", "software 0-3 1:3");
	assert_encodes(machine, "mem:0x1000/8:w", "breakpoint 0-3 5:0");
	assert_int_equal(machine->list.specs[0].encodings[0].attr.bp_addr, 0x1000);
	assert_int_equal(machine->list.specs[0].encodings[0].attr.bp_len, 8);
	for (size_t i = 0; i < ARRAY_SIZE(typos); i++) {
		AUTO_ERROR struct error *err = fake_events(machine, typos[i]);

		assert_non_null(err);
	}
	fake_machine_free(machine);
}

static void tracepoints_expand(void **state)
{
	struct fake_machine *machine = fake_big_little();

	(void)state;
	assert_encodes(machine, "sched:*:k", "tracepoint 0-3 2:12d");
	assert_int_equal(machine->list.count, 2);
	assert_string_equal(machine->list.specs[1].counter.name, "sched:sched_wakeup:k");
	assert_encodes(machine, "*:*", "tracepoint 0-3 2:190");
	assert_int_equal(machine->list.count, 3);
	assert_true(machine->list.specs[0].levels_given);
	fake_machine_free(machine);
}

/* main() makes libpfm4 take this machine for a Skylake. */
static void libpfm4_encodes_unit_masks(void **state)
{
	(void)state;
#ifndef __x86_64__
	skip();
#endif
	struct fake_machine *machine = fake_machine_new("6.1.0", 0, 0);

	fake_pmu(machine, "cpu", 4, "event=config:0-7", "");
	assert_encodes(machine, "L2_RQSTS:MISS", "cpu 0-3 4:3f24");
	assert_encodes(machine, "skl::uops_issued.any:c=1:i", "cpu 0-3 4:180010e");
	assert_encodes(machine, "UOPS_ISSUED:ANY:c=1:e", "cpu 0-3 4:104010e");
	assert_false(machine->list.specs[0].encodings[0].attr.exclusive);
	assert_encodes(machine, "INST_RETIRED:u:ANY_P", "cpu 0-3 4:c0");
	assert_string_equal(machine->list.specs[0].counter.modifiers, "u");
	assert_true(machine->list.specs[0].encodings[0].attr.exclude_kernel);
	assert_false(machine->list.specs[0].encodings[0].attr.exclude_guest);

	AUTO_ERROR struct error *err = fake_events(machine, "L2_RQSTS:MIS");

	assert_non_null(strstr(err->remedy, "did you mean 'MISS'"));
	fake_machine_free(machine);

	machine = fake_hybrid();
	assert_encodes(machine, "L2_RQSTS:MISS", "cpu_core 0-1 4:3f24, cpu_atom 2-3 -");
	fake_machine_free(machine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(generic_events_reach_each_arm_pmu_by_its_own_type),
		cmocka_unit_test(a_core_never_gets_an_event_that_it_lacks),
		cmocka_unit_test(terms_are_passed_as_given),
		cmocka_unit_test(cores_that_libpfm4_lacks_work),
		cmocka_unit_test(an_emulated_core_is_not_taken_at_its_word),
		cmocka_unit_test(an_unknown_core_has_what_sysfs_lists),
		cmocka_unit_test(one_pmu_over_two_core_types_is_split),
		cmocka_unit_test(an_old_kernel_hides_no_event),
		cmocka_unit_test(armv7_sysfs_is_not_believed),
		cmocka_unit_test(a_cluster_without_a_pmu_says_so),
		cmocka_unit_test(the_module_stands_in_for_a_driver),
		cmocka_unit_test(hybrid_x86_uses_the_extended_type),
		cmocka_unit_test(other_pmus_have_their_scale_and_their_cpus),
		cmocka_unit_test(without_a_pmu_names_are_still_checked),
		cmocka_unit_test(tracepoints_expand),
		cmocka_unit_test(libpfm4_encodes_unit_masks),
	};

#ifdef __x86_64__
	setenv("LIBPFM_FORCE_PMU", "skl", 1);
#endif
	return cmocka_run_group_tests(tests, NULL, NULL);
}
