// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * A CPU's registers and its struct cpu_pmu are changed only by that CPU, with interrupts off, or
 * by anybody who holds the hotplug lock while it is offline. The core types change only under that
 * lock too: hotplug holds it for writing, the owner for reading, with types_lock.
 *
 * There is no overflow interrupt, because only the missing device-tree node knows its number.
 * Timers fold the 32-bit registers into the totals before they can wrap twice.
 */
#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/tick.h>
#include <linux/timer.h>
#include <linux/version.h>
#include <linux/vmalloc.h>

#include "core_type.h"
#include "cpu.h"

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define stop_timer del_timer_sync
#else
#define stop_timer timer_delete_sync
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#define runs_without_tick(cpu) false /* not exported */
#else
#define runs_without_tick tick_nohz_full_cpu
#endif

/* Enough for 60 events a nanosecond. This timer waits for a sleeping CPU to wake. */
#define BUSY_PERIOD (HZ / 20)
/* A sleeping CPU may still count one event a cycle: enough for 5 GHz. */
#define IDLE_PERIOD (HZ * 3 / 4)

struct cpu_pmu {
	struct core_type *type; /* NULL until the CPU has been online, or if it has no PMU */
	struct cpudwell_pmu_totals *totals;
	struct program program; /* empty while the CPU is offline */
	u64 started_ns, earlier_ns;
	struct timer_list busy_timer, idle_timer;
};

static DEFINE_PER_CPU(struct cpu_pmu, cpu_pmus);
static DEFINE_MUTEX(types_lock);
static struct core_type types[CPUDWELL_PMU_MAX_TYPES];
static unsigned int type_count;
static struct cpudwell_pmu_totals *all_totals;
static bool grants_user_access;
static int hotplug_state;

static void accumulate(struct cpu_pmu *pmu)
{
	u64 *counts = pmu->totals->counts;
	unsigned long interrupted_selector;
	unsigned int counter;

	if (!pmu->totals->running)
		return;
	/* A user-mode reader may be between selecting a counter and reading it. */
	interrupted_selector = read_selector();
	for_each_set_bit(counter, &pmu->program.counters, CPUDWELL_PMU_CYCLE_COUNTER)
	{
		select_counter(counter);
		counts[counter] = cpudwell_pmu_extend(counts[counter], read_selected_count());
	}
	select_counter(interrupted_selector);
	counter = CPUDWELL_PMU_CYCLE_COUNTER;
	if (test_bit(counter, &pmu->program.counters))
		counts[counter] = IS_ENABLED(CONFIG_ARM64)
					  ? read_cycles()
					  : cpudwell_pmu_extend(counts[counter], read_cycles());
	pmu->totals->sequence++;
}

static void save(struct cpu_pmu *pmu)
{
	if (!pmu->totals->running)
		return;
	stop_counters();
	accumulate(pmu);
	smp_store_release(&pmu->totals->running, false);
}

static void load_counter(struct cpu_pmu *pmu, unsigned int counter)
{
	bool is_cycle_counter = counter == CPUDWELL_PMU_CYCLE_COUNTER;

	if (!is_cycle_counter || pmu->type->version >= PMU_V2) {
		select_counter(counter);
		write_selected_type(pmu->program.event_types[counter]);
	}
	if (is_cycle_counter)
		write_cycles(pmu->totals->counts[counter]);
	else
		write_selected_count((u32)pmu->totals->counts[counter]);
}

static unsigned long user_access_bits(const struct core_type *type)
{
	if (!grants_user_access)
		return 0;
	return type->version >= PMU_V3 ? USER_READS_CYCLES | USER_READS_EVENTS : USER_FULL_ACCESS;
}

/* Assumes nothing of the registers, which are undefined after a power-down. */
static void restore(struct cpu_pmu *pmu)
{
	unsigned long interrupted_selector;
	unsigned int counter;

	if (!pmu->program.counters || pmu->totals->running)
		return;
	interrupted_selector = read_selector();
	stop_counters();
	for_each_set_bit(counter, &pmu->program.counters, CPUDWELL_PMU_COUNTERS)
		load_counter(pmu, counter);
	select_counter(interrupted_selector);
	write_user_enable(user_access_bits(pmu->type));
	start_counters(pmu->program.counters);
	WRITE_ONCE(pmu->totals->running, true);
	pmu->totals->sequence++;
	smp_wmb(); /* for read_while_stopped, before any total changes */
}

static void on_timer(struct timer_list *timer)
{
	struct cpu_pmu *pmu;
	unsigned long flags;

	local_irq_save(flags);
	pmu = this_cpu_ptr(&cpu_pmus);
	accumulate(pmu);
	mod_timer(timer, jiffies + (timer == &pmu->busy_timer ? BUSY_PERIOD : IDLE_PERIOD));
	local_irq_restore(flags);
}

static void stop_timers(struct cpu_pmu *pmu)
{
	stop_timer(&pmu->busy_timer);
	stop_timer(&pmu->idle_timer);
}

/* Brings this CPU into line with its type's program. */
static void join(void *unused)
{
	struct cpu_pmu *pmu = this_cpu_ptr(&cpu_pmus);

	if (!pmu->type || !pmu->type->program.counters)
		return;
	if (!pmu->program.counters) {
		pmu->started_ns = ktime_get_ns();
		mod_timer(&pmu->busy_timer, jiffies + BUSY_PERIOD);
		mod_timer(&pmu->idle_timer, jiffies + IDLE_PERIOD);
	}
	save(pmu);
	pmu->program = pmu->type->program;
	restore(pmu);
}

static u64 counting_ns(const struct cpu_pmu *pmu)
{
	return pmu->earlier_ns + (pmu->program.counters ? ktime_get_ns() - pmu->started_ns : 0);
}

static void leave(void *unused)
{
	struct cpu_pmu *pmu = this_cpu_ptr(&cpu_pmus);

	if (!pmu->program.counters)
		return;
	save(pmu);
	write_user_enable(0);
	pmu->earlier_ns = counting_ns(pmu);
	pmu->program.counters = 0;
}

static int find_type(unsigned int cpu)
{
	struct core_type own = {}, *type;
	int err;

	core_type_identify(&own);
	if (own.version == PMU_NONE)
		return 0;
	for (type = types; type < types + type_count; type++)
		if (type->midr == own.midr && type->counters == own.counters)
			break;
	if (type == types + ARRAY_SIZE(types))
		return -E2BIG;
	if (type == types + type_count) {
		err = core_type_probe(&own);
		if (err)
			return err;
		types[type_count++] = own;
	}
	cpumask_set_cpu(cpu, &type->cpus);
	per_cpu(cpu_pmus, cpu).type = type;
	return 0;
}

static int on_cpu_online(unsigned int cpu)
{
	int err = per_cpu(cpu_pmus, cpu).type ? 0 : find_type(cpu);

	/* A CPU that cannot count may still come online. */
	if (err)
		pr_warn(KBUILD_MODNAME ": cannot count on CPU %u: error %d\n", cpu, err);
	return smp_call_function_single(cpu, join, NULL, true);
}

static int on_cpu_offline(unsigned int cpu)
{
	stop_timers(per_cpu_ptr(&cpu_pmus, cpu));
	return smp_call_function_single(cpu, leave, NULL, true);
}

static int on_power_change(struct notifier_block *block, unsigned long change, void *unused)
{
	struct cpu_pmu *pmu = this_cpu_ptr(&cpu_pmus);

	if (change == CPU_PM_ENTER)
		save(pmu);
	else if (change == CPU_PM_EXIT || change == CPU_PM_ENTER_FAILED)
		restore(pmu);
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = {.notifier_call = on_power_change};

int pmu_cpus_add_event(struct cpudwell_pmu_event *event)
{
	int err = -EINVAL;

	cpus_read_lock();
	mutex_lock(&types_lock);
	if (event->type < type_count)
		err = core_type_add_event(&types[event->type], event);
	if (!err)
		on_each_cpu_mask(&types[event->type].cpus, join, NULL, true);
	mutex_unlock(&types_lock);
	cpus_read_unlock();
	return err;
}

static void copy_totals(const struct cpu_pmu *pmu, struct cpudwell_pmu_reading *reading)
{
	reading->type = pmu->type ? pmu->type - types : CPUDWELL_PMU_NO_TYPE;
	reading->counting = pmu->program.counters != 0;
	reading->counting_ns = counting_ns(pmu);
	memcpy(reading->counts, pmu->totals->counts, sizeof(reading->counts));
}

static void read_this_cpu(void *reading)
{
	struct cpu_pmu *pmu = this_cpu_ptr(&cpu_pmus);

	accumulate(pmu);
	copy_totals(pmu, reading);
}

/* The totals of a CPU that is offline or powered down are complete, so it need not be woken. */
static bool read_while_stopped(const struct cpu_pmu *pmu, struct cpudwell_pmu_reading *reading)
{
	u32 sequence = smp_load_acquire(&pmu->totals->sequence);

	if (smp_load_acquire(&pmu->totals->running))
		return false;
	copy_totals(pmu, reading);
	smp_rmb();
	return READ_ONCE(pmu->totals->sequence) == sequence;
}

int pmu_cpus_read(struct cpudwell_pmu_reading *reading)
{
	bool own_cpu = reading->cpu == CPUDWELL_PMU_THIS_CPU;
	int err = 0;

	local_irq_disable();
	reading->caller_switches = (u64)current->nvcsw + current->nivcsw;
	if (own_cpu) {
		reading->cpu = smp_processor_id();
		read_this_cpu(reading);
	}
	local_irq_enable();
	if (own_cpu)
		return 0;
	if (reading->cpu >= nr_cpu_ids || !cpu_possible(reading->cpu))
		return -EINVAL;
	cpus_read_lock();
	mutex_lock(&types_lock);
	if (!read_while_stopped(per_cpu_ptr(&cpu_pmus, reading->cpu), reading))
		err = smp_call_function_single(reading->cpu, read_this_cpu, reading, true);
	mutex_unlock(&types_lock);
	cpus_read_unlock();
	return err;
}

int pmu_cpus_map_totals(struct vm_area_struct *area)
{
	if (!grants_user_access || area->vm_flags & VM_MAYWRITE)
		return -EPERM;
	return remap_vmalloc_range(area, all_totals, area->vm_pgoff);
}

void pmu_cpus_reset(void)
{
	unsigned int cpu, type;

	cpus_read_lock();
	for (type = 0; type < type_count; type++)
		types[type].program.counters = 0;
	on_each_cpu(leave, NULL, true);
	for_each_possible_cpu(cpu) {
		stop_timers(per_cpu_ptr(&cpu_pmus, cpu));
		per_cpu(cpu_pmus, cpu).earlier_ns = 0;
	}
	memset(all_totals, 0, nr_cpu_ids * sizeof(*all_totals));
	cpus_read_unlock();
}

ssize_t pmu_cpus_describe(char *page)
{
	const struct core_type *type;
	ssize_t length = 0;

	cpus_read_lock();
	for (type = types; type < types + type_count; type++)
		length += scnprintf(page + length, PAGE_SIZE - length,
				    "cpus=%*pbl midr=0x%x counters=%u filters=%d prohibited=%d "
				    "present=0x%llx absent=0x%llx\n",
				    cpumask_pr_args(&type->cpus), type->midr, type->counters,
				    type->version >= PMU_V2, type->prohibited, type->present,
				    type->absent);
	cpus_read_unlock();
	return length;
}

static void init_cpu(unsigned int cpu)
{
	struct cpu_pmu *pmu = per_cpu_ptr(&cpu_pmus, cpu);

	pmu->totals = &all_totals[cpu];
	timer_setup(&pmu->idle_timer, on_timer, TIMER_PINNED);
	timer_setup(&pmu->busy_timer, on_timer,
		    TIMER_PINNED | (runs_without_tick(cpu) ? 0 : TIMER_DEFERRABLE));
}

int pmu_cpus_init(bool user_access)
{
	unsigned int cpu;

	grants_user_access = user_access;
	all_totals = vmalloc_user(nr_cpu_ids * sizeof(*all_totals));
	if (!all_totals)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		init_cpu(cpu);
	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, KBUILD_MODNAME ":online",
					  on_cpu_online, on_cpu_offline);
	if (hotplug_state < 0) {
		vfree(all_totals);
		return hotplug_state;
	}
	cpu_pm_register_notifier(&power_notifier);
	if (!type_count) {
		pr_err(KBUILD_MODNAME ": not loading: no CPU has an architected PMU\n");
		pmu_cpus_exit();
		return -ENODEV;
	}
	return 0;
}

void pmu_cpus_exit(void)
{
	cpu_pm_unregister_notifier(&power_notifier);
	cpuhp_remove_state_nocalls(hotplug_state);
	vfree(all_totals);
}
