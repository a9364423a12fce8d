/* Fits the core events to the hardware. Only the kernel knows the constraints, so it is asked. */
#include <errno.h>

#include "base/memory.h"
#include "base/text.h"
#include "perf/counter_plan.h"

#define EVERY_GROUP (-1)

struct trial {
	int *handles;
	size_t count;
};

/* How a set of events fared on the PMU that suits it least. */
struct fit {
	int needed, free;
	const char *pmu;
};

void spec_drop(struct event_spec *spec)
{
	spec->counter.hidden = true;
	if (!spec->counter.unsupported)
		spec->counter.unsupported = xstrdup("the counters cannot hold it as well");
}

static bool trial_add(struct trial *trial, struct counter_request request)
{
	/* Arm leaves a disabled leader out of its sum, unless that is due to be enabled. */
	request.attr.disabled = request.attr.enable_on_exec = !trial->count;
	request.attr.pinned = request.attr.exclusive = 0;
	request.leader = trial->count ? trial->handles[0] : NO_HANDLE;
	int handle = perf_backend()->open(perf_backend(), &request);

	if (handle >= 0)
		*ARRAY_PUSH(trial->handles, trial->count) = handle;
	return handle >= 0;
}

static void trial_deinit(struct trial *trial)
{
	while (trial->count)
		perf_backend()->close(perf_backend(), trial->handles[--trial->count]);
	free(trial->handles);
}

static bool has_watchdog(const struct counter_plan *plan)
{
	const char *architecture = plan->machine->architecture;

	/* Elsewhere the setting may be on though the watchdog uses no counter. */
	return (text_starts_with(architecture, "x86") || text_equal(architecture, "i686")) &&
	       sysroot_number(plan->root, 0, "proc/sys/kernel/nmi_watchdog") > 0;
}

/* The kernel tries a group on an empty PMU, so those who hold counters need stand-ins. */
static bool trial_add_stand_in(struct trial *trial, const struct counter_request *member)
{
	struct counter_request cycles = *member;

	cycles.attr.type = PERF_TYPE_HARDWARE;
	cycles.attr.config = PERF_COUNT_HW_CPU_CYCLES;
	cycles.attr.config1 = cycles.attr.config2 = 0;
	return trial_add(trial, cycles) || trial_add(trial, *member);
}

static struct fit fit_on(const struct counter_plan *plan, int group, int cpu, int taken)
{
	struct counter_request request = {0};
	struct trial trial = {0};
	struct fit fit = {0};

	for (size_t i = 0; i < plan->spec_count; i++) {
		const struct event_spec *spec = &plan->specs[i];
		const struct event_encoding *encoding = spec_encoding_on(spec, cpu);

		if (!spec_is_core(spec) || !encoding || encoding->unsupported ||
		    (group != EVERY_GROUP && spec->group != group))
			continue;
		request = counter_plan_trial(plan, encoding, cpu);
		fit.pmu = encoding->pmu;
		fit.needed++;
		fit.free += trial_add(&trial, request);
	}
	for (int i = 0; i < taken && fit.free; i++)
		fit.free -= !trial_add_stand_in(&trial, &request);
	trial_deinit(&trial);
	return fit;
}

static size_t count_core_events(const struct counter_plan *plan, int group)
{
	size_t count = 0;

	for (size_t i = 0; i < plan->spec_count; i++)
		count += spec_is_core(&plan->specs[i]) &&
			 (group == EVERY_GROUP || plan->specs[i].group == group);
	return count;
}

static bool fits(const struct counter_plan *plan, int group, struct fit *fit)
{
	if (count_core_events(plan, group) < 2)
		return true;
	int taken = plan->options->reserved + has_watchdog(plan);

	for (size_t i = 0; i < plan->machine->cluster_count; i++) {
		int cpu = counter_plan_first_cpu(plan, &plan->machine->clusters[i].cpus);

		if (cpu < 0)
			continue;
		*fit = fit_on(plan, group, cpu, taken);
		if (fit->free < fit->needed)
			return false;
	}
	return true;
}

static struct error *refuse_group(const struct counter_plan *plan, int group, struct fit fit)
{
	AUTO_FREE char *names = NULL;

	for (size_t i = 0; i < plan->spec_count; i++)
		if (plan->specs[i].group == group)
			text_append(&names, "%s%s", names ? "," : "", plan->specs[i].counter.name);
	struct error *err =
		error_new("the group {%s} needs %d counters, but %s has only %d free for it", names,
			  fit.needed, fit.pmu, fit.free);

	err->errnum = EINVAL;
	return error_remedy(
		err, "make the group smaller, or add :W after it to let it be split%s",
		has_watchdog(plan)
			? "\nthe watchdog holds one: sysctl kernel.nmi_watchdog=0 frees it"
			: "");
}

static void split_group(struct counter_plan *plan, int group)
{
	for (size_t i = 0; i < plan->spec_count; i++)
		if (plan->specs[i].group == group)
			plan->specs[i].group = (int)i;
}

/* The module has no groups, and what counts a whole chip shares none with a core's events. */
static void split_impossible_groups(struct counter_plan *plan)
{
	for (size_t i = 0; i < plan->spec_count; i++)
		if (plan->module || spec_is_chip_wide(&plan->specs[i]))
			split_group(plan, plan->specs[i].group);
}

/* Drops the last optional group. Returns false if there is none. */
static bool drop_optional(struct counter_plan *plan)
{
	int group = NO_INDEX;

	for (size_t i = plan->spec_count; i-- > 0;) {
		struct event_spec *spec = &plan->specs[i];

		if (!spec->optional || !spec_is_core(spec) ||
		    (group != NO_INDEX && spec->group != group))
			continue;
		group = spec->group;
		spec_drop(spec);
	}
	return group != NO_INDEX;
}

struct error *counter_plan_fit(struct counter_plan *plan)
{
	struct fit fit = {0};

	split_impossible_groups(plan);
	if (plan->module)
		return NULL;
	do
		plan->crowded = !fits(plan, EVERY_GROUP, &fit);
	while (plan->crowded && drop_optional(plan));
	for (int group = 0; plan->crowded && group < (int)plan->spec_count; group++) {
		if (plan->specs[group].group != group || fits(plan, group, &fit))
			continue;
		if (!plan->specs[group].weak_group)
			return refuse_group(plan, group, fit);
		split_group(plan, group);
	}
	return NULL;
}
