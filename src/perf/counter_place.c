/* Places each group of events on PMUs or CPUs, and gives every place its slot. */
#include "base/memory.h"
#include "base/text.h"
#include "perf/counter_plan.h"

/* Keeps a sample of a whole group small. */
#define MAX_SAMPLED_GROUP 32

/* The counters that are opened together. */
struct members {
	uint32_t *counters;
	size_t count;
};

static bool is_sampled(const struct counter_plan *plan, const struct event_spec *spec)
{
	return plan->options->over_time && plan->scope != COUNTS_COMMAND &&
	       !spec_is_chip_wide(spec) && !(plan->module && spec_is_core(spec));
}

/* Events that share a trigger are read at one instant, so their ratios hold in any interval. */
static void merge_sampled_groups(struct counter_plan *plan)
{
	size_t merged = 0;

	for (size_t i = 0; i < plan->spec_count && plan->scope != COUNTS_CGROUPS; i++) {
		struct event_spec *spec = &plan->specs[i];

		/* These numbers are past those of the groups that stay. */
		if (!spec->counter.unsupported && is_sampled(plan, spec) &&
		    !(plan->crowded && spec_is_core(spec)))
			spec->group = (int)(plan->spec_count + merged++ / MAX_SAMPLED_GROUP);
	}
}

/* Opened for no particular CPU, would it count on all of this cluster and nowhere else? */
static bool spans_cluster(const struct machine *machine, const struct cluster *cluster,
			  const struct event_encoding *encoding)
{
	const struct perf_event_attr *attr = &encoding->attr;

	FOR_EACH_CPU(cpu, &cluster->cpus)
		if (!cpuset_has(&encoding->cpus, cpu) && cpuset_has(&machine->online, cpu))
			return false;
	if (machine->cluster_count == 1)
		return true;
	for (size_t i = 0; i < machine->cluster_count; i++)
		if (&machine->clusters[i] != cluster &&
		    text_equal(machine->clusters[i].pmu, cluster->pmu))
			return false;
	/* A generic type goes to whichever PMU takes it first. */
	return encoding->core_pmu && !encoding->shares_pmu &&
	       (attr->type >= PERF_TYPE_MAX ||
		(attr->type != PERF_TYPE_RAW && attr->config >> 32) ||
		text_equal(encoding->pmu, "cpu_core"));
}

static bool needs_each_cpu(const struct counter_plan *plan, const struct members *members,
			   const struct cluster *cluster)
{
	if (plan->scope != COUNTS_COMMAND || plan->options->per_cpu)
		return true;
	FOR_EACH_CPU(cpu, &cluster->cpus) {
		for (size_t i = 0; i < members->count; i++) {
			const struct event_encoding *encoding =
				spec_encoding_on(&plan->specs[members->counters[i]], cpu);

			if (encoding && !encoding->unsupported &&
			    !spans_cluster(plan->machine, cluster, encoding))
				return true;
		}
		if (plan->machine->cluster_count == 1 && cpuset_has(&plan->machine->online, cpu))
			break;
	}
	return false;
}

/* A cluster's CPUs share a slot when threads are followed, unless each was asked for. */
static uint32_t slot_for(struct counter_plan *plan, const struct tap *tap, size_t first_shared)
{
	struct counter_slot slot = {
		.counter = tap->counter,
		.cpu = tap->follows && !plan->options->per_cpu ? NO_INDEX : tap->cpu,
		.cluster = tap->cluster,
		.target = NO_INDEX,
		.unsupported = tap->encoding->unsupported,
	};

	for (size_t i = first_shared; slot.cpu == NO_INDEX && i < plan->slot_count; i++)
		if (plan->slots[i].counter == slot.counter &&
		    plan->slots[i].unsupported == slot.unsupported)
			return (uint32_t)i;
	*ARRAY_PUSH(plan->slots, plan->slot_count) = slot;
	return (uint32_t)plan->slot_count - 1;
}

/* `place` gives the CPU and cluster of the taps; `cpu` is one that it covers. */
static void place_group(struct counter_plan *plan, const struct members *members, struct tap place,
			int cpu, size_t first_slot)
{
	size_t first = plan->tap_count;
	bool multiplexable = false;

	for (size_t i = 0; i < members->count; i++) {
		const struct event_spec *spec = &plan->specs[members->counters[i]];
		struct tap tap = place;

		tap.counter = members->counters[i];
		tap.encoding = spec_encoding_on(spec, cpu);
		if (!tap.encoding)
			continue;
		tap.slot = slot_for(plan, &tap, first_slot);
		if (tap.encoding->unsupported)
			continue;
		if (plan->tap_count == first && is_sampled(plan, spec)) {
			place.counter = tap.counter;
			*ARRAY_PUSH(plan->taps, plan->tap_count) = place;
		}
		tap.leader = plan->tap_count == first ? NO_INDEX : (int)first;
		multiplexable |= tap.encoding->core_pmu;
		*ARRAY_PUSH(plan->taps, plan->tap_count) = tap;
	}
	for (size_t i = first; i < plan->tap_count; i++)
		plan->taps[i].multiplexable = multiplexable;
}

static void place_on_cores(struct counter_plan *plan, const struct members *members)
{
	for (size_t i = 0; i < plan->machine->cluster_count; i++) {
		const struct cluster *cluster = &plan->machine->clusters[i];
		size_t first_slot = plan->slot_count;
		int online = counter_plan_first_cpu(plan, &cluster->cpus);
		struct tap place = {.cpu = NO_INDEX,
				    .cluster = (int)i,
				    .leader = NO_INDEX,
				    .follows = plan->scope == COUNTS_COMMAND};

		if (online >= 0 && !needs_each_cpu(plan, members, cluster)) {
			place_group(plan, members, place, online, first_slot);
			continue;
		}
		FOR_EACH_CPU(cpu, &cluster->cpus) {
			place.cpu = cpu;
			if (cpuset_has(&plan->cpus, cpu))
				place_group(plan, members, place, cpu, first_slot);
		}
	}
}

/* A chip may have several units of one kind, each with an encoding, all served by one CPU. */
static void place_on_chip(struct counter_plan *plan, uint32_t counter)
{
	const struct event_spec *spec = &plan->specs[counter];
	struct tap tap = {
		.counter = counter, .cluster = NO_INDEX, .leader = NO_INDEX, .multiplexable = true};

	for (size_t i = 0; i < spec->encoding_count; i++) {
		tap.encoding = &spec->encodings[i];
		FOR_EACH_CPU(cpu, &tap.encoding->cpus) {
			if (!cpuset_has(&plan->machine->present, cpu))
				continue;
			tap.cpu = cpu;
			tap.slot = slot_for(plan, &tap, plan->slot_count);
			if (!tap.encoding->unsupported)
				*ARRAY_PUSH(plan->taps, plan->tap_count) = tap;
		}
	}
}

void counter_plan_place(struct counter_plan *plan)
{
	AUTO_FREE bool *placed = xcalloc(plan->spec_count, sizeof(*placed));
	AUTO_FREE uint32_t *counters = xcalloc(plan->spec_count, sizeof(*counters));

	merge_sampled_groups(plan);
	for (size_t first = 0; first < plan->spec_count; first++) {
		struct members members = {.counters = counters};

		if (placed[first] || plan->specs[first].counter.unsupported)
			continue;
		for (size_t i = first; i < plan->spec_count; i++) {
			if (plan->specs[i].group != plan->specs[first].group ||
			    plan->specs[i].counter.unsupported)
				continue;
			placed[i] = true;
			counters[members.count++] = (uint32_t)i;
		}
		if (spec_is_chip_wide(&plan->specs[first]))
			place_on_chip(plan, (uint32_t)first);
		else
			place_on_cores(plan, &members);
	}
}
