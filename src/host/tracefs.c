#include "host/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mount.h>

#include "base/memory.h"

#define USUAL_PLACE "sys/kernel/tracing"

static int open_if_mounted(int root_fd, const char *path)
{
	int fd = openat(root_fd, path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0 && faccessat(fd, "events/header_page", R_OK, AT_EACCESS) != 0) {
		int errnum = errno;

		close_fd(&fd);
		errno = errnum;
	}
	return fd;
}

/* Runs in a thread: its mount namespace ends with it, and only the descriptor lives on. */
static void *mount_privately(void *result)
{
	int fd = -1;

	if (unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
	    mount("tracefs", "/" USUAL_PLACE, "tracefs", 0, NULL) == 0)
		fd = open_if_mounted(AT_FDCWD, "/" USUAL_PLACE);
	*(int *)result = fd >= 0 ? fd : -errno;
	return NULL;
}

struct error *tracefs_open(const struct sysroot *root, struct sysroot *out)
{
	out->fd = open_if_mounted(root->fd, USUAL_PLACE);
	if (out->fd >= 0)
		return NULL;
	if (errno == EACCES)
		return error_errno(EACCES, "cannot read tracefs at /" USUAL_PLACE);
	out->fd = open_if_mounted(root->fd, "sys/kernel/debug/tracing");
	if (out->fd >= 0)
		return NULL;

	pthread_t thread;
	int result = -EAGAIN;

	if (pthread_create(&thread, NULL, mount_privately, &result) == 0)
		pthread_join(thread, NULL);
	if (result < 0)
		return error_errno(result == -ENOENT ? ENODEV : -result,
				   "tracefs is not mounted, and mounting it failed");
	out->fd = result;
	return NULL;
}
