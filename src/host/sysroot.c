#include "host/sysroot.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

#include "base/memory.h"
#include "base/text.h"

struct error *sysroot_open(const char *path, struct sysroot *out)
{
	out->fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	return out->fd < 0 ? error_errno(errno, "cannot open %s", path) : NULL;
}

void sysroot_close(struct sysroot *root)
{
	close_fd(&root->fd);
}

bool sysroot_exists(const struct sysroot *root, const char *path, ...)
{
	AUTO_FREE char *name = NULL;

	FORMAT_ARGUMENTS(name, path);
	return faccessat(root->fd, name, F_OK, 0) == 0;
}

static char *read_text(const struct sysroot *root, const char *name)
{
	AUTO_CLOSE int fd = openat(root->fd, name, O_RDONLY | O_CLOEXEC);
	size_t size = 4096, length = 0;

	if (fd < 0)
		return NULL;
	AUTO_FREE char *text = xreallocarray(NULL, size, 1);
	for (ssize_t got; (got = read(fd, text + length, size - length - 1)) != 0;) {
		if (got < 0)
			return NULL;
		length += (size_t)got;
		if (length > size / 2)
			text = xreallocarray(text, size *= 2, 1);
	}
	while (length && strchr(" \t\r\n", text[length - 1]))
		length--;
	text[length] = '\0';
	return TAKE(text);
}

/* In a function whose last named parameter is `path`: the text of that file. */
#define READ_PATH(root, path)                                                                      \
	({                                                                                         \
		AUTO_FREE char *name_ = NULL;                                                      \
		FORMAT_ARGUMENTS(name_, path);                                                     \
		read_text(root, name_);                                                            \
	})

char *sysroot_read(const struct sysroot *root, const char *path, ...)
{
	return READ_PATH(root, path);
}

int64_t sysroot_number(const struct sysroot *root, int64_t fallback, const char *path, ...)
{
	AUTO_FREE char *text = READ_PATH(root, path);
	char *end;

	if (!text)
		return fallback;
	int64_t number = strtoll(text, &end, text_starts_with(text, "0x") ? 16 : 10);
	return end == text ? fallback : number;
}

void sysroot_text(const struct sysroot *root, char *buffer, size_t size, const char *path, ...)
{
	AUTO_FREE char *text = READ_PATH(root, path);

	text_copy(buffer, size, text ? text : "");
}

bool sysroot_cpus(const struct sysroot *root, struct cpuset *out, const char *path, ...)
{
	AUTO_FREE char *text = READ_PATH(root, path);

	if (!text)
		return false;
	AUTO_ERROR struct error *err = cpuset_parse(text, out);
	return !err;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

char **sysroot_list(const struct sysroot *root, const char *path, ...)
{
	AUTO_FREE char *name = NULL;
	AUTO_FREE struct dirent **entries = NULL;

	FORMAT_ARGUMENTS(name, path);
	int count = scandirat(root->fd, name, &entries, is_visible, versionsort);
	char **names = xcalloc((size_t)MAX(count, 0) + 1, sizeof(*names));
	for (int i = 0; i < count; i++) {
		names[i] = xstrdup(entries[i]->d_name);
		free(entries[i]);
	}
	return names;
}

const char *keyed_value(const char *text, const char *key)
{
	size_t length = strlen(key);

	for (const char *at = text; at && (at = strstr(at, key)); at += length) {
		size_t gap = strspn(at + length, " \t:");

		if (gap && (at == text || at[-1] == '\n'))
			return at + length + gap;
	}
	return NULL;
}
