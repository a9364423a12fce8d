/* Other people's machines, as their sysfs describes them. */
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "host/cpufreq.h"
#include "host/topology.h"
#include "support/fake_root.h"
#include "support/unit.h"

static struct fake_root fake;
static struct machine machine;

static int set_up(void **unused)
{
	(void)unused;
	fake_root_init(&fake);
	return 0;
}

static int tear_down(void **unused)
{
	(void)unused;
	machine_deinit(&machine);
	fake_root_deinit(&fake);
	return 0;
}

static void describe(const char *architecture, const char *present, const char *online)
{
	fake_file(&fake, architecture, "proc/sys/kernel/arch");
	fake_file(&fake, present, CPU_DIR "/present");
	fake_file(&fake, online, CPU_DIR "/online");
}

static void on_cpus(int first, int last, const char *file, const char *text)
{
	for (int cpu = first; cpu <= last; cpu++)
		fake_file(&fake, text, CPU_DIR "/cpu%d/%s", cpu, file);
}

static void add_policy(int first, int last, const char *driver, const char *governor)
{
	fake_file(&fake, format_label("%d-%d", first, last).text, POLICY_DIR "/related_cpus",
		  first);
	fake_file(&fake, driver, POLICY_DIR "/scaling_driver", first);
	fake_file(&fake, governor, POLICY_DIR "/scaling_governor", first);
	fake_file(&fake, "1234567", POLICY_DIR "/scaling_cur_freq", first);
}

static void load(void)
{
	assert_ok(topology_load(&fake.root, &machine));
	topology_load_ids(&fake.root, &machine);
	topology_load_power(&fake.root, &machine);
}

static void assert_cluster(size_t index, const char *name, const char *cpus)
{
	AUTO_FREE char *found = cpuset_format(&machine.clusters[index].cpus);

	assert_string_equal(machine.clusters[index].name, name);
	assert_string_equal(found, cpus);
}

static uint32_t requested(size_t domain)
{
	return cpufreq_requested_khz(&fake.root, &machine, &machine.domains[domain]);
}

static void a_hybrid_intel_laptop(void **unused)
{
	(void)unused;
	describe("x86_64", "0-11", "0-11");
	fake_file(&fake, "0-3", PMU_DIR "/cpu_core/cpus");
	fake_file(&fake, "4-11", PMU_DIR "/cpu_atom/cpus");
	fake_file(&fake, "0", PMU_DIR "/uncore_imc/cpumask");
	fake_file(&fake, "processor\t: 0\nmodel\t\t: 154\nmodel name\t: Laptop CPU\nflags\t: hwp",
		  "proc/cpuinfo");
	for (int cpu = 0; cpu < 12; cpu++) {
		add_policy(cpu, cpu, "intel_pstate", "powersave");
		fake_file(&fake, "balance_power", POLICY_DIR "/energy_performance_preference", cpu);
	}
	load();
	assert_int_equal(machine.cluster_count, 2);
	assert_cluster(0, "P-core", "0-3");
	assert_cluster(1, "E-core", "4-11");
	assert_string_equal(machine.model, "Laptop CPU");
	assert_int_equal(machine.domain_count, 12);
	assert_true(machine.domains[5].silent);
	assert_int_equal(requested(5), 0);
}

static void a_three_cluster_phone_with_a_core_offline(void **unused)
{
	(void)unused;
	describe("aarch64", "0-7", "0-4,6-7");
	fake_file(&fake, "0-7", PMU_DIR "/armv8_pmuv3/cpus");
	on_cpus(0, 3, "regs/identification/midr_el1", "0x00000000412fd050");
	on_cpus(4, 4, "regs/identification/midr_el1", "0x00000000411fd411");
	on_cpus(6, 7, "regs/identification/midr_el1", "0x00000000411fd411");
	on_cpus(0, 3, "cpu_capacity", "325");
	on_cpus(4, 6, "cpu_capacity", "828");
	on_cpus(7, 7, "cpu_capacity", "1024");
	on_cpus(0, 7, "cpuidle/state0/name", "WFI");
	on_cpus(4, 7, "cpuidle/state1/name", "rail-off");
	on_cpus(4, 7, "cpuidle/state1/residency", "3934");
	add_policy(0, 3, "qcom-cpufreq-hw", "schedutil");
	add_policy(4, 6, "qcom-cpufreq-hw", "schedutil");
	add_policy(7, 7, "qcom-cpufreq-hw", "schedutil");
	load();
	assert_int_equal(machine.cluster_count, 3);
	assert_cluster(0, "little", "0-3");
	assert_cluster(1, "mid", "4-6");
	assert_cluster(2, "big", "7");
	assert_int_equal(machine.cpus[0].idle_state_count, 1);
	assert_int_equal(machine.cpus[7].idle_states[1].target_residency_ns, 3934000);
	assert_int_equal(requested(2), 1234567);
}

static void a_two_socket_server(void **unused)
{
	(void)unused;
	describe("x86_64", "0-255", "0-255");
	fake_file(&fake, "4", PMU_DIR "/cpu/type");
	on_cpus(0, 127, "topology/physical_package_id", "0");
	on_cpus(128, 255, "topology/physical_package_id", "1");
	for (int cpu = 0; cpu < 256; cpu++) {
		add_policy(cpu, cpu, "acpi-cpufreq", "ondemand");
		fake_file(&fake, "2450000 2000000 1500000 ",
			  POLICY_DIR "/scaling_available_frequencies", cpu);
		fake_file(&fake, cpu ? "2000000" : "3100000", POLICY_DIR "/cpuinfo_cur_freq", cpu);
	}
	load();
	assert_int_equal(machine.cluster_count, 1);
	assert_cluster(0, "all", "0-255");
	assert_string_equal(machine.clusters[0].pmu, "cpu");
	assert_int_equal(machine.cpus[200].package, 1);
	assert_int_equal(machine.cpus[200].domain, 200);
	/* Neither the recent average nor a value outside the table is taken for a request. */
	assert_int_equal(requested(200), 2000000);
	assert_int_equal(requested(0), 0);
}

static void a_32_bit_board_without_cpufreq_and_with_sparse_numbers(void **unused)
{
	(void)unused;
	describe("armv7l", "0-1,4", "0-1,4");
	fake_file(
		&fake,
		"processor\t: 0\nCPU implementer\t: 0x41\nCPU variant\t: 0x0\nCPU part\t: 0xc07\n\n"
		"processor\t: 1\nCPU implementer\t: 0x41\nCPU variant\t: 0x0\nCPU part\t: 0xc07\n\n"
		"processor\t: 4\nCPU implementer\t: 0x41\nCPU variant\t: 0x2\nCPU part\t: 0xc0f\n",
		"proc/cpuinfo");
	load();
	assert_int_equal(machine.cpu_limit, 5);
	assert_cluster(0, "cluster0", "0-1");
	assert_cluster(1, "cluster1", "4");
	assert_int_equal(machine.clusters[1].core_id, 0x412fc0f0);
	assert_int_equal(machine.domain_count, 0);
	assert_int_equal(machine.cpus[4].domain, NO_INDEX);
}

static void silence_depends_on_driver_and_governor(void **unused)
{
	(void)unused;
	describe("x86_64", "0-4", "0-4");
	add_policy(0, 0, "amd-pstate-epp", "powersave");
	add_policy(1, 1, "amd-pstate", "schedutil");
	add_policy(2, 2, "amd-pstate", "ondemand");
	add_policy(3, 3, "intel_pstate", "powersave");
	add_policy(4, 4, "intel_cpufreq", "schedutil");
	fake_file(&fake, "flags\t: fpu hwp hwp_epp", "proc/cpuinfo");
	load();
	for (size_t i = 0; i < 5; i++)
		assert_int_equal(machine.domains[i].silent, i != 2 && i != 3);
}

#define MACHINE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		MACHINE(a_hybrid_intel_laptop),
		MACHINE(a_three_cluster_phone_with_a_core_offline),
		MACHINE(a_two_socket_server),
		MACHINE(a_32_bit_board_without_cpufreq_and_with_sparse_numbers),
		MACHINE(silence_depends_on_driver_and_governor),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
