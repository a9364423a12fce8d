// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * Writing N to /proc/board_increment makes N software increments (event 0) on the writer's CPU,
 * in kernel mode. They are the one event that the emulator counts exactly for each CPU.
 */
#include <linux/module.h>
#include <linux/proc_fs.h>

static void increment_all_counters(void)
{
	unsigned long counters = GENMASK(30, 0);

#ifdef CONFIG_ARM64
	asm volatile("msr pmswinc_el0, %0" : : "r"(counters));
#else
	asm volatile("mcr p15, 0, %0, c9, c12, 4" : : "r"(counters));
#endif
}

static ssize_t increment(struct file *file, const char __user *text, size_t size, loff_t *offset)
{
	unsigned int count;
	int err = kstrtouint_from_user(text, size, 10, &count);

	if (err)
		return err;
	preempt_disable();
	while (count--)
		increment_all_counters();
	isb();
	preempt_enable();
	return size;
}

static const struct proc_ops operations = {.proc_write = increment};

static int __init board_increment_init(void)
{
	return proc_create("board_increment", 0222, NULL, &operations) ? 0 : -ENOMEM;
}

static void __exit board_increment_exit(void)
{
	remove_proc_entry("board_increment", NULL);
}

module_init(board_increment_init);
module_exit(board_increment_exit);
MODULE_DESCRIPTION("Exact PMU events for an emulated board");
MODULE_LICENSE("Dual MIT/GPL");
