#include "monitor_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"
#include "render/prometheus.h"

#define ENDING ".prom"

static bool is_same_file(int fd, const struct stat *other)
{
	struct stat own;

	return fstat(fd, &own) == 0 && own.st_dev == other->st_dev && own.st_ino == other->st_ino;
}

/* Only a write lock counts, since anybody who can read the file could take a read lock. */
static bool is_locked(int fd)
{
	struct flock lock = {.l_type = F_RDLCK};

	return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* A power cut can leave the file empty, or full of zeros. */
static bool holds_our_text(int fd)
{
	char start[sizeof(PROMETHEUS_SIGNATURE)] = "";

	return read(fd, start, sizeof(start) - 1) >= 0 &&
	       (!start[0] || text_equal(start, PROMETHEUS_SIGNATURE));
}

static struct error *check_replaceable(const struct textfile *textfile)
{
	const char *path = textfile->path;
	struct stat status;

	if (lstat(path, &status) != 0 || is_same_file(textfile->fd, &status))
		return NULL;
	if (!S_ISREG(status.st_mode))
		return error_remedy(error_new("%s is not a regular file", path),
				    "it would be replaced at each update; name a file of its own");
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

	if (fd < 0)
		return error_errno(errno, "cannot read %s", path);
	if (is_locked(fd)) {
		struct error *err = error_new("another monitor is writing to %s", path);

		err->errnum = EBUSY;
		return error_remedy(err, "stop it first: two would make the counters jump about");
	}
	if (!holds_our_text(fd))
		return error_remedy(error_new("%s holds something other than our metrics", path),
				    "name another file, or remove this one");
	return NULL;
}

struct error *textfile_init(struct textfile *textfile, const char *path)
{
	const char *name = basename(path);

	*textfile = (struct textfile){.path = path, .fd = -1};
	if (!text_equal(strrchr(name, '.') ?: "", ENDING)) {
		struct error *err = error_new("--textfile: '%s' does not end in " ENDING, path);

		err->errnum = EINVAL;
		return error_remedy(err, "node_exporter reads no other files; try cpudwell" ENDING);
	}
	/* Always the same name, so that what a killed monitor left goes at the next update. */
	textfile->temporary = xasprintf("%.*s.%s.new", (int)(name - path), path, name);
	return check_replaceable(textfile);
}

static bool fill(int fd, const char *text, size_t size)
{
	for (ssize_t written; size; text += written, size -= (size_t)written) {
		written = write(fd, text, size);
		if (written < 0)
			return false;
	}
	/* On a file system without locks, a second monitor goes unnoticed. */
	fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
	return fchmod(fd, 0644) == 0;
}

struct error *textfile_replace(struct textfile *textfile, const char *text, size_t size)
{
	TRY(check_replaceable(textfile));
	unlink(textfile->temporary);
	int fd = open(textfile->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0)
		return error_remedy(error_errno(errno, "cannot write to %s", textfile->path),
				    "its folder must exist, and let this user create files");
	if (!fill(fd, text, size) || rename(textfile->temporary, textfile->path) != 0) {
		struct error *err = error_errno(errno, "cannot write to %s", textfile->path);

		unlink(textfile->temporary);
		close(fd);
		return err;
	}
	close_fd(&textfile->fd);
	textfile->fd = fd;
	return NULL;
}

void textfile_deinit(struct textfile *textfile)
{
	close_fd(&textfile->fd);
	free(TAKE(textfile->temporary));
}
