/* Opens a plan's taps for a command, for running threads, for cgroups or for CPUs. */
#include <errno.h>

#include "base/memory.h"
#include "base/units.h"
#include "perf/counter_layout.h"
#include "perf/counter_state.h"

/* A process that never stops making threads is attached to as it is at the last attempt. */
#define ATTACH_ATTEMPTS 5

struct counters *counters_new(const struct sysroot *root, const struct machine *machine,
			      const struct event_list *events,
			      const struct counter_options *options)
{
	struct counters *counters = xcalloc(1, sizeof(*counters));

	counters->plan =
		(struct counter_plan){.root = root, .machine = machine, .options = options};
	counters->events = events;
	return counters;
}

static bool by_thread(const struct counters *counters)
{
	return counters->plan.options->per_thread && counters->plan.scope == COUNTS_COMMAND &&
	       counters->plan.options->attached_count;
}

/* A gauge whose leader did not open stands alone. */
static int leader_of(const struct gauge *gauge)
{
	return gauge->leader ? gauge->leader->handle : NO_HANDLE;
}

void gauge_enable(struct gauge *gauge, bool enabled)
{
	if (gauge->handle != NO_HANDLE && leader_of(gauge) == NO_HANDLE)
		gauge->backend->enable(gauge->backend, gauge->handle, enabled);
}

void gauge_close(struct counters *counters, struct gauge *gauge)
{
	if (gauge->handle == NO_HANDLE)
		return;
	if (!gauge->tap->encoding)
		sampler_detach(counters->sampler, (size_t)(gauge - counters->gauges));
	gauge->backend->close(gauge->backend, gauge->handle);
	gauge->handle = NO_HANDLE;
	gauge->latest = gauge->taken = (struct count){0};
	gauge->missed_ns = gauge->failed_ns = 0;
}

static void close_gauges(struct counters *counters)
{
	while (counters->gauges && counters->gauge_count)
		gauge_close(counters, &counters->gauges[--counters->gauge_count]);
	free(TAKE(counters->gauges));
	free(counters->threads.tids);
	counters->threads = (struct thread_list){0};
}

void counters_free(struct counters *counters)
{
	if (!counters)
		return;
	close_gauges(counters);
	sampler_free(counters->sampler);
	counter_plan_deinit(&counters->plan);
	for (size_t i = 0; i < counters->cgroup_count; i++)
		close_fd(&counters->cgroups[i]);
	free(counters->cgroups);
	free(counters->pending);
	free(counters);
}

static struct counter_request request_for(const struct counters *counters,
					  const struct gauge *gauge)
{
	const struct counter_plan *plan = &counters->plan;
	const struct tap *tap = gauge->tap;
	struct counter_request request = {.pid = -1, .cpu = tap->cpu, .leader = leader_of(gauge)};
	bool leads = request.leader == NO_HANDLE;

	if (tap->encoding)
		request.attr = tap->encoding->attr;
	request.attr.disabled = leads;
	request.attr.pinned &= leads;
	request.attr.exclusive &= leads;
	if (tap->follows) {
		request.pid = gauge->thread;
		request.attr.inherit = !plan->options->no_inherit;
		request.attr.enable_on_exec = leads && counters->waits_for_exec;
	} else if (plan->scope == COUNTS_CGROUPS && tap->cluster != NO_INDEX) {
		request.pid = counters->cgroups[counter_plan_cgroup(plan, tap->counter)];
		request.flags = PERF_FLAG_PID_CGROUP;
	}
	if (counters->sampler && !tap->follows)
		sampler_adapt(counters->sampler, tap, &request.attr);
	return request;
}

/* A thread that has exited, and a CPU that is offline, have nothing to count. */
static bool is_absent(const struct counters *counters, const struct tap *tap, int errnum)
{
	return errnum == ESRCH || (errnum == ENODEV && !tap->follows) ||
	       (tap->cpu != NO_INDEX && !cpuset_has(&counters->plan.machine->online, tap->cpu));
}

struct error *gauge_open(struct counters *counters, struct gauge *gauge)
{
	const struct tap *tap = gauge->tap;
	struct counter_backend *backend = gauge->backend;
	struct counter_request request = request_for(counters, gauge);
	int handle = backend->open(backend, &request);

	if (handle >= 0) {
		gauge->handle = handle;
		if (!tap->encoding &&
		    !sampler_attach(counters->sampler, (size_t)(gauge - counters->gauges), handle))
			gauge_close(counters, gauge);
		return NULL;
	}
	if (!tap->encoding || is_absent(counters, tap, -handle))
		return NULL;
	const char *name = counters->plan.specs[tap->counter].counter.name;

	request.pid = tap->follows ? request.pid : -1;
	struct error *err =
		counter_plan_diagnose(&counters->plan, tap->encoding, &request, -handle);

	return tap->follows ? error_wrap(err, "cannot count %s for thread %d", name, request.pid)
			    : error_wrap(err, "cannot count %s on CPU %d", name, tap->cpu);
}

static struct error *open_gauges(struct counters *counters)
{
	const struct counter_plan *plan = &counters->plan;

	counters->gauges = xcalloc(counters->threads.count, plan->tap_count * sizeof(struct gauge));
	for (size_t thread = 0; thread < counters->threads.count; thread++) {
		struct gauge *first = &counters->gauges[counters->gauge_count];

		for (size_t i = 0; i < plan->tap_count; i++) {
			const struct tap *tap = &plan->taps[i];
			struct gauge *gauge = &counters->gauges[counters->gauge_count++];

			*gauge = (struct gauge){
				.tap = tap,
				.backend = counter_plan_backend(plan, tap->encoding),
				.leader = tap->leader == NO_INDEX ? NULL : &first[tap->leader],
				.thread = counters->threads.tids[thread],
				.slot = (by_thread(counters) ? thread * plan->slot_count : 0) +
					tap->slot,
				.handle = NO_HANDLE,
			};
			if (!thread || tap->follows)
				TRY(gauge_open(counters, gauge));
		}
	}
	return NULL;
}

/*
 * A thread that is made meanwhile has inherited all, some or none of the events, and nothing tells
 * which. Opening them for it could count it twice, so the only way is to start again.
 */
static struct error *attach(struct counters *counters)
{
	const struct counter_plan *plan = &counters->plan;

	for (int attempt = 1;; attempt++) {
		struct thread_list after = {0};

		TRY(attached_threads(plan->root, plan->options, &counters->threads));
		TRY(open_gauges(counters));
		error_free(attached_threads(plan->root, plan->options, &after));
		bool settled = thread_list_includes(&counters->threads, &after);

		free(after.tids);
		if (settled || attempt == ATTACH_ATTEMPTS)
			return NULL;
		close_gauges(counters);
	}
}

static struct error *open_cgroups(struct counters *counters)
{
	char *const *names = counters->plan.options->cgroups;

	while (names[counters->cgroup_count]) {
		const char *name = names[counters->cgroup_count];
		int *fd = ARRAY_PUSH(counters->cgroups, counters->cgroup_count);

		*fd = -1;
		TRY(cgroup_open(counters->plan.root, name, fd));
	}
	if (counters->cgroup_count == 1 || counters->cgroup_count == counters->events->count)
		return NULL;
	struct error *err = error_new("there are %zu cgroups for %zu events",
				      counters->cgroup_count, counters->events->count);

	err->errnum = EINVAL;
	return error_remedy(err, "give one cgroup, or one for each event: -e cycles,cycles -G a,b");
}

static struct error *make_plan(struct counters *counters, pid_t command)
{
	struct counter_plan *plan = &counters->plan;
	const struct counter_options *options = plan->options;

	if (options->cgroups && options->cgroups[0]) {
		plan->scope = COUNTS_CGROUPS;
		TRY(open_cgroups(counters));
	} else if (options->system_wide || options->cpus || !(command || options->attached_count)) {
		plan->scope = COUNTS_CPUS;
	}
	TRY(counter_plan_make(plan, counters->events));
	if (options->over_time)
		counters->sampler = sampler_new(plan);
	counters->planned = true;
	return NULL;
}

static struct error *open_for(struct counters *counters, pid_t command)
{
	const struct counter_options *options = counters->plan.options;
	bool attaches = counters->plan.scope == COUNTS_COMMAND && options->attached_count;

	/* The layout names these threads, so they stay as they are for further commands. */
	if (counters->gauges && (attaches || counters->plan.scope != COUNTS_COMMAND))
		return NULL;
	close_gauges(counters);
	if (attaches)
		return attach(counters);
	counters->waits_for_exec = !options->start_disabled;
	*ARRAY_PUSH(counters->threads.tids, counters->threads.count) = command;
	return open_gauges(counters);
}

struct error *counters_open(struct counters *counters, pid_t command, struct counter_layout *layout)
{
	if (!counters->planned)
		TRY(make_plan(counters, command));
	TRY(open_for(counters, command));
	if (!counters->pending) {
		counter_plan_describe(&counters->plan, counters->events,
				      by_thread(counters) ? &counters->threads : NULL, layout);
		counters->pending = xcalloc(layout->slot_count + 1, sizeof(*counters->pending));
	}
	counters->enabled = !counters->plan.options->start_disabled;
	counters->read_at = monotonic_ns();
	for (size_t i = 0; i < counters->gauge_count; i++)
		if (!(counters->waits_for_exec && counters->gauges[i].tap->follows))
			gauge_enable(&counters->gauges[i], counters->enabled);
	return NULL;
}
