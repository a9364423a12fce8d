// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * The run-queue oracle: integrates the scheduler's own nr_running over time, for each CPU, from a
 * hook that cpudwell does not use. /proc/board_runqueue is a JSON array of running totals.
 */
#include <linux/cpu.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <trace/events/sched.h>

/* The start of the scheduler's private struct rq. If this is wrong, `contradictions` grows. */
struct queue_head {
	arch_spinlock_t lock;
	unsigned int nr_running;
};

struct totals {
	u64 time_ns;
	u64 depth_ns;
	u64 busy_ns;
	u64 changes;
	u64 contradictions;
	unsigned int depth;
};

static DEFINE_PER_CPU(struct totals, totals);
static DEFINE_RAW_SPINLOCK(totals_lock);
static bool hooked;

/* Both are per-CPU variables, and in each CPU's area the kernel's lie below any module's. */
static struct totals *totals_of(const struct rq *queue)
{
	struct totals *closest = NULL;
	int cpu;

	for_each_possible_cpu(cpu) {
		struct totals *candidate = &per_cpu(totals, cpu);

		if ((void *)candidate > (void *)queue && (!closest || candidate < closest))
			closest = candidate;
	}
	return closest;
}

static void integrate(struct totals *cpu)
{
	u64 now = max(ktime_get_mono_fast_ns(), cpu->time_ns);

	cpu->depth_ns += (now - cpu->time_ns) * cpu->depth;
	if (cpu->depth)
		cpu->busy_ns += now - cpu->time_ns;
	cpu->time_ns = now;
}

static void depth_changed(void *unused, struct rq *queue, int change)
{
	unsigned int depth = ((struct queue_head *)queue)->nr_running;
	struct totals *cpu = totals_of(queue);

	if (!READ_ONCE(hooked))
		return;
	raw_spin_lock(&totals_lock);
	integrate(cpu);
	if (cpu->changes && depth != cpu->depth + change)
		cpu->contradictions++;
	cpu->changes++;
	cpu->depth = depth;
	raw_spin_unlock(&totals_lock);
}

static int show_totals(struct seq_file *out, void *unused)
{
	char separator = '[';
	int number;

	raw_spin_lock_irq(&totals_lock);
	for_each_possible_cpu(number) {
		struct totals *cpu = &per_cpu(totals, number);

		integrate(cpu);
		seq_printf(
			out,
			"%c{\"cpu\": %d, \"time_ns\": %llu, \"depth_ns\": %llu, \"busy_ns\": %llu, "
			"\"depth\": %u, \"changes\": %llu, \"contradictions\": %llu}\n",
			separator, number, cpu->time_ns, cpu->depth_ns, cpu->busy_ns, cpu->depth,
			cpu->changes, cpu->contradictions);
		separator = ',';
	}
	raw_spin_unlock_irq(&totals_lock);
	seq_puts(out, "]\n");
	return 0;
}

static long do_nothing(void *unused)
{
	return 0;
}

static int __init board_runqueue_init(void)
{
	int cpu, err = register_trace_sched_update_nr_running_tp(depth_changed, NULL);

	if (err)
		return err;
	/* Until now only some of the hook's call sites were live. */
	WRITE_ONCE(hooked, true);
	/* A queue's depth is known from its first change. */
	for_each_online_cpu(cpu)
		work_on_cpu(cpu, do_nothing, NULL);
	proc_create_single("board_runqueue", 0444, NULL, show_totals);
	return 0;
}

static void __exit board_runqueue_exit(void)
{
	remove_proc_entry("board_runqueue", NULL);
	unregister_trace_sched_update_nr_running_tp(depth_changed, NULL);
	tracepoint_synchronize_unregister();
}

module_init(board_runqueue_init);
module_exit(board_runqueue_exit);
MODULE_DESCRIPTION("Run-queue depth from the scheduler's own count");
MODULE_LICENSE("Dual MIT/GPL");
