// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * The emulator keeps a CPU's registers through a power-down. While this is loaded, the PMU's are
 * spoiled once every other driver has been told of one.
 *
 * Writing to /proc/board_power takes the writer's CPU through a power-down. Reading gives JSON: how
 * many there have been, and how many CPUs have their counters running or open to user mode.
 */
#include <linux/cpu_pm.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#ifdef CONFIG_ARM64
#define GET(value, name, cp15) asm volatile("mrs %0, " name : "=r"(value))
#define SET(value, name, cp15) asm volatile("msr " name ", %0\n isb" : : "r"(value))
#else
#define GET(value, name, cp15) asm volatile("mrc p15, 0, %0, " cp15 : "=r"(value))
#define SET(value, name, cp15) asm volatile("mcr p15, 0, %0, " cp15 "\n isb" : : "r"(value))
#endif

#define RUBBISH 0x5ca1ab1eUL
#define COUNT_NOTHING 0xc0000003UL
#define COUNTERS 6

static bool refuse;
module_param(refuse, bool, 0644);
MODULE_PARM_DESC(refuse, "call each power-down off at the last moment");

static atomic_t power_downs, running, open_to_users;

static int spoil(struct notifier_block *block, unsigned long change, void *unused)
{
	unsigned long counter;

	if (change != CPU_PM_ENTER)
		return NOTIFY_OK;
	SET(0UL, "pmcr_el0", "c9, c12, 0");
	SET(0xffffffffUL, "pmcntenclr_el0", "c9, c12, 2");
	SET(0UL, "pmuserenr_el0", "c9, c14, 0");
	SET(RUBBISH, "pmccntr_el0", "c9, c13, 0");
	for (counter = 0; counter < COUNTERS; counter++) {
		SET(counter, "pmselr_el0", "c9, c12, 5");
		SET(COUNT_NOTHING, "pmxevtyper_el0", "c9, c13, 1");
		SET(RUBBISH, "pmxevcntr_el0", "c9, c13, 2");
	}
	atomic_inc(&power_downs);
	return refuse ? NOTIFY_BAD : NOTIFY_OK;
}

static struct notifier_block notifier = {.notifier_call = spoil, .priority = INT_MIN};

static ssize_t power_down(struct file *file, const char __user *text, size_t size, loff_t *offset)
{
	local_irq_disable();
	if (cpu_pm_enter() == 0)
		cpu_pm_exit();
	local_irq_enable();
	return size;
}

static void inspect(void *unused)
{
	unsigned long control, enabled, user;

	GET(control, "pmcr_el0", "c9, c12, 0");
	GET(enabled, "pmcntenset_el0", "c9, c12, 1");
	GET(user, "pmuserenr_el0", "c9, c14, 0");
	atomic_add(control & 1 || enabled, &running);
	atomic_add(user != 0, &open_to_users);
}

static int show(struct seq_file *out, void *unused)
{
	atomic_set(&running, 0);
	atomic_set(&open_to_users, 0);
	on_each_cpu(inspect, NULL, true);
	seq_printf(out, "{\"power_downs\": %d, \"running\": %d, \"open_to_users\": %d}\n",
		   atomic_read(&power_downs), atomic_read(&running), atomic_read(&open_to_users));
	return 0;
}

static int open_state(struct inode *inode, struct file *file)
{
	return single_open(file, show, NULL);
}

static const struct proc_ops operations = {
	.proc_open = open_state,
	.proc_read = seq_read,
	.proc_write = power_down,
	.proc_lseek = seq_lseek,
	.proc_release = single_release,
};

static int __init board_power_init(void)
{
	if (!proc_create("board_power", 0644, NULL, &operations))
		return -ENOMEM;
	return cpu_pm_register_notifier(&notifier);
}

static void __exit board_power_exit(void)
{
	cpu_pm_unregister_notifier(&notifier);
	remove_proc_entry("board_power", NULL);
}

module_init(board_power_init);
module_exit(board_power_exit);
MODULE_DESCRIPTION("Power-downs that lose the PMU's registers, for an emulated board");
MODULE_LICENSE("Dual MIT/GPL");
