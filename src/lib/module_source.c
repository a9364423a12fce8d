/*
 * The module's counters belong to CPUs, not to threads. So a difference is the thread's own only
 * if it kept one CPU throughout. All of a process's handles share the device.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "host/module_pmus.h"
#include "lib/source.h"

struct module_source {
	struct source source;
	struct thread_watch *watch;
	bool counts_on[CPUDWELL_PMU_MAX_TYPES];
	uint32_t counters[CPUDWELL_PMU_MAX_TYPES][CPUDWELL_MAX_EVENTS];
	size_t places[CPUDWELL_MAX_EVENTS], event_count;
};

static struct {
	int fd;
	size_t users;
	const volatile struct cpudwell_pmu_totals *totals; /* NULL without user access */
	size_t totals_size;
} device = {.fd = -1};

/* What the kernel last said of this thread. It is still true while the thread's watch holds. */
static __thread struct {
	uint64_t switches;
	uint32_t cpu, type;
	bool known;
} whereabouts;

static struct module_source *module_of(struct source *source)
{
	return CONTAINER_OF(source, struct module_source, source);
}

static bool ask_kernel(struct cpudwell_pmu_reading *answer)
{
	answer->cpu = CPUDWELL_PMU_THIS_CPU;
	return ioctl(device.fd, CPUDWELL_PMU_READ, answer) == 0;
}

static bool counts_on(const struct module_source *module, uint32_t type)
{
	return type < CPUDWELL_PMU_MAX_TYPES && module->counts_on[type];
}

static __attribute__((noinline)) void find_whereabouts(struct thread_watch *watch)
{
	struct cpudwell_pmu_reading answer = {0};

	thread_watch_set(watch);
	whereabouts.known = ask_kernel(&answer);
	whereabouts.switches = answer.caller_switches;
	whereabouts.cpu = answer.cpu;
	whereabouts.type = answer.type;
}

static bool try_user_mode(const struct module_source *module, struct reading *reading)
{
	if (!thread_watch_holds(module->watch) || !whereabouts.known)
		find_whereabouts(module->watch);
	if (!whereabouts.known || !counts_on(module, whereabouts.type))
		return false;

	const volatile struct cpudwell_pmu_totals *totals = &device.totals[whereabouts.cpu];
	const uint32_t *counters = module->counters[whereabouts.type];
	uint32_t sequence = totals->sequence;

	reading->cpu = whereabouts.cpu;
	reading->switches = whereabouts.switches;
	for (size_t event = 0; event < module->event_count; event++) {
		uint64_t total = totals->counts[counters[event]], value;

		if (!read_counter_register(module->watch, counters[event], &value))
			return false;
		reading->counts[module->places[event]] =
			cpudwell_pmu_extend(total, (uint32_t)value);
	}
	return totals->running && totals->sequence == sequence;
}

static bool read_in_user_mode(struct source *source, struct reading *reading)
{
	for (int attempt = 0; attempt < USER_READ_ATTEMPTS; attempt++)
		if (try_user_mode(module_of(source), reading))
			return true;
	return false;
}

static enum cpudwell_status read_in_kernel(struct source *source, struct reading *reading)
{
	const struct module_source *module = module_of(source);
	struct cpudwell_pmu_reading answer;

	if (!ask_kernel(&answer))
		return CPUDWELL_NOT_COUNTING;
	if (!counts_on(module, answer.type))
		return CPUDWELL_MIGRATED;
	if (!answer.counting)
		return CPUDWELL_NOT_COUNTING;
	reading->cpu = answer.cpu;
	reading->switches = answer.caller_switches;
	for (size_t event = 0; event < module->event_count; event++)
		reading->counts[module->places[event]] =
			answer.counts[module->counters[answer.type][event]];
	return CPUDWELL_OK;
}

static enum cpudwell_status judge(struct source *source, const struct reading *before,
				  const struct reading *after)
{
	(void)source;
	if (before->cpu != after->cpu)
		return CPUDWELL_MIGRATED;
	return before->switches == after->switches ? CPUDWELL_OK : CPUDWELL_SWITCHED_OUT;
}

static void close_source(struct source *source)
{
	free(module_of(source));
	if (--device.users)
		return;
	if (device.totals)
		munmap((void *)device.totals, device.totals_size);
	device.totals = NULL;
	close_fd(&device.fd);
}

static struct error *open_device(const struct sysroot *root)
{
	struct cpuset possible = {0};
	void *totals;

	device.fd = open(CPUDWELL_PMU_DEVICE, O_RDONLY | O_CLOEXEC);
	if (device.fd < 0)
		return module_diagnose(errno);
	sysroot_cpus(root, &possible, CPU_DIR "/possible");
	FOR_EACH_CPU(cpu, &possible)
		device.totals_size = ((size_t)cpu + 1) * sizeof(*device.totals);
	totals = mmap(NULL, device.totals_size, PROT_READ, MAP_SHARED, device.fd, 0);
	device.totals = totals == MAP_FAILED ? NULL : totals;
	return NULL;
}

static struct error *add_event(struct module_source *module, const struct module_pmus *pmus,
			       const struct event_encoding *encoding, size_t place)
{
	const struct module_pmu *pmu = module_pmu_of(pmus, cpuset_next(&encoding->cpus, 0));
	struct cpudwell_pmu_event event;

	if (!pmu)
		return module_diagnose(ENODEV);

	const char *refusal = module_pmu_encode(pmu, &encoding->attr, &event);

	if (refusal)
		return error_errno(EOPNOTSUPP, "%s", refusal);
	if (ioctl(device.fd, CPUDWELL_PMU_ADD, &event))
		return module_diagnose(errno);
	module->counters[pmu->type][place] = event.counter;
	module->counts_on[pmu->type] = true;
	return NULL;
}

struct error *module_source_open(const struct sysroot *root, const struct source_plan *plan,
				 struct thread_watch *watch, struct source **out)
{
	struct module_source *module = xcalloc(1, sizeof(*module));
	struct module_pmus pmus;

	*module = (struct module_source){
		.source = {NULL, read_in_kernel, judge, close_source},
		.watch = watch,
		.event_count = plan->event_count,
	};
	*out = &module->source;
	memcpy(module->places, plan->places, sizeof(module->places));
	device.users++;
	if (device.fd < 0)
		TRY(open_device(root));
	module_pmus_read(root, &pmus);
	for (size_t core = 0; core < plan->core_count; core++)
		for (size_t event = 0; event < plan->event_count; event++)
			TRY(error_wrap(
				add_event(module, &pmus, plan->cores[core].encodings[event], event),
				"cannot count %s", plan->names[event]));
	if (watch && device.totals && thread_watch_sees_sleep(watch))
		module->source.read_in_user_mode = read_in_user_mode;
	whereabouts.known = false;
	return NULL;
}
