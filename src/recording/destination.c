#include "recording/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include "base/memory.h"
#include "base/text.h"

#define SYNCS_IN_FLIGHT 4

/* As /dev/stdout does: such a name must not be renamed, whatever it leads to. */
static bool leads_to(const struct stat *target, int fd)
{
	struct stat open_file;

	return fstat(fd, &open_file) == 0 && open_file.st_dev == target->st_dev &&
	       open_file.st_ino == target->st_ino;
}

/* A sync there has nothing to do, and would still wake a kernel worker. */
static bool is_in_memory(int fd)
{
	struct statfs system;

	return fstatfs(fd, &system) == 0 &&
	       (system.f_type == TMPFS_MAGIC || (uint32_t)system.f_type == RAMFS_MAGIC);
}

struct error *destination_open(const char *path, struct destination *out)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;

	*out = (struct destination){.path = path};
	if (text_equal(path, "-") || (exists && leads_to(&status, STDOUT_FILENO))) {
		out->is_stdout = true;
		out->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	} else if (exists && S_ISBLK(status.st_mode)) {
		out->fd = -1;
		return error_remedy(error_new("%s is a disk, not a file", path),
				    "to overwrite it all the same, use -o - and redirect");
	} else if (exists && (!S_ISREG(status.st_mode) || leads_to(&status, STDERR_FILENO))) {
		out->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	} else {
		out->temporary = xasprintf("%s.XXXXXX", path);
		out->fd = mkostemp(out->temporary, O_CLOEXEC);
	}
	if (out->fd < 0) {
		struct error *err = error_errno(errno, "cannot write to %s", path);

		free(TAKE(out->temporary));
		return error_remedy(err, "name another file with -o");
	}
	out->is_file = fstat(out->fd, &status) == 0 && S_ISREG(status.st_mode);
	out->needs_sync = out->is_file && !is_in_memory(out->fd);
	return NULL;
}

struct error *destination_commit(struct destination *destination)
{
	const char *path = destination->path;
	AUTO_FREE char *old = xasprintf("%s.old", path);
	struct stat status;

	if (!destination->temporary)
		return NULL;
	/* An empty file is not worth displacing an earlier .old for. */
	if (lstat(path, &status) == 0 && status.st_size > 0) {
		if (rename(path, old))
			return error_errno(errno, "cannot keep %s as %s", path, old);
		destination->kept_old = true;
	}
	if (rename(destination->temporary, path))
		return error_errno(errno, "cannot write to %s", path);
	free(TAKE(destination->temporary));
	return NULL;
}

static struct error *sync_failure(const struct destination *destination, int errnum)
{
	/* EINVAL: the file system has nothing to sync to. */
	if (!errnum || errnum == EINVAL)
		return NULL;
	return error_errno(errnum, "cannot write to %s", destination->path);
}

static struct error *sync_and_wait(const struct destination *destination)
{
	return sync_failure(destination, fdatasync(destination->fd) ? errno : 0);
}

static struct error *collect_syncs(const struct destination *destination)
{
	struct io_event results[SYNCS_IN_FLIGHT];
	long count = syscall(SYS_io_getevents, destination->aio, 0L, (long)SYNCS_IN_FLIGHT, results,
			     &(struct timespec){0});

	for (long i = 0; i < count; i++)
		TRY(sync_failure(destination, (int)-results[i].res));
	return NULL;
}

/*
 * The kernel's own asynchronous I/O, because a thread that waited for the disk would wake several
 * times for each sync, on a machine whose idle time is being measured.
 */
struct error *destination_sync(struct destination *destination)
{
	struct iocb request = {
		.aio_lio_opcode = IOCB_CMD_FDSYNC,
		.aio_fildes = (uint32_t)destination->fd,
	};

	if (!destination->needs_sync)
		return NULL;
	if (!destination->has_synced)
		syscall(SYS_io_setup, SYNCS_IN_FLIGHT, &destination->aio);
	destination->has_synced = true;
	TRY(collect_syncs(destination));
	/* EAGAIN: the disk is behind, and has syncs to get on with. */
	if (syscall(SYS_io_submit, destination->aio, 1L, &(struct iocb *){&request}) == 1 ||
	    errno == EAGAIN)
		return NULL;
	return sync_and_wait(destination); /* before Linux 4.18 */
}

struct error *destination_close(struct destination *destination)
{
	struct error *err = NULL;

	if (destination->has_synced)
		err = sync_and_wait(destination) ?: collect_syncs(destination);
	if (destination->aio)
		syscall(SYS_io_destroy, destination->aio);
	if (destination->fd >= 0 && close(destination->fd) && !err)
		err = sync_failure(destination, errno);
	if (destination->temporary)
		unlink(destination->temporary);
	free(TAKE(destination->temporary));
	destination->fd = -1;
	destination->aio = 0;
	destination->has_synced = false;
	return err;
}
