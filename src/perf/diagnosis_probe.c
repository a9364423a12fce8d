#include "perf/diagnosis_probe.h"

#include <errno.h>
#include <fcntl.h>

#include "base/memory.h"
#include "host/module_pmus.h"
#include "perf/diagnosis.h"
#include "perf/syscall.h"

#define MOST_COUNTERS 32

static int first_online(const struct prober *prober, const struct cpuset *cpus)
{
	struct cpuset online = prober->machine->online;

	cpuset_intersect(&online, cpus);
	return cpuset_next(&online, 0);
}

/* Returns 0 or an errno. */
static int try_open(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	attr->disabled = true;
	AUTO_CLOSE int fd = perf_open(attr, pid, cpu, -1, 0);

	return fd < 0 ? errno : 0;
}

static struct error *probe_own_task(const struct prober *prober, struct perf_event_attr *attr,
				    bool levels_given, bool *user_only)
{
	struct perf_event_attr narrowed = *attr;
	int errnum = try_open(attr, 0, -1);

	if (errnum == EACCES && !levels_given) {
		narrowed.exclude_kernel = narrowed.exclude_hv = true;
		int second = try_open(&narrowed, 0, -1);

		*user_only = !second;
		/* If the PMU cannot narrow it, the lack of permission is the cause. */
		if (second != EINVAL && second != EOPNOTSUPP) {
			attr = &narrowed;
			errnum = second;
		}
	}
	return errnum ? diagnose_open(prober->root, attr, 0, errnum) : NULL;
}

struct error *probe_encoding(struct prober *prober, const struct event_encoding *encoding,
			     bool levels_given, bool *user_only)
{
	struct perf_event_attr attr = encoding->attr;
	int cpu = first_online(prober, &encoding->cpus);

	*user_only = false;
	if (encoding->unsupported)
		return error_new("%s", encoding->unsupported);
	if (cpu < 0)
		return error_new("its CPUs are offline");
	/* Opening the device would lock its user out. */
	if (is_module_pmu(encoding->pmu))
		return faccessat(AT_FDCWD, CPUDWELL_PMU_DEVICE, R_OK | W_OK, AT_EACCESS) == 0
			       ? NULL
			       : module_diagnose(errno);
	/* The first event on any task waits for a grace period; one on a CPU does not. */
	if (!prober->own_tasks_only || encoding->per_cpu_only) {
		int errnum = try_open(&attr, -1, cpu);

		if (errnum != EACCES || encoding->per_cpu_only)
			return errnum ? diagnose_open(prober->root, &attr, -1, errnum) : NULL;
		prober->own_tasks_only = true;
	}
	return probe_own_task(prober, &attr, levels_given, user_only);
}

struct error *probe_permission(const struct prober *prober, pid_t pid, bool user_only)
{
	struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
				       .config = PERF_COUNT_SW_CPU_CLOCK,
				       .exclude_kernel = user_only,
				       .exclude_hv = user_only};
	int errnum = try_open(&attr, pid, pid ? cpuset_next(&prober->machine->online, 0) : -1);

	return errnum ? diagnose_open(prober->root, &attr, pid, errnum) : NULL;
}

static void close_all(int *fds, int count)
{
	while (count--)
		close(fds[count]);
}

/* The kernel refuses the member that would make a group too large. The group never runs. */
static int largest_group(struct perf_event_attr attr, pid_t pid, int cpu)
{
	int fds[MOST_COUNTERS], count = 0;

	for (; count < MOST_COUNTERS; count++) {
		attr.disabled = attr.enable_on_exec = !count;
		fds[count] = perf_open(&attr, pid, cpu, count ? fds[0] : -1, 0);
		if (fds[count] < 0)
			break;
	}
	close_all(fds, count);
	return count && count < MOST_COUNTERS ? count : -1;
}

/* A pinned event that finds no counter reads as the end of a file. */
static int most_pinned(struct perf_event_attr attr, int cpu, int limit)
{
	int fds[MOST_COUNTERS], opened = 0, running = 0;
	uint64_t value;

	attr.pinned = true;
	while (opened == running && opened < limit &&
	       (fds[opened] = perf_open(&attr, -1, cpu, -1, 0)) >= 0)
		running += read(fds[opened++], &value, sizeof(value)) == sizeof(value);
	close_all(fds, opened);
	return opened ? running : -1;
}

struct counter_room probe_counter_room(const struct prober *prober,
				       const struct event_encoding *encoding)
{
	struct perf_event_attr attr = encoding->attr;
	int cpu = first_online(prober, &encoding->cpus);
	int total = cpu < 0 ? -1 : largest_group(attr, -1, cpu);

	if (total > 0)
		return (struct counter_room){total, most_pinned(attr, cpu, total)};
	attr.exclude_kernel = attr.exclude_hv = true;
	return (struct counter_room){cpu < 0 ? -1 : largest_group(attr, 0, cpu), -1};
}
