#include "perf/counters.h"

#include <errno.h>

#include "base/memory.h"
#include "base/units.h"
#include "perf/counter_layout.h"
#include "perf/counter_sampler.h"

/* A process that never stops making threads is attached to as it is at the last attempt. */
#define ATTACH_ATTEMPTS 5

struct counters {
	struct counter_plan plan;
	const struct event_list *events;
	bool planned, enabled, waits_for_exec;
	int *cgroups;
	size_t cgroup_count;
	struct thread_list threads; /* when counting CPUs, one that stands for none */
	struct gauge *gauges;	    /* by thread, then by tap */
	struct count *pending;	    /* by slot: read, but not pushed yet */
	size_t slot_count;
	struct sampler *sampler; /* with over_time */
	uint64_t read_at;
};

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

static size_t gauge_count(const struct counters *counters)
{
	return counters->gauges ? counters->threads.count * counters->plan.tap_count : 0;
}

static const struct tap *tap_of(const struct counters *counters, size_t gauge)
{
	return &counters->plan.taps[gauge % counters->plan.tap_count];
}

static struct counter_backend *backend_of(const struct counters *counters, size_t gauge)
{
	return counter_plan_backend(&counters->plan, tap_of(counters, gauge)->encoding);
}

static bool by_thread(const struct counters *counters)
{
	return counters->plan.options->per_thread && counters->plan.scope == COUNTS_COMMAND &&
	       counters->plan.options->attached_count;
}

static size_t slot_of(const struct counters *counters, size_t gauge)
{
	size_t thread = by_thread(counters) ? gauge / counters->plan.tap_count : 0;

	return thread * counters->plan.slot_count + tap_of(counters, gauge)->slot;
}

/* A tap whose leader did not open stands alone. */
static int leader_of(const struct counters *counters, size_t gauge)
{
	const struct tap *tap = tap_of(counters, gauge);
	size_t first = gauge - gauge % counters->plan.tap_count;

	return tap->leader == NO_INDEX ? NO_HANDLE
				       : counters->gauges[first + (size_t)tap->leader].handle;
}

static void close_gauge(struct counters *counters, size_t index)
{
	struct counter_backend *backend = backend_of(counters, index);

	if (counters->gauges[index].handle != NO_HANDLE) {
		if (!tap_of(counters, index)->encoding)
			sampler_detach(counters->sampler, index);
		backend->close(backend, counters->gauges[index].handle);
	}
	counters->gauges[index] = (struct gauge){.handle = NO_HANDLE};
}

static void close_gauges(struct counters *counters)
{
	for (size_t i = gauge_count(counters); i-- > 0;)
		close_gauge(counters, i);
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

static struct counter_request request_for(const struct counters *counters, size_t index)
{
	const struct counter_plan *plan = &counters->plan;
	const struct tap *tap = tap_of(counters, index);
	struct counter_request request = {
		.pid = -1, .cpu = tap->cpu, .leader = leader_of(counters, index)};
	bool leads = request.leader == NO_HANDLE;

	if (tap->encoding)
		request.attr = tap->encoding->attr;
	request.attr.disabled = leads;
	request.attr.pinned &= leads;
	request.attr.exclusive &= leads;
	if (tap->follows) {
		request.pid = counters->threads.tids[index / plan->tap_count];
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

static struct error *open_gauge(struct counters *counters, size_t index)
{
	const struct tap *tap = tap_of(counters, index);
	struct counter_backend *backend = backend_of(counters, index);
	struct counter_request request = request_for(counters, index);
	int handle = backend->open(backend, &request);

	if (handle >= 0) {
		counters->gauges[index].handle = handle;
		if (!tap->encoding && !sampler_attach(counters->sampler, index, handle))
			close_gauge(counters, index);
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
	size_t tap_count = counters->plan.tap_count;

	counters->gauges = xcalloc(counters->threads.count, tap_count * sizeof(struct gauge));
	for (size_t i = 0; i < gauge_count(counters); i++)
		counters->gauges[i].handle = NO_HANDLE;
	for (size_t i = 0; i < gauge_count(counters); i++)
		if (i < tap_count || tap_of(counters, i)->follows)
			TRY(open_gauge(counters, i));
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

	for (; names[counters->cgroup_count];) {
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

static void enable_gauge(struct counters *counters, size_t index, bool enabled)
{
	struct counter_backend *backend = backend_of(counters, index);

	if (counters->gauges[index].handle != NO_HANDLE && leader_of(counters, index) == NO_HANDLE)
		backend->enable(backend, counters->gauges[index].handle, enabled);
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
		counters->slot_count = layout->slot_count;
		counters->pending = xcalloc(layout->slot_count + 1, sizeof(*counters->pending));
	}
	counters->enabled = !counters->plan.options->start_disabled;
	counters->read_at = monotonic_ns();
	for (size_t i = 0; i < gauge_count(counters); i++)
		if (!(counters->waits_for_exec && tap_of(counters, i)->follows))
			enable_gauge(counters, i, counters->enabled);
	return NULL;
}

/*
 * Gauges are enabled in one order, and disabled and read in the other. Then each one's time lies
 * within that of those before it, which gauges_settle relies on.
 */
void counters_enable(struct counters *counters, bool enabled)
{
	size_t count = gauge_count(counters);

	counters->enabled = enabled;
	for (size_t i = 0; i < count; i++)
		enable_gauge(counters, enabled ? i : count - 1 - i, enabled);
}

static bool is_readable(const struct counters *counters, size_t index)
{
	return counters->gauges[index].handle != NO_HANDLE && tap_of(counters, index)->encoding;
}

static void read_gauge(struct counters *counters, size_t index, uint64_t now)
{
	struct counter_backend *backend = backend_of(counters, index);
	struct gauge *gauge = &counters->gauges[index];

	if (is_readable(counters, index) && !backend->read(backend, gauge->handle, &gauge->latest))
		gauge->failed_ns += now - counters->read_at;
}

static void take_gauge(struct counters *counters, size_t index)
{
	if (is_readable(counters, index))
		gauge_take(&counters->gauges[index], &counters->pending[slot_of(counters, index)]);
}

static void take_all(struct counters *counters)
{
	for (size_t i = 0; i < gauge_count(counters); i += counters->plan.tap_count)
		gauges_settle(&counters->plan, &counters->gauges[i]);
	for (size_t i = 0; i < gauge_count(counters); i++)
		take_gauge(counters, i);
}

static void push_slot(struct counters *counters, size_t slot, uint64_t time, unsigned int lane,
		      struct merger *out)
{
	int cpu = counters->plan.slots[slot % counters->plan.slot_count].cpu;
	struct event event = event_at(time, EVENT_COUNT, MAX(cpu, 0), (uint32_t)slot);

	event.count = counters->pending[slot];
	counters->pending[slot] = (struct count){0};
	if (out && (event.count.value || event.count.wanted_ns))
		merger_push(out, lane, &event);
}

/* Pushes what the triggers have sampled, at times no later than `latest`. */
static void drain_samples(struct counters *counters, uint64_t latest, struct merger *out)
{
	const struct counter_plan *plan = &counters->plan;
	uint64_t time;

	for (size_t trigger = 0; counters->sampler && trigger < plan->tap_count; trigger++) {
		while (sampler_next(counters->sampler, trigger, counters->gauges, &time)) {
			for (size_t i = trigger + 1;
			     i < plan->tap_count && plan->taps[i].leader == (int)trigger; i++) {
				gauge_settle(&plan->taps[i], &counters->gauges[i]);
				take_gauge(counters, i);
				push_slot(counters, plan->taps[i].slot, MIN(time, latest),
					  LANE_COUNTS(plan->taps[i].cpu), out);
			}
		}
	}
}

static void push_all(struct counters *counters, uint64_t time, struct merger *out)
{
	take_all(counters);
	for (size_t slot = 0; slot < counters->slot_count; slot++)
		push_slot(counters, slot, time, LANE_CONTROL, out);
}

void counters_read(struct counters *counters, uint64_t time, struct merger *out)
{
	uint64_t now = monotonic_ns();

	if (!counters->gauges)
		return;
	/* Whatever the caller pushes next at `time` would come before a sample of that time. */
	drain_samples(counters, time - 1, out);
	for (size_t i = gauge_count(counters); i-- > 0;)
		read_gauge(counters, i, now);
	counters->read_at = now;
	push_all(counters, time, out);
}

void counters_drain(struct counters *counters, struct merger *out)
{
	if (!counters->sampler || !counters->gauges)
		return;
	uint64_t now = monotonic_ns();

	drain_samples(counters, NEVER, out);
	if (!sampler_survey(counters->sampler, now))
		return;
	for (size_t i = gauge_count(counters); i-- > 0;)
		if (sampler_should_read(counters->sampler, i % counters->plan.tap_count))
			read_gauge(counters, i, now);
	counters->read_at = now;
	push_all(counters, now, out);
}

/* The kernel moves a chip's events to another CPU, and a thread's were never the CPU's own. */
static bool dies_with(const struct counters *counters, size_t index, int cpu)
{
	const struct tap *tap = tap_of(counters, index);

	return tap->cpu == cpu && !tap->follows && tap->cluster != NO_INDEX &&
	       backend_of(counters, index) != counters->plan.module;
}

void counters_cpu_returned(struct counters *counters, int cpu)
{
	size_t count = MIN(gauge_count(counters), counters->plan.tap_count);
	uint64_t now = monotonic_ns();

	/* A dead event still gives what it had counted. */
	for (size_t i = count; i-- > 0;) {
		if (!dies_with(counters, i, cpu))
			continue;
		read_gauge(counters, i, now);
		gauge_settle(tap_of(counters, i), &counters->gauges[i]);
		take_gauge(counters, i);
		close_gauge(counters, i);
	}
	for (size_t i = 0; i < count; i++)
		if (dies_with(counters, i, cpu))
			error_free(open_gauge(counters, i));
	for (size_t i = 0; i < count; i++)
		if (dies_with(counters, i, cpu))
			enable_gauge(counters, i, counters->enabled);
}
