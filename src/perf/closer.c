#include "perf/closer.h"

#include <errno.h>
#include <sys/socket.h>

#include "base/memory.h"

/* The kernel closes under a global lock. A pause lets a run that is starting take it. */
#define PAUSE_US 4000

static void close_all_but(const int *fds, size_t count, int also)
{
	int highest = also;

	for (size_t i = 0; i < count; i++)
		highest = MAX(highest, fds[i]);
	AUTO_FREE bool *kept = xcalloc((size_t)highest + 1, sizeof(*kept));

	kept[also] = true;
	for (size_t i = 0; i < count; i++)
		if (fds[i] >= 0)
			kept[fds[i]] = true;
	for (int fd = 0; fd < highest; fd++)
		if (!kept[fd])
			close(fd);
	closefrom(highest + 1);
}

static void close_groups(int *fds, size_t count, size_t group_size, useconds_t pause_us)
{
	for (size_t i = 0; i < count; i++) {
		if (pause_us && i % group_size == 0)
			usleep(pause_us);
		close_fd(&fds[i]);
	}
}

void close_in_background(int *fds, size_t count, size_t group_size)
{
	int ends[2] = {-1, -1};
	char byte = 0;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 && fork() == 0) {
		close_all_but(fds, count, ends[0]);
		if (chdir("/") == 0 && write(ends[0], &byte, 1) == 1 &&
		    read(ends[0], &byte, 1) == 0)
			close_groups(fds, count, group_size, PAUSE_US);
		_exit(0);
	}
	/* Until it answers, the child also holds our pipes and locks. */
	close_fd(&ends[0]);
	TEMP_FAILURE_RETRY(read(ends[1], &byte, 1));
	close_groups(fds, count, group_size, 0);
	close_fd(&ends[1]);
}
