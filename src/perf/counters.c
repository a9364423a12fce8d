/* Reads open counters into the stream. */
#include "perf/counters.h"

#include "base/memory.h"
#include "base/units.h"
#include "perf/counter_state.h"

/*
 * Gauges are enabled in one order, and disabled and read in the other. Then each one's time lies
 * within that of those before it, which gauges_settle relies on.
 */
void counters_enable(struct counters *counters, bool enabled)
{
	size_t count = counters->gauge_count;

	counters->enabled = enabled;
	counters->has_paused |= !enabled;
	for (size_t i = 0; i < count; i++)
		gauge_enable(&counters->gauges[enabled ? i : count - 1 - i], enabled);
}

static bool is_readable(const struct gauge *gauge)
{
	return gauge->handle != NO_HANDLE && gauge->tap->encoding;
}

static void read_gauge(const struct counters *counters, struct gauge *gauge, uint64_t now)
{
	if (is_readable(gauge) &&
	    !gauge->backend->read(gauge->backend, gauge->handle, &gauge->latest))
		gauge->failed_ns += now - counters->read_at;
}

static void take_gauge(struct counters *counters, struct gauge *gauge)
{
	if (is_readable(gauge))
		gauge_take(gauge, &counters->pending[gauge->slot]);
}

static void push_gauge(struct counters *counters, const struct gauge *gauge, uint64_t time,
		       unsigned int lane, struct merger *out)
{
	int cpu = counters->plan.slots[gauge->tap->slot].cpu;
	struct event event = event_at(time, EVENT_COUNT, MAX(cpu, 0), (uint32_t)gauge->slot);

	event.count = counters->pending[gauge->slot];
	counters->pending[gauge->slot] = (struct count){0};
	if (out && (event.count.value || event.count.wanted_ns))
		merger_push(out, lane, &event);
}

/* The first gauge of a slot pushes for all that share it. */
static void push_all(struct counters *counters, uint64_t time, struct merger *out)
{
	for (size_t i = 0; i < counters->gauge_count; i += counters->plan.tap_count)
		gauges_settle(&counters->plan, &counters->gauges[i]);
	for (size_t i = 0; i < counters->gauge_count; i++)
		take_gauge(counters, &counters->gauges[i]);
	for (size_t i = 0; i < counters->gauge_count; i++)
		push_gauge(counters, &counters->gauges[i], time, LANE_CONTROL, out);
}

static void push_group(struct counters *counters, struct gauge *trigger, uint64_t time,
		       struct merger *out)
{
	const struct gauge *end = counters->gauges + counters->gauge_count;

	for (struct gauge *gauge = trigger + 1; gauge < end && gauge->leader == trigger; gauge++) {
		gauge_settle(gauge);
		take_gauge(counters, gauge);
		push_gauge(counters, gauge, time, LANE_COUNTS(gauge->tap->cpu), out);
	}
}

/* Pushes what the triggers have sampled, at times no later than `latest`. */
static void drain_samples(struct counters *counters, uint64_t latest, struct merger *out)
{
	uint64_t time;

	for (size_t i = 0; counters->sampler && i < counters->plan.tap_count; i++)
		while (sampler_next(counters->sampler, i, counters->gauges, &time))
			push_group(counters, &counters->gauges[i], MIN(time, latest), out);
}

void counters_read(struct counters *counters, uint64_t time, struct merger *out)
{
	uint64_t now = monotonic_ns();

	if (!counters->pending)
		return;
	/* Whatever the caller pushes next at `time` would come before a sample of that time. */
	drain_samples(counters, time - 1, out);
	for (size_t i = counters->gauge_count; i-- > 0;)
		read_gauge(counters, &counters->gauges[i], now);
	counters->read_at = now;
	push_all(counters, time, out);
}

uint64_t counters_followed_ns(const struct counters *counters)
{
	uint64_t ns = 0;

	if (!counters->waits_for_exec || counters->has_paused || counters->plan.options->no_inherit)
		return 0;
	for (size_t i = 0; i < counters->gauge_count; i++)
		if (counters->gauges[i].tap->follows)
			ns = MAX(ns, counters->gauges[i].latest.wanted_ns);
	return ns;
}

void counters_drain(struct counters *counters, struct merger *out)
{
	if (!counters->sampler || !counters->pending)
		return;
	uint64_t now = monotonic_ns();

	drain_samples(counters, NEVER, out);
	if (!sampler_survey(counters->sampler, now))
		return;
	for (size_t i = counters->gauge_count; i-- > 0;)
		if (sampler_should_read(counters->sampler, counters->gauges[i].tap))
			read_gauge(counters, &counters->gauges[i], now);
	counters->read_at = now;
	push_all(counters, now, out);
}

/* The kernel moves a chip's events to another CPU, and a thread's were never the CPU's own. */
static bool dies_with(const struct counters *counters, const struct gauge *gauge, int cpu)
{
	const struct tap *tap = gauge->tap;

	return tap->cpu == cpu && !tap->follows && tap->cluster != NO_INDEX &&
	       gauge->backend != counters->plan.module;
}

void counters_cpu_returned(struct counters *counters, int cpu)
{
	struct gauge *gauges = counters->gauges;
	uint64_t now = monotonic_ns();

	/* A dead event still gives what it had counted. */
	for (size_t i = counters->gauge_count; i-- > 0;) {
		if (!dies_with(counters, &gauges[i], cpu))
			continue;
		read_gauge(counters, &gauges[i], now);
		gauge_settle(&gauges[i]);
		take_gauge(counters, &gauges[i]);
		gauge_close(counters, &gauges[i]);
	}
	for (size_t i = 0; i < counters->gauge_count; i++)
		if (dies_with(counters, &gauges[i], cpu))
			error_free(gauge_open(counters, &gauges[i]));
	for (size_t i = 0; i < counters->gauge_count; i++)
		if (dies_with(counters, &gauges[i], cpu))
			gauge_enable(&gauges[i], counters->enabled);
}
