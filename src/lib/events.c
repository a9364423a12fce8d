/* From a handle's event names to open counters. */
#include <errno.h>

#include "base/memory.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "host/module_pmus.h"
#include "host/topology.h"
#include "lib/handle.h"

struct opening {
	struct cpudwell *handle;
	struct sysroot root;
	struct machine machine;
	struct event_list events;
	struct source_plan plan;
};

static struct error *cannot_count(const char *name, const char *reason)
{
	struct error *err = error_new("cannot count %s: %s", name, reason);

	err->errnum = EOPNOTSUPP;
	return err;
}

static struct error *open_kernel_event(struct opening *opening, struct perf_event_attr attr,
				       int cpu, size_t place)
{
	struct cpudwell *handle = opening->handle;
	struct kernel_event *event = ARRAY_PUSH(handle->kernel_events, handle->kernel_event_count);

	event->place = place;
	event->fd = -1;
	return open_thread_event(&opening->root, attr, cpu, -1, &event->fd);
}

static void count_user_mode_only(struct event_spec *spec)
{
	for (size_t i = 0; i < spec->encoding_count; i++) {
		spec->encodings[i].attr.exclude_kernel = true;
		spec->encodings[i].attr.exclude_hv = true;
	}
}

/* Opens an event that the kernel counts, or leaves one for the PMU in the plan. */
static struct error *take_event(struct opening *opening, size_t place)
{
	struct event_spec *spec = &opening->events.specs[place];
	struct source_plan *plan = &opening->plan;
	const char *name = spec->counter.name;

	opening->handle->names[opening->handle->event_count++] = xstrdup(name);
	if (!spec->encoding_count)
		return cannot_count(name, spec->counter.unsupported);
	if (spec->encodings->per_cpu_only)
		return cannot_count(name, "it belongs to the whole machine, not to a thread");
	if (!spec->encodings->core_pmu)
		return error_wrap(open_kernel_event(opening, spec->encodings->attr, -1, place),
				  "cannot count %s", name);
	if (!spec->levels_given)
		count_user_mode_only(spec);
	plan->names[plan->event_count] = name;
	plan->places[plan->event_count++] = place;
	return NULL;
}

static struct event_encoding *encoding_for(const struct event_spec *spec, const char *pmu)
{
	for (size_t i = 0; i < spec->encoding_count; i++)
		if (text_equal(spec->encodings[i].pmu, pmu) && !spec->encodings[i].unsupported)
			return &spec->encodings[i];
	return NULL;
}

static void plan_core(struct opening *opening, const char *pmu)
{
	struct source_plan *plan = &opening->plan;
	struct core_plan core = {0};

	for (size_t event = 0; event < plan->event_count; event++) {
		core.encodings[event] =
			encoding_for(&opening->events.specs[plan->places[event]], pmu);
		if (!core.encodings[event])
			return;
	}
	*ARRAY_PUSH(plan->cores, plan->core_count) = core;
}

/* A clock for each CPU that cannot count shows whether the thread has been there. */
static struct error *watch_other_cpus(struct opening *opening)
{
	const struct perf_event_attr clock = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.exclude_kernel = true,
	};
	struct cpuset others = opening->machine.present;

	for (size_t core = 0; core < opening->plan.core_count; core++)
		FOR_EACH_CPU(cpu, &opening->plan.cores[core].encodings[0]->cpus)
			cpuset_remove(&others, cpu);
	FOR_EACH_CPU(cpu, &others)
		TRY(error_wrap(open_kernel_event(opening, clock, cpu, ELSEWHERE),
			       "cannot watch for visits to CPU %d", cpu));
	return NULL;
}

static struct error *open_source(struct opening *opening, struct thread_watch *watch)
{
	struct cpudwell *handle = opening->handle;
	struct source_plan *plan = &opening->plan;
	const struct event_spec *first = &opening->events.specs[plan->places[0]];

	for (size_t i = 0; i < first->encoding_count; i++)
		plan_core(opening, first->encodings[i].pmu);
	if (!plan->core_count)
		return cannot_count("these events together", "no core type has them all");
	handle->uses_module = is_module_pmu(first->encodings->pmu);
	if (handle->uses_module)
		return module_source_open(&opening->root, plan, watch, &handle->source);
	TRY(perf_source_open(&opening->root, plan, watch, &handle->source));
	return watch_other_cpus(opening);
}

static struct error *open_events(struct opening *opening, char *events, bool user_reads)
{
	const struct event_request request = {.events = &events, .event_count = 1};

	TRY(sysroot_open("/", &opening->root));
	TRY(topology_load(&opening->root, &opening->machine));
	TRY(catalog_resolve(&opening->root, &opening->machine, &request, &opening->events));
	for (size_t place = 0; place < opening->events.count; place++) {
		if (place == CPUDWELL_MAX_EVENTS)
			return error_errno(E2BIG, "a handle takes at most %d events",
					   CPUDWELL_MAX_EVENTS);
		TRY(take_event(opening, place));
	}
	if (!opening->plan.event_count)
		return NULL;
	return open_source(opening, user_reads ? thread_watch_find() : NULL);
}

struct error *handle_open_events(struct cpudwell *handle, const char *events, bool user_reads)
{
	struct opening opening = {.handle = handle, .root = {.fd = -1}};
	AUTO_FREE char *list = xstrdup(events);
	struct error *err = open_events(&opening, list, user_reads);

	free(opening.plan.cores);
	event_list_deinit(&opening.events);
	machine_deinit(&opening.machine);
	sysroot_close(&opening.root);
	return err;
}

void handle_close_events(struct cpudwell *handle)
{
	if (handle->source)
		handle->source->close(handle->source);
	for (size_t i = 0; i < handle->kernel_event_count; i++)
		close_fd(&handle->kernel_events[i].fd);
	free(handle->kernel_events);
	for (size_t i = 0; i < handle->event_count; i++)
		free(handle->names[i]);
}
