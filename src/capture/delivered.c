#include "capture/delivered.h"

#include "base/memory.h"
#include "base/text.h"
#include "host/topology.h"
#include "perf/syscall.h"

#define ARM_CPU_CYCLES 0x11

/* The msr PMU's event numbers. */
enum clock {
	CLOCK_TSC,
	CLOCK_APERF,
	CLOCK_MPERF,
	CLOCKS
};

struct reading {
	uint64_t value, enabled_ns, running_ns;
};

struct cpu_clocks {
	int fds[CLOCKS]; /* a cycle counter stands in APERF's place */
	struct reading last[CLOCKS];
	bool interrupted; /* by hotplug, since the last read */
};

struct delivered {
	int msr_type; /* negative for cycle counters */
	const struct machine *machine;
	uint64_t last_read;
	struct cpu_clocks *cpus;
};

static struct perf_event_attr event_for(const struct delivered *delivered, int cpu,
					unsigned int clock)
{
	const struct machine *machine = delivered->machine;

	if (delivered->msr_type >= 0)
		return (struct perf_event_attr){.type = (uint32_t)delivered->msr_type,
						.config = clock};
	/* ARMv7 counts generic cycles only on its one cycle counter, which the user's event needs.
	 */
	if (text_starts_with(machine->clusters[machine->cpus[cpu].cluster].pmu, "armv7"))
		return (struct perf_event_attr){.type = PERF_TYPE_RAW, .config = ARM_CPU_CYCLES};
	return (struct perf_event_attr){.type = PERF_TYPE_HARDWARE,
					.config = PERF_COUNT_HW_CPU_CYCLES};
}

static bool open_cpu(struct delivered *delivered, int cpu)
{
	struct cpu_clocks *clocks = &delivered->cpus[cpu];

	for (int clock = 0; clock < CLOCKS; clock++) {
		struct perf_event_attr attr = event_for(delivered, cpu, (unsigned int)clock);

		attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
		close_fd(&clocks->fds[clock]);
		clocks->last[clock] = (struct reading){0};
		if (delivered->msr_type >= 0 || clock == CLOCK_APERF)
			clocks->fds[clock] = perf_open(&attr, -1, cpu, -1, 0);
	}
	return clocks->fds[CLOCK_APERF] >= 0;
}

struct delivered *delivered_open(const struct sysroot *root, const struct machine *machine,
				 bool may_take_counter)
{
	bool has_msr = sysroot_exists(root, PMU_DIR "/msr/events/aperf"), any = false;

	if (!has_msr && !(may_take_counter && machine->clusters[0].pmu[0]))
		return NULL;
	struct delivered *delivered = xcalloc(1, sizeof(*delivered));

	delivered->msr_type = has_msr ? (int)sysroot_number(root, -1, PMU_DIR "/msr/type") : -1;
	delivered->machine = machine;
	delivered->cpus = xcalloc((size_t)machine->cpu_limit, sizeof(*delivered->cpus));
	for (int cpu = 0; cpu < machine->cpu_limit; cpu++) {
		delivered->cpus[cpu] = (struct cpu_clocks){.fds = {-1, -1, -1}};
		any |= cpuset_has(&machine->online, cpu) && open_cpu(delivered, cpu);
	}
	if (!any)
		delivered_close(TAKE(delivered));
	return delivered;
}

void delivered_close(struct delivered *delivered)
{
	if (!delivered)
		return;
	for (int cpu = 0; cpu < delivered->machine->cpu_limit; cpu++)
		for (int clock = 0; clock < CLOCKS; clock++)
			close_fd(&delivered->cpus[cpu].fds[clock]);
	free(delivered->cpus);
	free(delivered);
}

bool delivered_takes_counter(const struct delivered *delivered)
{
	return delivered && delivered->msr_type < 0;
}

void delivered_cpu_returned(struct delivered *delivered, int cpu)
{
	if (!delivered)
		return;
	open_cpu(delivered, cpu);
	delivered->cpus[cpu].interrupted = true;
}

static struct reading growth(struct cpu_clocks *clocks, enum clock clock)
{
	struct reading now, before = clocks->last[clock];

	if (clocks->fds[clock] < 0 || read(clocks->fds[clock], &now, sizeof(now)) != sizeof(now))
		return (struct reading){0};
	clocks->last[clock] = now;
	return (struct reading){now.value - before.value, now.enabled_ns - before.enabled_ns,
				now.running_ns - before.running_ns};
}

void delivered_read(struct delivered *delivered, uint64_t time, struct merger *out)
{
	if (!delivered)
		return;
	struct event span =
		event_total(time, TOTAL_CYCLES_SPAN_NS, 0, 0, time - delivered->last_read);

	delivered->last_read = time;
	if (out)
		merger_push(out, LANE_CONTROL, &span);
	for (int cpu = 0; cpu < delivered->machine->cpu_limit; cpu++) {
		struct cpu_clocks *clocks = &delivered->cpus[cpu];
		struct reading cycles = growth(clocks, CLOCK_APERF),
			       tsc = growth(clocks, CLOCK_TSC), awake = growth(clocks, CLOCK_MPERF);
		bool whole = !clocks->interrupted && cycles.running_ns == cycles.enabled_ns;

		clocks->interrupted = false;
		if (!out || !whole || !cycles.value)
			continue;
		struct event total = event_total(time, TOTAL_CYCLES, cpu, 0, cycles.value);

		merger_push(out, LANE_CONTROL, &total);
		if (!tsc.value)
			continue;
		/* MPERF ticks at the TSC's rate, but only while the CPU is awake. */
		total = event_total(time, TOTAL_CYCLES_NS, cpu, 0,
				    (uint64_t)((double)tsc.enabled_ns * (double)awake.value /
					       (double)tsc.value));
		merger_push(out, LANE_CONTROL, &total);
	}
}
