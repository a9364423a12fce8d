/* Counts from cpudwell_pmu.ko. Its counters never stop, so a handle adds up its enabled spans. */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include "base/memory.h"
#include "host/module_pmus.h"
#include "perf/counter_backend.h"

struct module_counter {
	struct cpudwell_pmu_event event;
	uint32_t cpu;
	bool confirmed; /* the core is known to have the event */
	bool enabled;
	bool other_core; /* the CPU came online later, and is not of the type that was assumed */
	uint64_t last_count, last_ns;
	uint64_t count, enabled_ns;
};

struct module_backend {
	struct counter_backend backend;
	struct module_pmus pmus;
	int device; /* or minus the errno that opening it gave */
	struct module_counter *counters;
	size_t counter_count, open_count;
};

static struct module_backend *module_of(struct counter_backend *backend)
{
	return CONTAINER_OF(backend, struct module_backend, backend);
}

static bool catch_up(const struct module_backend *module, struct module_counter *counter)
{
	struct cpudwell_pmu_reading reading = {.cpu = counter->cpu};

	if (ioctl(module->device, CPUDWELL_PMU_READ, &reading))
		return false;
	if (counter->enabled) {
		counter->count += reading.counts[counter->event.counter] - counter->last_count;
		counter->enabled_ns += reading.counting_ns - counter->last_ns;
	}
	counter->last_count = reading.counts[counter->event.counter];
	counter->last_ns = reading.counting_ns;
	counter->other_core =
		reading.type != CPUDWELL_PMU_NO_TYPE && reading.type != counter->event.type;
	return true;
}

static int open_counter(struct counter_backend *backend, const struct counter_request *request)
{
	struct module_backend *module = module_of(backend);
	const struct module_pmu *pmu = module_pmu_of(&module->pmus, request->cpu);
	struct module_counter counter = {.cpu = (uint32_t)request->cpu};

	if (module->device < 0)
		return module->device;
	if (!pmu || module_pmu_encode(pmu, &request->attr, &counter.event))
		return -ENOENT;
	if (ioctl(module->device, CPUDWELL_PMU_ADD, &counter.event) || !catch_up(module, &counter))
		return -errno;
	counter.confirmed = module_pmu_confirms(pmu, counter.event.code);
	counter.enabled = !request->attr.disabled;
	*ARRAY_PUSH(module->counters, module->counter_count) = counter;
	module->open_count++;
	return (int)module->counter_count - 1;
}

static bool read_counter(struct counter_backend *backend, int handle, struct count *total)
{
	struct module_backend *module = module_of(backend);
	struct module_counter *counter = &module->counters[handle];

	if (!catch_up(module, counter))
		return false;
	if (counter->other_core) {
		*total = (struct count){.wanted_ns = 1};
		return true;
	}
	/* An event that may not exist has not been counted until it has happened. */
	*total = (struct count){
		.value = counter->count,
		.wanted_ns = counter->enabled_ns,
		.running_ns = counter->confirmed || counter->count ? counter->enabled_ns : 0,
	};
	return true;
}

static void enable_counter(struct counter_backend *backend, int handle, bool enabled)
{
	struct module_backend *module = module_of(backend);

	catch_up(module, &module->counters[handle]);
	module->counters[handle].enabled = enabled;
}

static void close_counter(struct counter_backend *backend, int handle)
{
	struct module_backend *module = module_of(backend);

	(void)handle;
	if (--module->open_count == 0)
		module->counter_count = 0;
}

static void free_backend(struct counter_backend *backend)
{
	struct module_backend *module = module_of(backend);

	close_fd(&module->device);
	free(module->counters);
	free(module);
}

struct counter_backend *module_backend_new(const struct sysroot *root)
{
	AUTO_FREE struct module_backend *module = xcalloc(1, sizeof(*module));

	module_pmus_read(root, &module->pmus);
	if (!module->pmus.count)
		return NULL;
	module->device = openat(root->fd, "dev/" CPUDWELL_PMU_NAME, O_RDONLY | O_CLOEXEC);
	if (module->device < 0)
		module->device = -errno;
	/* An ordinary user can still count the software events of their own threads. */
	if (module->device == -EACCES)
		return NULL;
	module->backend = (struct counter_backend){
		.open = open_counter,
		.read = read_counter,
		.enable = enable_counter,
		.close = close_counter,
		.free = free_backend,
	};
	return &TAKE(module)->backend;
}
