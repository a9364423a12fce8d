#include "host/programs.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/memory.h"

char *program_find(const char *name)
{
	AUTO_FREE char *folders = xstrdup(getenv("PATH") ?: "");

	if (strchr(name, '/'))
		return xstrdup(name);
	for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
		AUTO_FREE char *path = xasprintf("%s/%s", *folder ? folder : ".", name);

		if (access(path, X_OK) == 0)
			return TAKE(path);
	}
	return NULL;
}

bool program_is_privileged(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 &&
	       (status.st_mode & (S_ISUID | S_ISGID) || access(path, R_OK) != 0 ||
		getxattr(path, "security.capability", NULL, 0) > 0);
}
