/* perf_event_open, which glibc does not wrap. */
#pragma once

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Returns a close-on-exec descriptor, or -1 with errno. */
static inline int perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
			    unsigned long flags)
{
	attr->size = sizeof(*attr);
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, group_fd,
			    flags | PERF_FLAG_FD_CLOEXEC);
}
