/* Finds out which events the kernel accepts from this user. */
#include "perf/counter_plan.h"

#include <errno.h>

#include "base/memory.h"
#include "base/text.h"
#include "host/module_pmus.h"
#include "perf/closer.h"
#include "perf/diagnosis.h"

const struct event_encoding *spec_encoding_on(const struct event_spec *spec, int cpu)
{
	for (size_t i = 0; i < spec->encoding_count; i++)
		if (cpuset_has(&spec->encodings[i].cpus, cpu))
			return &spec->encodings[i];
	return NULL;
}

bool spec_is_core(const struct event_spec *spec)
{
	return spec->encoding_count && spec->encodings[0].core_pmu && !spec->counter.unsupported;
}

bool spec_is_chip_wide(const struct event_spec *spec)
{
	return spec->encoding_count && spec->encodings[0].per_cpu_only;
}

struct counter_backend *counter_plan_backend(const struct counter_plan *plan,
					     const struct event_encoding *encoding)
{
	return plan->module && encoding && encoding->core_pmu ? plan->module : perf_backend();
}

struct error *counter_plan_diagnose(const struct counter_plan *plan,
				    const struct event_encoding *encoding,
				    const struct counter_request *request, int errnum)
{
	if (counter_plan_backend(plan, encoding) == plan->module)
		return module_diagnose(errnum);
	return diagnose_open(plan->root, &request->attr, request->pid, errnum);
}

int counter_plan_first_cpu(const struct counter_plan *plan, const struct cpuset *cpus)
{
	FOR_EACH_CPU(cpu, cpus)
		if (cpuset_has(&plan->machine->online, cpu) && cpuset_has(&plan->cpus, cpu))
			return cpu;
	return -1;
}

struct counter_request counter_plan_trial(const struct counter_plan *plan,
					  const struct event_encoding *encoding, int cpu)
{
	struct counter_request request = {
		.attr = encoding->attr,
		.pid = plan->scope == COUNTS_COMMAND && !encoding->per_cpu_only ? 0 : -1,
		.cpu = cpu,
		.leader = NO_HANDLE,
	};

	request.attr.disabled = 1;
	return request;
}

static void add_spec(struct counter_plan *plan, const struct event_spec *original)
{
	struct event_spec *spec = ARRAY_PUSH(plan->specs, plan->spec_count);

	*spec = *original;
	spec->counter = counter_copy(&original->counter);
	spec->encodings = xcalloc(spec->encoding_count, sizeof(*spec->encodings));
	for (size_t i = 0; i < spec->encoding_count; i++) {
		spec->encodings[i] = original->encodings[i];
		if (spec->encodings[i].unsupported)
			spec->encodings[i].unsupported = xstrdup(spec->encodings[i].unsupported);
	}
	/* A group is named after its first member. */
	bool joins = plan->spec_count > 1 && original->group > 0 &&
		     original->group == original[-1].group;

	spec->group = joins ? spec[-1].group : (int)plan->spec_count - 1;
}

static bool is_denial(int errnum)
{
	return errnum == EACCES || errnum == EPERM;
}

/* Without kernel mode these open, and count 0 whatever happens. */
static bool happens_in_kernel(const struct event_spec *spec, const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_TRACEPOINT)
		return !text_starts_with(spec->counter.name, "syscalls:");
	return attr->type == PERF_TYPE_SOFTWARE &&
	       (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		attr->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

static void exclude_kernel(struct perf_event_attr *attr)
{
	attr->exclude_kernel = attr->exclude_hv = 1;
}

static void narrow_to_user_mode(struct event_spec *spec)
{
	struct counter *counter = &spec->counter;
	bool has_colon = counter->modifiers || strchr(counter->name, '/');

	text_append(&counter->name, "%s", has_colon ? "u" : ":u");
	text_append(&counter->modifiers, "u");
	spec->levels_given = true;
	for (size_t i = 0; i < spec->encoding_count; i++)
		exclude_kernel(&spec->encodings[i].attr);
}

int counter_plan_try(struct counter_plan *plan, struct counter_backend *backend,
		     const struct counter_request *request)
{
	int handle = backend->open(backend, request);

	if (handle < 0)
		return -handle;
	if (request->attr.type == PERF_TYPE_TRACEPOINT)
		*ARRAY_PUSH(plan->tracepoints.handles, plan->tracepoints.count) = handle;
	else if (request->attr.type == PERF_TYPE_SOFTWARE)
		*ARRAY_PUSH(plan->software.handles, plan->software.count) = handle;
	else
		backend->close(backend, handle);
	return 0;
}

static struct error *probe_encoding(struct counter_plan *plan, struct event_spec *spec,
				    const struct event_encoding *encoding)
{
	if (!plan->module && is_module_pmu(encoding->pmu))
		return plan->scope == COUNTS_CGROUPS
			       ? error_new("the raw-register module cannot tell cgroups apart")
			       : module_diagnose(EACCES);
	struct counter_backend *backend = counter_plan_backend(plan, encoding);
	int cpu = encoding->per_cpu_only ? cpuset_next(&encoding->cpus, 0)
					 : counter_plan_first_cpu(plan, &encoding->cpus);
	struct counter_request request = counter_plan_trial(plan, encoding, cpu);
	int errnum = cpu < 0 ? 0 : counter_plan_try(plan, backend, &request);

	if (is_denial(errnum) && !spec->levels_given && request.pid == 0) {
		struct counter_request narrowed = request;

		exclude_kernel(&narrowed.attr);
		int second = counter_plan_try(plan, backend, &narrowed);

		if (!second && happens_in_kernel(spec, &request.attr))
			return error_wrap(counter_plan_diagnose(plan, encoding, &request, errnum),
					  "it happens only in kernel mode");
		if (!second) {
			narrow_to_user_mode(spec);
			return NULL;
		}
		/* EINVAL is from a PMU that cannot tell the modes apart. Others tell more. */
		if (second != EINVAL)
			return counter_plan_diagnose(plan, encoding, &narrowed, second);
	}
	return errnum ? counter_plan_diagnose(plan, encoding, &request, errnum) : NULL;
}

static void drop_group(struct counter_plan *plan, int group)
{
	for (size_t i = 0; i < plan->spec_count; i++)
		if (plan->specs[i].group == group && plan->specs[i].optional)
			spec_drop(&plan->specs[i]);
}

/* Returns the error, if it is one that no choice of events would avoid. */
static struct error *probe_spec(struct counter_plan *plan, struct event_spec *spec)
{
	struct error *denial = NULL;
	bool usable = false;

	for (size_t i = 0; i < spec->encoding_count && !spec->counter.unsupported; i++) {
		struct event_encoding *encoding = &spec->encodings[i];
		struct error *err =
			encoding->unsupported ? NULL : probe_encoding(plan, spec, encoding);

		if (err)
			encoding->unsupported = xasprintf(
				"%s%s%s", err->message, err->remedy ? "; " : "", err->remedy ?: "");
		usable |= !encoding->unsupported;
		if (err && err->errnum == ENOSPC && spec->optional)
			drop_group(plan, spec->group);
		if (err && (is_denial(err->errnum) || err->errnum == ENOSYS))
			denial = error_first(denial, err);
		else
			error_free(err);
	}
	if (!usable && !spec->counter.unsupported)
		spec->counter.unsupported =
			xstrdup(spec->encoding_count ? spec->encodings[0].unsupported
						     : "no PMU here has it");
	return denial;
}

static struct error *probe_all(struct counter_plan *plan)
{
	AUTO_ERROR struct error *denial = NULL;
	bool usable = false;

	for (size_t i = 0; i < plan->spec_count; i++) {
		denial = error_first(denial, probe_spec(plan, &plan->specs[i]));
		usable |= !plan->specs[i].counter.unsupported;
	}
	return plan->options->required && !usable ? error_wrap(TAKE(denial), "cannot count") : NULL;
}

static void choose_backend(struct counter_plan *plan)
{
	bool wanted = false;

	for (size_t i = 0; i < plan->spec_count; i++)
		wanted |= spec_is_core(&plan->specs[i]);
	for (size_t i = 0; i < plan->machine->cluster_count; i++) {
		const char *pmu = plan->machine->clusters[i].pmu;

		wanted &= !pmu[0] || is_module_pmu(pmu);
	}
	if (wanted && plan->scope != COUNTS_CGROUPS)
		plan->module = module_backend_new(plan->root);
	if (plan->module)
		plan->scope = COUNTS_RAW_CPUS;
}

static bool is_alone(const struct counter_plan *plan, size_t index)
{
	return plan->specs[index].group == (int)index &&
	       (index + 1 == plan->spec_count || plan->specs[index + 1].group != (int)index);
}

/*
 * An event that is tied to some CPUs is enabled wherever its thread runs, so its own times cannot
 * tell running elsewhere from multiplexing. A clock on each CPU can. The user's own will do.
 */
static void add_clock(struct counter_plan *plan)
{
	bool needed = plan->options->time_on_cpus;

	for (size_t i = 0; i < plan->spec_count; i++) {
		const struct event_spec *spec = &plan->specs[i];

		if (!spec->counter.unsupported && is_alone(plan, i) &&
		    text_equal(spec->counter.canonical ?: "", "task-clock")) {
			plan->clock = (int)i;
			return;
		}
		needed |= spec_is_core(spec) &&
			  (plan->machine->cluster_count > 1 || plan->options->per_cpu);
	}
	if (!needed)
		return;
	char name[] = "task-clock", unit[] = "ns";
	struct event_encoding encoding = {
		.pmu = "software",
		.cpus = plan->machine->present,
		.attr = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK},
	};

	exclude_kernel(&encoding.attr);
	add_spec(plan, &(struct event_spec){
			       .counter = {.name = name,
					   .canonical = name,
					   .unit = unit,
					   .scale = 1,
					   .hidden = true},
			       .encodings = &encoding,
			       .encoding_count = 1,
			       .levels_given = true,
		       });
	error_free(probe_spec(plan, &plan->specs[plan->spec_count - 1]));
	if (!plan->specs[plan->spec_count - 1].counter.unsupported)
		plan->clock = (int)plan->spec_count - 1;
}

static struct error *choose_cpus(struct counter_plan *plan)
{
	const struct cpuset *present = &plan->machine->present;

	plan->cpus = plan->options->cpus ? *plan->options->cpus : *present;
	FOR_EACH_CPU(cpu, &plan->cpus) {
		if (cpuset_has(present, cpu))
			continue;
		AUTO_FREE char *list = cpuset_format(present);
		struct error *err = error_new("there is no CPU %d", cpu);

		err->errnum = EINVAL;
		return error_remedy(err, "this machine has CPUs %s", list);
	}
	return NULL;
}

struct error *counter_plan_make(struct counter_plan *plan, const struct event_list *events)
{
	plan->clock = NO_INDEX;
	TRY(choose_cpus(plan));
	for (size_t i = 0; i < events->count; i++)
		add_spec(plan, &events->specs[i]);
	choose_backend(plan);
	TRY(probe_all(plan));
	TRY(counter_plan_fit(plan));
	if (plan->scope == COUNTS_COMMAND)
		add_clock(plan);
	counter_plan_place(plan);
	return NULL;
}

void counter_plan_deinit(struct counter_plan *plan)
{
	for (size_t i = 0; i < plan->software.count; i++)
		perf_backend()->close(perf_backend(), plan->software.handles[i]);
	if (plan->tracepoints.count)
		close_in_background(plan->tracepoints.handles, plan->tracepoints.count, 1);
	free(plan->software.handles);
	free(plan->tracepoints.handles);
	while (plan->spec_count) {
		struct event_spec *spec = &plan->specs[--plan->spec_count];

		counter_deinit(&spec->counter);
		for (size_t i = 0; i < spec->encoding_count; i++)
			free(spec->encodings[i].unsupported);
		free(spec->encodings);
	}
	if (plan->module && plan->module->free)
		plan->module->free(plan->module);
	free(plan->specs);
	free(plan->taps);
	free(plan->slots);
}
