/*
 * The types of two imaginary kernels, from which tests/fuzz/seeds/btf/{new,old} are made:
 *   clang -target bpf -g -O2 -c [-DOLD] kernel_types.c -o types.o
 *   llvm-objcopy --dump-section .BTF=new types.o
 */
typedef int pid_t;

#ifdef OLD
/* Before Linux 5.14, with the fields in an anonymous structure, as layout randomisation has it. */
struct task_struct {
	struct {
		unsigned long flags;
	} thread_info;
	volatile long state;
	struct {
		unsigned int cpu;
		int exit_state;
		pid_t pid, tgid;
		char comm[16];
	};
};

typedef void (*btf_trace_sched_switch)(void *, _Bool, struct task_struct *, struct task_struct *);
#else
struct task_struct {
	struct {
		unsigned long flags;
		unsigned int status, cpu;
	} thread_info;
	unsigned int __state;
	unsigned int pid_is_odd : 1;
	int exit_state;
	pid_t pid, tgid;
	char comm[16];
};

struct cpufreq_policy {
	unsigned int cpu, min, max;
};

typedef void (*btf_trace_sched_switch)(void *, _Bool, struct task_struct *, struct task_struct *,
				       unsigned int);
typedef void (*btf_trace_cpu_frequency_limits)(void *, struct cpufreq_policy *);
btf_trace_cpu_frequency_limits on_limits;
#endif

typedef void (*btf_trace_sched_wakeup)(void *, struct task_struct *);
typedef void (*btf_trace_sched_wakeup_new)(void *, struct task_struct *);
typedef void (*btf_trace_sched_migrate_task)(void *, struct task_struct *, int);
typedef void (*btf_trace_sched_process_exec)(void *, struct task_struct *, pid_t, void *);
typedef void (*btf_trace_cpu_idle)(void *, unsigned int, unsigned int);
typedef void (*btf_trace_cpuhp_enter)(void *, unsigned int, int, int, void *);
typedef void (*btf_trace_suspend_resume)(void *, const char *, int, _Bool);

btf_trace_sched_switch on_switch;
btf_trace_sched_wakeup on_wakeup;
btf_trace_sched_wakeup_new on_first_wakeup;
btf_trace_sched_migrate_task on_migration;
btf_trace_sched_process_exec on_exec;
btf_trace_cpu_idle on_idle;
btf_trace_cpuhp_enter on_hotplug;
btf_trace_suspend_resume on_suspend;
struct task_struct task;
#ifndef OLD
struct cpufreq_policy policy;
#endif
