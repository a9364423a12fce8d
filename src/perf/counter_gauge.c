/*
 * An event that follows a thread is enabled wherever the thread runs, but running only on its own
 * CPUs. That gap is not multiplexing, and scaling by it is how a sum over PMUs comes out too high.
 *
 * If a counter's taps cover every CPU, their running times add up to the enabled time unless it
 * was multiplexed: an exact test. Only if that fails do the per-CPU clocks say where the time went.
 * They are second best because, before Linux 6.2, they are switched in and out at other instants
 * than hardware events are.
 */
#include "perf/counter_gauge.h"

#include "base/memory.h"

/* Taps are enabled and read one after another, so their times may differ by this share. */
#define READING_SKEW 0.001
/* A clock and a hardware event may differ by this share with no multiplexing. */
#define CLOCK_NOISE 0.05

/* The thread's time by its clocks. */
struct clocks {
	double *by_cpu, *by_cluster, total;
};

/* All the taps of one counter. */
struct family {
	size_t taps;
	uint64_t enabled_ns, running_ns;
	double clock_ns;
};

static uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

void gauge_settle(struct gauge *gauge)
{
	if (gauge->tap->multiplexable)
		gauge->missed_ns = excess(gauge->latest.wanted_ns, gauge->latest.running_ns);
}

static void read_clocks(const struct counter_plan *plan, const struct gauge *gauges,
			struct clocks *clocks)
{
	for (size_t i = 0; i < plan->tap_count; i++) {
		const struct tap *tap = &plan->taps[i];
		double ns = (double)gauges[i].latest.running_ns;

		if ((int)tap->counter != plan->clock)
			continue;
		if (tap->cpu != NO_INDEX)
			clocks->by_cpu[tap->cpu] += ns;
		clocks->by_cluster[tap->cluster] += ns;
		clocks->total += ns;
	}
}

static double clock_of(const struct clocks *clocks, const struct tap *tap)
{
	return tap->cpu == NO_INDEX ? clocks->by_cluster[tap->cluster] : clocks->by_cpu[tap->cpu];
}

static uint64_t missed_by(const struct tap *tap, const struct gauge *gauge,
			  const struct family *family, const struct clocks *clocks)
{
	double enabled = (double)family->enabled_ns;
	double missing = (double)excess(family->enabled_ns, family->running_ns);

	if (missing <= READING_SKEW * enabled || clocks->total == 0)
		return 0;
	double wanted = clock_of(clocks, tap) * enabled / clocks->total;
	double shortfall = wanted - (double)gauge->latest.running_ns;
	bool everywhere = family->clock_ns >= clocks->total;

	if (shortfall <= CLOCK_NOISE * (everywhere ? MIN(wanted, missing) : wanted))
		return 0;
	return (uint64_t)shortfall;
}

static bool shares_time(const struct counter_plan *plan, const struct tap *tap)
{
	return tap->follows && tap->multiplexable &&
	       (tap->cpu != NO_INDEX || plan->machine->cluster_count > 1);
}

void gauges_settle(const struct counter_plan *plan, struct gauge *gauges)
{
	AUTO_FREE double *by_cpu = xcalloc((size_t)plan->machine->cpu_limit, sizeof(double));
	AUTO_FREE double *by_cluster = xcalloc(plan->machine->cluster_count, sizeof(double));
	AUTO_FREE struct family *families = xcalloc(plan->spec_count, sizeof(*families));
	struct clocks clocks = {.by_cpu = by_cpu, .by_cluster = by_cluster};

	read_clocks(plan, gauges, &clocks);
	for (size_t i = 0; i < plan->tap_count; i++) {
		const struct tap *tap = &plan->taps[i];
		const struct count *latest = &gauges[i].latest;
		struct family *family = &families[tap->counter];

		if (!tap->follows || gauges[i].handle == NO_HANDLE)
			continue;
		if (!family->taps++ || latest->wanted_ns < family->enabled_ns)
			family->enabled_ns = latest->wanted_ns;
		family->running_ns += latest->running_ns;
		family->clock_ns += clock_of(&clocks, tap);
	}
	for (size_t i = 0; i < plan->tap_count; i++) {
		const struct tap *tap = &plan->taps[i];

		if (!shares_time(plan, tap))
			gauge_settle(&gauges[i]);
		else if (gauges[i].handle != NO_HANDLE)
			gauges[i].missed_ns =
				missed_by(tap, &gauges[i], &families[tap->counter], &clocks);
	}
}

/* Takes the growth of a total that may step back a little. */
static uint64_t advance(uint64_t *taken, uint64_t total)
{
	uint64_t growth = excess(total, *taken);

	*taken += growth;
	return growth;
}

void gauge_take(struct gauge *gauge, struct count *sum)
{
	uint64_t running_ns = advance(&gauge->taken.running_ns, gauge->latest.running_ns);

	sum->value += advance(&gauge->taken.value, gauge->latest.value);
	sum->running_ns += running_ns;
	sum->wanted_ns +=
		running_ns + advance(&gauge->taken.wanted_ns, gauge->missed_ns + gauge->failed_ns);
}
