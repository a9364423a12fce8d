// SPDX-License-Identifier: MIT OR GPL-2.0
/* A cpufreq driver that changes nothing, so that the kernel's governors and accounting run. */
#include <linux/cpufreq.h>
#include <linux/module.h>

static struct cpufreq_driver driver;

module_param_string(name, driver.name, sizeof(driver.name), 0444);
MODULE_PARM_DESC(name, "the name in scaling_driver");

static bool fast;
module_param(fast, bool, 0444);
MODULE_PARM_DESC(fast, "let schedutil switch from inside the scheduler");

static bool autonomous;
module_param(autonomous, bool, 0444);
MODULE_PARM_DESC(autonomous, "act like hardware that picks its own frequency: no table, no events");

static unsigned int domains[8];
static unsigned int domain_count;
module_param_array(domains, uint, &domain_count, 0444);
MODULE_PARM_DESC(domains, "how many CPUs each domain has; by default two halves");

#define STEPS 4
#define TABLE(a, b, c, d)                                                                          \
	{                                                                                          \
		{.frequency = (a)}, {.frequency = (b)}, {.frequency = (c)}, {.frequency = (d)},    \
			{.frequency = CPUFREQ_TABLE_END},                                          \
	}

static struct cpufreq_frequency_table little[] = TABLE(400000, 800000, 1200000, 1400000);
static struct cpufreq_frequency_table big[] = TABLE(600000, 1000000, 1600000, 2000000);
static unsigned int requested_khz[ARRAY_SIZE(domains) + 1];

static bool is_big(unsigned int cpu)
{
	return cpu >= num_possible_cpus() / 2;
}

static unsigned int domain_of(unsigned int cpu)
{
	unsigned int domain;

	if (!domain_count)
		return is_big(cpu);
	for (domain = 0; domain < domain_count && cpu >= domains[domain]; domain++)
		cpu -= domains[domain];
	return domain;
}

static unsigned int get_khz(unsigned int cpu)
{
	return requested_khz[domain_of(cpu)];
}

static unsigned int set_khz(struct cpufreq_policy *policy, unsigned int khz)
{
	requested_khz[domain_of(policy->cpu)] = khz;
	return khz;
}

static int set_step(struct cpufreq_policy *policy, unsigned int step)
{
	set_khz(policy, policy->freq_table[step].frequency);
	return 0;
}

static int accept_policy(struct cpufreq_policy *policy)
{
	return 0;
}

static int clamp_policy(struct cpufreq_policy_data *policy)
{
	cpufreq_verify_within_cpu_limits(policy);
	return 0;
}

static int open_domain(struct cpufreq_policy *policy)
{
	struct cpufreq_frequency_table *table;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (domain_of(cpu) == domain_of(policy->cpu))
			cpumask_set_cpu(cpu, policy->cpus);
	table = is_big(cpumask_first(policy->cpus)) ? big : little;
	if (!get_khz(policy->cpu))
		set_khz(policy, table[0].frequency);
	if (autonomous) {
		policy->policy = CPUFREQ_POLICY_POWERSAVE;
		policy->min = policy->cpuinfo.min_freq = table[0].frequency;
		policy->max = policy->cpuinfo.max_freq = table[STEPS - 1].frequency;
		return 0;
	}
	policy->freq_table = table;
	policy->cpuinfo.transition_latency = 50 * NSEC_PER_USEC;
	policy->transition_delay_us = 5 * USEC_PER_MSEC;
	policy->dvfs_possible_from_any_cpu = true;
	policy->fast_switch_possible = fast;
	return 0;
}

static int __init board_cpufreq_init(void)
{
	if (!driver.name[0])
		strscpy(driver.name, "board", sizeof(driver.name));
	driver.init = open_domain;
	driver.get = get_khz;
	if (autonomous) {
		driver.verify = clamp_policy;
		driver.setpolicy = accept_policy;
	} else {
		driver.flags = CPUFREQ_HAVE_GOVERNOR_PER_POLICY;
		driver.verify = cpufreq_generic_frequency_table_verify;
		driver.target_index = set_step;
		driver.fast_switch = set_khz;
		driver.attr = cpufreq_generic_attr;
	}
	return cpufreq_register_driver(&driver);
}

static void __exit board_cpufreq_exit(void)
{
	cpufreq_unregister_driver(&driver);
}

module_init(board_cpufreq_init);
module_exit(board_cpufreq_exit);
MODULE_DESCRIPTION("Frequency domains for an emulated board");
MODULE_LICENSE("Dual MIT/GPL");
