/*
 * write_trace STYLE STEPS [TRUTH.json]: plays a random scheduler and prints its trace as one tool
 * or another would. The truth is tallied from the scheduler's own state, not from the events.
 */
#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"
#include "support/random.h"

#define CPUS 4
#define LEVELS 16
#define FIRST_TID 100
#define NOBODY (-1)

/* Each tries to pass for a part of some tool's line. */
static const char *const names[] = {
	"plain",	  "two words",	     "a-1 [000] 1.0:", "[001] 2.000000:", "x prev_pid=7",
	"x pid=1 prio=2", "a:1 [2] R ==> b", "b next_pid=9 ",  "kworker/0:1H",	  "# (  12) [3]",
	"line\nbreak",	  "CPU:1 [LOST 9 E", "target_cpu=003", "<b>\"\\\033[2J",
};
#define THREADS ((int)ARRAY_SIZE(names))

static struct thread {
	bool runnable;
	int cpu;
	uint64_t run_ns;
} threads[THREADS];

static struct cpu {
	int current, idle, frequency; /* idle is 0 while active */
	uint64_t depth_ns[LEVELS], idle_ns[LEVELS], frequency_ns[LEVELS];
	uint64_t busy_ns, switches;
} cpus[CPUS];

static const char *style;
static uint64_t seed = 1, now = UINT64_C(5000000000000), duration, system_ns[LEVELS];

static bool is(const char *name)
{
	return text_equal(style, name);
}

static int pick(int limit)
{
	return (int)random_below(&seed, (uint64_t)limit);
}

static int tid_of(int thread)
{
	return thread == NOBODY ? 0 : FIRST_TID + thread;
}

static int pid_of(int thread)
{
	return thread == NOBODY ? 0 : FIRST_TID + thread / 4 * 4;
}

static const char *name_of(int thread)
{
	return thread == NOBODY ? "swapper" : names[thread];
}

static void PRINTF_LIKE(3, 4) log_event(int cpu, const char *event, const char *format, ...)
{
	int thread = cpus[cpu].current;
	uint64_t seconds = now / 1000000000, ns = now % 1000000000;
	AUTO_FREE char *payload = NULL;

	FORMAT_ARGUMENTS(payload, format);
	if (is("perf") || is("perf-stacks")) {
		printf("%*s %5d/%-5d [%03d] %5" PRIu64 ".%09" PRIu64 ": %s:%s: %s\n",
		       is("perf") ? 16 : 0, name_of(thread), pid_of(thread), tid_of(thread), cpu,
		       seconds, ns, event[0] == 's' ? "sched" : "power", event, payload);
		if (is("perf-stacks"))
			puts("\tffffffff823e9b3e __schedule+0xbae ([kernel.kallsyms])\n");
		return;
	}
	printf("%16s-%-5d ", name_of(thread), tid_of(thread));
	if (is("atrace") && thread == NOBODY)
		printf("(-----) ");
	else if (is("atrace"))
		printf("(%5d) ", pid_of(thread));
	printf("[%03d] %s%5" PRIu64 ".%06" PRIu64 ": %s: %s%s\n", cpu,
	       is("plugin") || is("raw") ? "" : "d..3. ", seconds, ns / 1000, event, payload,
	       is("old-systrace") ? "\\n\\" : "");
}

enum leaving {
	PREEMPTED,
	ASLEEP,
	BLOCKED,
	IDLE_KTHREAD,
	IDLE_TASK
};

static void log_switch(int cpu, enum leaving how, int next)
{
	static const char *const letters[] = {"R+", "S", "D|K", "I", "R"};
	static const char *const plugin[] = {"R", "S", "D", "W", "R"};
	static const char *const raw[] = {"4096", "1", "130", "1026", "0"};
	static const char *const shifted[] = {"R+", "D", "T", "R+", "S"};
	int prev = cpus[cpu].current;

	if (is("plugin"))
		log_event(cpu, "sched_switch", "%s:%d [120] %s ==> %s:%d [-1]", name_of(prev),
			  tid_of(prev), plugin[how], name_of(next), tid_of(next));
	else
		log_event(cpu, "sched_switch",
			  "prev_comm=%s prev_pid=%d prev_prio=120 prev_state=%s%s next_comm=%s "
			  "next_pid=%d next_prio=-1",
			  name_of(prev), tid_of(prev),
			  (is("raw")	   ? raw
			   : is("shifted") ? shifted
					   : letters)[how],
			  is("raw") ? "" : " ==>", name_of(next), tid_of(next));
	cpus[cpu].current = next;
	cpus[cpu].switches++;
}

static void log_wakeup(int logger, const char *event, int thread)
{
	if (is("plugin"))
		log_event(logger, event, "%s:%d [120] success=1 CPU:%03d", name_of(thread),
			  tid_of(thread), threads[thread].cpu);
	else
		log_event(logger, event, "comm=%s pid=%d prio=120 target_cpu=%03d", name_of(thread),
			  tid_of(thread), threads[thread].cpu);
}

static void set_idle(int cpu, int idle)
{
	cpus[cpu].idle = idle;
	log_event(cpu, "cpu_idle", "state=%u cpu_id=%d", (unsigned int)idle - 1, cpu);
}

static void set_frequency(int cpu)
{
	cpus[cpu].frequency = 1 + pick(5);
	log_event(0, "cpu_frequency", "state=%d00000 cpu_id=%d", cpus[cpu].frequency, cpu);
}

static void migrate(int thread, int to)
{
	if (to != threads[thread].cpu)
		log_event(pick(CPUS), "sched_migrate_task",
			  "comm=%s pid=%d prio=120 orig_cpu=%d dest_cpu=%d", name_of(thread),
			  tid_of(thread), threads[thread].cpu, to);
	threads[thread].cpu = to;
}

static void wake_or_move(int thread)
{
	bool asleep = !threads[thread].runnable;
	int waker = pick(CPUS);

	if (cpus[threads[thread].cpu].current == thread)
		return;
	if (asleep)
		log_wakeup(waker, "sched_waking", thread);
	migrate(thread, pick(CPUS));
	if (asleep && !is("waking"))
		log_wakeup(waker, "sched_wakeup", thread);
	threads[thread].runnable = true;
}

static void schedule(int cpu, enum leaving how)
{
	int prev = cpus[cpu].current, next = NOBODY;

	for (int i = 0, first = pick(THREADS); i < THREADS; i++) {
		int thread = (first + i) % THREADS;

		if (thread != prev && threads[thread].runnable && threads[thread].cpu == cpu)
			next = thread;
	}
	if (next == NOBODY && (prev == NOBODY || how == PREEMPTED))
		return;
	if (prev == NOBODY)
		set_idle(cpu, 0);
	else
		threads[prev].runnable = how == PREEMPTED;
	log_switch(cpu, prev == NOBODY ? IDLE_TASK : how, next);
	if (next == NOBODY)
		set_idle(cpu, 1 + pick(3));
}

static int pass_time(void)
{
	uint64_t ns = 1000 * (uint64_t)pick(40);
	int system = 0;

	for (struct cpu *cpu = cpus; cpu < cpus + CPUS; cpu++) {
		int depth = 0;

		for (int i = 0; i < THREADS; i++)
			depth += threads[i].runnable && threads[i].cpu == cpu - cpus;
		system += depth;
		cpu->depth_ns[depth] += ns;
		cpu->idle_ns[cpu->idle] += ns;
		cpu->frequency_ns[cpu->frequency] += ns;
		if (cpu->current != NOBODY) {
			cpu->busy_ns += ns;
			threads[cpu->current].run_ns += ns;
		}
	}
	system_ns[system] += ns;
	now += ns;
	duration += ns;
	return system;
}

static void play(long steps)
{
	for (int cpu = 0; cpu < CPUS; cpu++) {
		cpus[cpu].current = threads[cpu].cpu = cpu;
		schedule(cpu, ASLEEP);
		set_frequency(cpu);
	}
	while (steps--) {
		int choice = pick(20);

		pass_time();
		if (choice < 7)
			wake_or_move(pick(THREADS));
		else if (choice < 19)
			schedule(pick(CPUS), pick(IDLE_TASK));
		else
			set_frequency(pick(CPUS));
	}
	while (pass_time())
		schedule(pick(CPUS), ASLEEP);
	log_event(0, "softirq_entry", "vec=1 [action=TIMER]");
}

/* A level's key is (level + offset) * unit, and the one below 0 is "active". */
static void print_breakdown(FILE *file, const char *name, const uint64_t *ns, int offset, int unit)
{
	const char *separator = "";

	fprintf(file, "\"%s\": {", name);
	for (int level = 0; level < LEVELS; level++) {
		if (!ns[level])
			continue;
		if (level + offset < 0)
			fprintf(file, "\"active\": %" PRIu64, ns[level]);
		else
			fprintf(file, "%s\"%d\": %" PRIu64, separator, (level + offset) * unit,
				ns[level]);
		separator = ", ";
	}
	fputs("}, ", file);
}

static void print_truth(FILE *file)
{
	fputs("{\"cpus\": [", file);
	for (struct cpu *cpu = cpus; cpu < cpus + CPUS; cpu++) {
		fputs(cpu == cpus ? "{" : ", {", file);
		print_breakdown(file, "depth_ns", cpu->depth_ns, 0, 1);
		print_breakdown(file, "idle_ns", cpu->idle_ns, -1, 1);
		print_breakdown(file, "frequency_ns", cpu->frequency_ns, 0, 100000);
		fprintf(file, "\"busy_ns\": %" PRIu64 ", \"switches\": %" PRIu64 "}", cpu->busy_ns,
			cpu->switches);
	}
	fputs("], \"threads\": [", file);
	for (int i = 0; i < THREADS; i++) {
		fprintf(file, "%s{\"tid\": %d, \"pid\": %d, \"run_ns\": %" PRIu64 ", \"name\": \"",
			i ? ", " : "", tid_of(i), pid_of(i), threads[i].run_ns);
		for (const char *at = names[i]; *at; at++)
			fprintf(file, "\\u%04x", *at);
		fputs("\"}", file);
	}
	fputs("], ", file);
	print_breakdown(file, "system_depth_ns", system_ns, 0, 1);
	fprintf(file, "\"duration_ns\": %" PRIu64 "}\n", duration);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 64;
	style = argv[1];
	play(strtol(argv[2], NULL, 10));
	if (argc == 3)
		return 0;
	FILE *truth = fopen(argv[3], "w");
	if (!truth)
		return 1;
	print_truth(truth);
	return fclose(truth) != 0;
}
