#include "host/cpufreq.h"

#include "base/memory.h"
#include "base/text.h"

static uint32_t read_khz(const struct sysroot *root, int policy, const char *name)
{
	return (uint32_t)sysroot_number(root, 0, POLICY_DIR "/%s", policy, name);
}

/* Silence means either a constant frequency or a hidden one. Only the driver tells which. */
static bool is_silent(const struct sysroot *root, int policy, const struct frequency_domain *domain)
{
	bool has_hwp = sysroot_exists(root, POLICY_DIR "/energy_performance_preference", policy) ||
		       sysroot_exists(root, POLICY_DIR "/base_frequency", policy) ||
		       sysroot_exists(root, CPU_DIR "/intel_pstate/hwp_dynamic_boost");
	bool schedutil = text_equal(domain->governor, "schedutil");

	if (text_equal(domain->driver, "amd-pstate-epp"))
		return true;
	if (text_equal(domain->driver, "amd-pstate"))
		return schedutil;
	/* Under its performance policy the driver stops evaluating, with or without HWP. */
	if (text_equal(domain->driver, "intel_pstate"))
		return has_hwp || text_equal(domain->governor, "performance");
	if (text_equal(domain->driver, "intel_cpufreq") && schedutil) {
		AUTO_FREE char *cpuinfo = has_hwp ? NULL : sysroot_read(root, "proc/cpuinfo");

		return has_hwp || (cpuinfo && strstr(cpuinfo, " hwp "));
	}
	return sysroot_number(root, 0, POLICY_DIR "/auto_select", policy) == 1;
}

void cpufreq_load_domains(const struct sysroot *root, struct machine *machine)
{
	FOR_EACH_CPU(policy, &machine->present) {
		struct cpuset cpus;

		if (!sysroot_cpus(root, &cpus, POLICY_DIR "/related_cpus", policy) ||
		    !cpuset_has(&cpus, policy))
			continue;
		struct frequency_domain *domain = machine_add_domain(machine, &cpus);

		sysroot_text(root, domain->driver, sizeof(domain->driver),
			     POLICY_DIR "/scaling_driver", policy);
		sysroot_text(root, domain->governor, sizeof(domain->governor),
			     POLICY_DIR "/scaling_governor", policy);
		domain->lowest_khz = read_khz(root, policy, "cpuinfo_min_freq");
		domain->highest_khz = read_khz(root, policy, "cpuinfo_max_freq");
		domain->silent = is_silent(root, policy, domain);
	}
}

int cpufreq_policy(const struct sysroot *root, const struct frequency_domain *domain)
{
	FOR_EACH_CPU(cpu, &domain->cpus)
		if (sysroot_exists(root, POLICY_DIR, cpu))
			return cpu;
	return NO_INDEX;
}

static bool is_in_table(const struct sysroot *root, int policy, uint32_t khz)
{
	AUTO_FREE char *table =
		sysroot_read(root, POLICY_DIR "/scaling_available_frequencies", policy);

	for (char *rest = table, *entry; (entry = strsep(&rest, " "));)
		if (strtoul(entry, NULL, 10) == khz)
			return true;
	return false;
}

uint32_t cpufreq_requested_khz(const struct sysroot *root, const struct machine *machine,
			       const struct frequency_domain *domain)
{
	int policy = cpufreq_policy(root, domain);
	bool x86 =
		text_starts_with(machine->architecture, "x86") || machine->architecture[0] == 'i';

	if (domain->silent)
		return 0;
	if (!x86)
		return read_khz(root, policy, "scaling_cur_freq");

	/* On x86 scaling_cur_freq is a recent average of the delivered clock, not a request. */
	if (text_equal(domain->governor, "performance"))
		return read_khz(root, policy, "scaling_max_freq");
	if (text_equal(domain->governor, "userspace"))
		return read_khz(root, policy, "scaling_setspeed");
	uint32_t khz = read_khz(root, policy, "cpuinfo_cur_freq");
	return is_in_table(root, policy, khz) ? khz : 0;
}

struct frequency_limits cpufreq_limits(const struct sysroot *root,
				       const struct frequency_domain *domain)
{
	int policy = cpufreq_policy(root, domain);

	return (struct frequency_limits){
		.lowest_khz = read_khz(root, policy, "scaling_min_freq"),
		.highest_khz = read_khz(root, policy, "scaling_max_freq"),
	};
}
