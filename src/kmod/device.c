// SPDX-License-Identifier: MIT OR GPL-2.0
/* The module's entry points: loading, and the device through which one owner counts. */
#include <linux/cpu.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/uaccess.h>

#include "cpu.h"

static bool user_access;
module_param(user_access, bool, 0444);
MODULE_PARM_DESC(user_access,
		 "let every process read the counters (on ARMv7, also change them) while they run");

static atomic_t owned = ATOMIC_INIT(0);

static int device_open(struct inode *inode, struct file *file)
{
	return atomic_xchg(&owned, 1) ? -EBUSY : 0;
}

static int device_release(struct inode *inode, struct file *file)
{
	pmu_cpus_reset();
	atomic_set_release(&owned, 0);
	return 0;
}

static long add_event(struct cpudwell_pmu_event __user *request)
{
	struct cpudwell_pmu_event event;
	int err;

	if (copy_from_user(&event, request, sizeof(event)))
		return -EFAULT;
	err = pmu_cpus_add_event(&event);
	return err ? err : put_user(event.counter, &request->counter);
}

static long read_counts(struct cpudwell_pmu_reading __user *request)
{
	struct cpudwell_pmu_reading reading;
	int err;

	if (get_user(reading.cpu, &request->cpu))
		return -EFAULT;
	err = pmu_cpus_read(&reading);
	if (err)
		return err;
	return copy_to_user(request, &reading, sizeof(reading)) ? -EFAULT : 0;
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	switch (command) {
	case CPUDWELL_PMU_ADD:
		return add_event((void __user *)argument);
	case CPUDWELL_PMU_READ:
		return read_counts((void __user *)argument);
	default:
		return -ENOTTY;
	}
}

static int device_mmap(struct file *file, struct vm_area_struct *area)
{
	return pmu_cpus_map_totals(area);
}

static ssize_t core_types_show(struct device *device, struct device_attribute *unused, char *page)
{
	return pmu_cpus_describe(page);
}

static DEVICE_ATTR_RO(core_types);
static struct attribute *pmu_attrs[] = {&dev_attr_core_types.attr, NULL};
ATTRIBUTE_GROUPS(pmu);

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = device_ioctl,
	.mmap = device_mmap,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = CPUDWELL_PMU_NAME,
	.fops = &operations,
	.groups = pmu_groups,
	.mode = 0600,
};

static bool perf_drives(unsigned int cpu)
{
#ifdef CONFIG_PERF_EVENTS
	struct perf_event_attr cycles = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.size = sizeof(cycles),
		.disabled = true,
	};
	struct perf_event *event = perf_event_create_kernel_counter(&cycles, cpu, NULL, NULL, NULL);

	if (IS_ERR(event))
		return PTR_ERR(event) != -ENOENT && PTR_ERR(event) != -ENODEV;
	perf_event_release_kernel(event);
	return true;
#else
	return false;
#endif
}

static int __init cpudwell_pmu_init(void)
{
	unsigned int cpu;
	int err;

	/* That driver resets the PMU whenever it likes, even with no event open. */
	for_each_possible_cpu(cpu) {
		if (perf_drives(cpu)) {
			pr_err(KBUILD_MODNAME
			       ": not loading: perf's driver owns the PMU of CPU %u, "
			       "so cpudwell needs no module here\n",
			       cpu);
			return -EBUSY;
		}
	}
	err = pmu_cpus_init(user_access);
	if (err)
		return err;
	err = misc_register(&device);
	if (err)
		pmu_cpus_exit();
	return err;
}

static void __exit cpudwell_pmu_exit(void)
{
	misc_deregister(&device);
	pmu_cpus_exit();
}

module_init(cpudwell_pmu_init);
module_exit(cpudwell_pmu_exit);
MODULE_DESCRIPTION("Arm PMU counters for cpudwell, on boards where perf has no driver for them");
MODULE_LICENSE("Dual MIT/GPL");
