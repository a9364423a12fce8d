#include "perf/closer.h"

#include <fcntl.h>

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
	int done[2] = {-1, -1};

	if (pipe2(done, O_CLOEXEC) == 0 && fork() == 0) {
		char byte;

		close_all_but(fds, count, done[0]);
		if (chdir("/") == 0 && read(done[0], &byte, 1) == 0)
			close_groups(fds, count, group_size, PAUSE_US);
		_exit(0);
	}
	close_groups(fds, count, group_size, 0);
	close_groups(done, ARRAY_SIZE(done), 1, 0);
}
