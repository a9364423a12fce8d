/* Counts from perf_event_open. */
#include <errno.h>
#include <sys/ioctl.h>

#include "perf/counter_backend.h"
#include "perf/syscall.h"

static int open_event(struct counter_backend *backend, const struct counter_request *request)
{
	struct perf_event_attr attr = request->attr;

	(void)backend;
	attr.read_format |= PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	int fd = perf_open(&attr, request->pid, request->cpu, request->leader, request->flags);

	return fd < 0 ? -errno : fd;
}

/* A pinned event that has lost its counter reads as the end of the file. */
static bool read_event(struct counter_backend *backend, int fd, struct count *total)
{
	uint64_t words[3];

	(void)backend;
	if (read(fd, words, sizeof(words)) != sizeof(words))
		return false;
	*total = (struct count){.value = words[0], .wanted_ns = words[1], .running_ns = words[2]};
	return true;
}

static void enable_event(struct counter_backend *backend, int fd, bool enabled)
{
	(void)backend;
	ioctl(fd, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static void close_event(struct counter_backend *backend, int fd)
{
	(void)backend;
	close(fd);
}

struct counter_backend *perf_backend(void)
{
	static struct counter_backend backend = {
		.open = open_event,
		.read = read_event,
		.enable = enable_event,
		.close = close_event,
	};

	return &backend;
}
