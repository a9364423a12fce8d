#include "fake_root.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"

void fake_root_init(struct fake_root *fake)
{
	TEXT_COPY(fake->path, "/tmp/cpudwell-root.XXXXXX");
	if (!mkdtemp(fake->path) || sysroot_open(fake->path, &fake->root))
		abort();
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status;
	(void)kind;
	(void)walk;
	return remove(path);
}

void fake_root_deinit(struct fake_root *fake)
{
	sysroot_close(&fake->root);
	nftw(fake->path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void fake_file(const struct fake_root *fake, const char *text, const char *path, ...)
{
	AUTO_FREE char *name = NULL;

	FORMAT_ARGUMENTS(name, path);
	for (char *slash = name; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdirat(fake->root.fd, name, 0755);
	}
	AUTO_CLOSE int fd = openat(fake->root.fd, name, O_WRONLY | O_CREAT | O_TRUNC, 0644);
	if (dprintf(fd, "%s\n", text) < 0)
		abort();
}
