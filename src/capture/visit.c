#include "capture/visit.h"

#include <pthread.h>
#include <sched.h>

#include "base/memory.h"
#include "base/units.h"

/* A CPU that has no turn for us in this time is held by a real-time thread, and so is awake. */
#define PATIENCE_NS (30 * NS_PER_MS)
#define VISITOR_STACK_SIZE ((size_t)256 << 10)

typedef cpu_set_t cpu_mask[MAX_CPUS / CPU_SETSIZE];

static void *visit(void *unused)
{
	return unused;
}

static void mask_of(int cpu, cpu_mask mask)
{
	CPU_ZERO_S(sizeof(cpu_mask), mask);
	CPU_SET_S((size_t)cpu, sizeof(cpu_mask), mask);
}

struct cpuset visit_cpus(const struct cpuset *cpus)
{
	AUTO_FREE pthread_t *visitors = xcalloc((size_t)cpuset_count(cpus), sizeof(*visitors));
	struct cpuset visited = {0};
	pthread_attr_t attributes;
	size_t count = 0;
	cpu_mask mask;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, VISITOR_STACK_SIZE);
	FOR_EACH_CPU(cpu, cpus) {
		bool here = cpu == sched_getcpu();

		mask_of(cpu, mask);
		pthread_attr_setaffinity_np(&attributes, sizeof(mask), mask);
		/* This fails for a CPU that is offline, or outside our cpuset. */
		if (here || pthread_create(&visitors[count], &attributes, visit, NULL) == 0) {
			cpuset_add(&visited, cpu);
			count += !here;
		}
	}
	pthread_attr_destroy(&attributes);

	struct timespec deadline = timespec_from_ns(clock_ns(CLOCK_REALTIME) + PATIENCE_NS);

	for (size_t i = 0; i < count; i++) {
		if (pthread_timedjoin_np(visitors[i], NULL, &deadline) == 0)
			continue;
		mask_of(sched_getcpu(), mask);
		pthread_setaffinity_np(visitors[i], sizeof(mask), mask);
		pthread_join(visitors[i], NULL);
	}
	return visited;
}
