/*
 * One pinned group for each core type. Only one of them counts at a time, so their sum follows the
 * thread wherever it runs. A pinned group is never multiplexed: if it finds no room it stops, and
 * reads as empty until it is enabled again.
 */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "lib/source.h"
#include "perf/diagnosis.h"
#include "perf/syscall.h"

#define ARM64_ASK_USER_ACCESS 2 /* in config1 */

struct group {
	int fds[CPUDWELL_MAX_EVENTS];
	const volatile struct perf_event_mmap_page *pages[CPUDWELL_MAX_EVENTS];
	size_t opened;
};

struct perf_source {
	struct source source;
	struct thread_watch *watch;
	struct group *groups;
	size_t group_count;
	size_t places[CPUDWELL_MAX_EVENTS], event_count;
	uint32_t outages;
	pid_t process; /* a forked child does not inherit the pages */
};

static struct perf_source *perf_of(struct source *source)
{
	return CONTAINER_OF(source, struct perf_source, source);
}

/* Adds the register's part of a count to the part that the kernel keeps in the page. */
static bool add_register(const struct perf_source *perf,
			 const volatile struct perf_event_mmap_page *page, uint64_t *count)
{
	uint32_t index = page->index;
	unsigned int spare_bits = 64U - page->pmc_width;
	uint64_t value;

	if (!index || !page->cap_user_rdpmc ||
	    !read_counter_register(perf->watch, index - 1, &value))
		return false;
	*count += (uint64_t)((int64_t)(value << spare_bits) >> spare_bits);
	return true;
}

/*
 * While the watch holds, the pages of idle groups stay still, and the active group's change only
 * in an interrupt on this CPU. The path is as long on one core type as on another.
 */
static bool try_user_mode(const struct perf_source *perf, struct reading *reading)
{
	const struct group *groups = perf->groups, *end = groups + perf->group_count;
	const struct group *active = groups;

	thread_watch_set(perf->watch);
	reading->switches = 0;
	for (const struct group *group = groups; group < end; group++) {
		reading->switches += group->pages[0]->lock;
		active = group->pages[0]->index ? group : active;
	}
	for (size_t event = 0; event < perf->event_count; event++) {
		const volatile struct perf_event_mmap_page *page = active->pages[event];
		uint32_t sequence = page->lock;
		uint64_t count = 0;

		for (const struct group *group = groups; group < end; group++)
			count += (uint64_t)group->pages[event]->offset;
		if (!add_register(perf, page, &count) || page->lock != sequence)
			return false;
		reading->counts[perf->places[event]] = count;
	}
	return true;
}

static bool read_in_user_mode(struct source *source, struct reading *reading)
{
	const struct perf_source *perf = perf_of(source);

	reading->outages = perf->outages;
	for (int attempt = 0; attempt < USER_READ_ATTEMPTS; attempt++)
		if (try_user_mode(perf, reading))
			return true;
	return false;
}

/* Reads a group, after the number of its events. One that has stopped is started again. */
static bool read_group(struct perf_source *perf, const struct group *group, uint64_t *values)
{
	size_t size = (1 + perf->event_count) * sizeof(*values);

	if (read(group->fds[0], values, size) == (ssize_t)size)
		return true;
	perf->outages++;
	ioctl(group->fds[0], PERF_EVENT_IOC_ENABLE, 0);
	return read(group->fds[0], values, size) == (ssize_t)size;
}

static enum cpudwell_status read_in_kernel(struct source *source, struct reading *reading)
{
	struct perf_source *perf = perf_of(source);
	uint64_t values[1 + CPUDWELL_MAX_EVENTS];

	for (size_t group = 0; group < perf->group_count; group++) {
		if (!read_group(perf, &perf->groups[group], values))
			return CPUDWELL_NOT_COUNTING;
		for (size_t event = 0; event < perf->event_count; event++) {
			uint64_t *count = &reading->counts[perf->places[event]];

			*count = (group ? *count : 0) + values[1 + event];
		}
	}
	reading->outages = perf->outages;
	return CPUDWELL_OK;
}

static enum cpudwell_status judge(struct source *source, const struct reading *before,
				  const struct reading *after)
{
	struct reading now = *after;

	/* A page does not show that its group stopped while the thread was on another core type. */
	if (after->in_user_mode && before->switches != after->switches &&
	    read_in_kernel(source, &now) != CPUDWELL_OK)
		return CPUDWELL_NOT_COUNTING;
	return before->outages == now.outages ? CPUDWELL_OK : CPUDWELL_NOT_COUNTING;
}

static void close_source(struct source *source)
{
	struct perf_source *perf = perf_of(source);

	for (struct group *group = perf->groups; group < perf->groups + perf->group_count;
	     group++) {
		for (size_t event = 0; event < group->opened; event++) {
			if (group->pages[event] && getpid() == perf->process)
				munmap((void *)group->pages[event], (size_t)getpagesize());
			close(group->fds[event]);
		}
	}
	free(perf->groups);
	free(perf);
}

struct error *open_thread_event(const struct sysroot *root, struct perf_event_attr attr, int cpu,
				int leader, int *fd)
{
	*fd = perf_open(&attr, 0, cpu, leader, 0);
	return *fd < 0 ? diagnose_open(root, &attr, 0, errno) : NULL;
}

static struct error *add_event(const struct sysroot *root, struct perf_source *perf,
			       struct group *group, struct perf_event_attr attr)
{
	bool leads = group->opened == 0;
	int *fd = &group->fds[group->opened];

	attr.pinned = attr.disabled = leads;
	attr.read_format = PERF_FORMAT_GROUP;
#ifdef __aarch64__
	attr.config1 |= perf->watch ? ARM64_ASK_USER_ACCESS : 0;
#endif
	struct error *err = open_thread_event(root, attr, -1, leads ? -1 : group->fds[0], fd);

	if (err && !leads && err->errnum == EINVAL)
		return error_remedy(err, "the events must all fit in the PMU at once: try fewer");
	TRY(err);

	void *page = perf->watch ? mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, *fd, 0)
				 : MAP_FAILED;

	if (page == MAP_FAILED)
		perf->source.read_in_user_mode = NULL;
	else
		group->pages[group->opened] = page;
	group->opened++;
	return NULL;
}

struct error *perf_source_open(const struct sysroot *root, const struct source_plan *plan,
			       struct thread_watch *watch, struct source **out)
{
	struct perf_source *perf = xcalloc(1, sizeof(*perf));

	*perf = (struct perf_source){
		.source = {read_in_user_mode, read_in_kernel, judge, close_source},
		.watch = watch,
		.event_count = plan->event_count,
		.process = getpid(),
	};
	*out = &perf->source;
	memcpy(perf->places, plan->places, sizeof(perf->places));
	perf->groups = xcalloc(plan->core_count, sizeof(*perf->groups));
	perf->group_count = plan->core_count;
	for (size_t core = 0; core < plan->core_count; core++) {
		struct group *group = &perf->groups[core];

		for (size_t event = 0; event < plan->event_count; event++)
			TRY(error_wrap(add_event(root, perf, group,
						 plan->cores[core].encodings[event]->attr),
				       "cannot count %s", plan->names[event]));
		ioctl(group->fds[0], PERF_EVENT_IOC_ENABLE, 0);
	}
	return NULL;
}
