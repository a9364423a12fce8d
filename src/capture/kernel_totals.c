#include "capture/kernel_totals.h"

#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "capture/visit.h"
#include "host/cpufreq.h"
#include "host/cpuidle.h"

static void add(struct kernel_totals *reading, enum total_kind kind, int cpu, uint32_t key,
		int64_t value, uint64_t unit)
{
	if (value >= 0)
		*ARRAY_PUSH(reading->totals, reading->count) =
			event_total(0, kind, cpu, key, (uint64_t)value * unit);
}

static void read_idle(const struct sysroot *root, const struct machine *machine, int cpu,
		      struct kernel_totals *reading)
{
	for (int state = 0; state < machine->cpus[cpu].idle_state_count; state++) {
		uint32_t key = (uint32_t)state;

		add(reading, TOTAL_IDLE_NS, cpu, key,
		    sysroot_number(root, -1, IDLE_STATE_DIR "/time", cpu, state), NS_PER_US);
		add(reading, TOTAL_IDLE_ENTRIES, cpu, key,
		    sysroot_number(root, -1, IDLE_STATE_DIR "/usage", cpu, state), 1);
		add(reading, TOTAL_IDLE_REJECTIONS, cpu, key,
		    sysroot_number(root, -1, IDLE_STATE_DIR "/rejected", cpu, state), 1);
	}
}

static void read_frequency(const struct sysroot *root, const struct frequency_domain *domain,
			   struct kernel_totals *reading)
{
	int policy = cpufreq_policy(root, domain), cpu = cpuset_next(&domain->cpus, 0);
	AUTO_FREE char *table = sysroot_read(root, POLICY_DIR "/stats/time_in_state", policy);

	for (char *rest = table, *line; (line = strsep(&rest, "\n")) && *line;) {
		char *ticks;
		uint32_t khz = (uint32_t)strtoul(line, &ticks, 10);

		add(reading, TOTAL_FREQUENCY_NS, cpu, khz, strtoll(ticks, NULL, 10),
		    NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK));
	}
	add(reading, TOTAL_FREQUENCY_CHANGES, cpu, 0,
	    sysroot_number(root, -1, POLICY_DIR "/stats/total_trans", policy), 1);
}

static int by_subject(const void *first, const void *second)
{
	const struct event *a = first, *b = second;

	return COMPARE(a->cpu, b->cpu) ?: COMPARE(a->total.kind, b->total.kind) ?: COMPARE(a->total.key, b->total.key);
}

struct kernel_totals kernel_totals_read(const struct sysroot *root, const struct machine *machine)
{
	struct kernel_totals reading = {.began = monotonic_ns()};
	struct cpuset awake = visit_cpus(&machine->present);

	FOR_EACH_CPU(cpu, &awake)
		read_idle(root, machine, cpu, &reading);
	for (size_t i = 0; i < machine->domain_count; i++)
		if (!machine->domains[i].silent)
			read_frequency(root, &machine->domains[i], &reading);
	if (reading.count)
		qsort(reading.totals, reading.count, sizeof(*reading.totals), by_subject);
	reading.ended = monotonic_ns();
	return reading;
}

void kernel_totals_deinit(struct kernel_totals *totals)
{
	free(totals->totals);
	*totals = (struct kernel_totals){0};
}

static const struct event *twin(const struct kernel_totals *reading, const struct event *total)
{
	return reading->count
		       ? bsearch(total, reading->totals, reading->count, sizeof(*total), by_subject)
		       : NULL;
}

void kernel_totals_push(const struct kernel_totals *before, const struct kernel_totals *after,
			uint64_t time, struct merger *out)
{
	struct cpuset reset = {0};

	/* Hotplug, or a write to stats/reset, starts a CPU's totals again. */
	for (const struct event *total = after->totals;
	     total && total < after->totals + after->count; total++)
		if (twin(before, total) && twin(before, total)->total.value > total->total.value)
			cpuset_add(&reset, total->cpu);
	for (const struct event *total = after->totals;
	     total && total < after->totals + after->count; total++) {
		struct event growth = *total;

		if (!twin(before, total) || cpuset_has(&reset, total->cpu))
			continue;
		growth.time = time;
		growth.total.value -= twin(before, total)->total.value;
		merger_push(out, LANE_CONTROL, &growth);
	}
}

bool kernel_has_frequency_totals(const struct sysroot *root, const struct machine *machine)
{
	struct kernel_totals reading = {0};

	for (size_t i = 0; i < machine->domain_count && !reading.count; i++)
		if (!machine->domains[i].silent)
			read_frequency(root, &machine->domains[i], &reading);
	free(reading.totals);
	return reading.count;
}

uint64_t kernel_switches(const struct sysroot *root)
{
	AUTO_FREE char *text = sysroot_read(root, "proc/stat");
	const char *count = keyed_value(text, "ctxt");

	return count ? strtoull(count, NULL, 10) : 0;
}
