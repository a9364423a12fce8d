/* System files beneath a replaceable root, so that any machine can be replayed in a test. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cpuset.h"
#include "base/error.h"

#define CPU_DIR "sys/devices/system/cpu"

/* An open directory. Paths below are printf formats, relative to it. */
struct sysroot {
	int fd;
};

struct error *sysroot_open(const char *path, struct sysroot *out);
void sysroot_close(struct sysroot *root);

bool sysroot_exists(const struct sysroot *root, const char *path, ...) PRINTF_LIKE(2, 3);

/* The file's text without trailing white space, which the caller frees; or NULL, with errno. */
char *sysroot_read(const struct sysroot *root, const char *path, ...) PRINTF_LIKE(2, 3);

/* The number (decimal, or hexadecimal after 0x) that the file starts with, or `fallback`. */
int64_t sysroot_number(const struct sysroot *root, int64_t fallback, const char *path, ...)
	PRINTF_LIKE(3, 4);

/* As much of the text as fits; empty if the file cannot be read. */
void sysroot_text(const struct sysroot *root, char *buffer, size_t size, const char *path, ...)
	PRINTF_LIKE(4, 5);

/* Returns false, and leaves `out` alone, if the file holds no list of CPUs. */
bool sysroot_cpus(const struct sysroot *root, struct cpuset *out, const char *path, ...)
	PRINTF_LIKE(3, 4);

/* The directory's entries in natural order, ending in NULL, for strings_free. Never NULL. */
char **sysroot_list(const struct sysroot *root, const char *path, ...) PRINTF_LIKE(2, 3);

/* In text made of "key value" or "key: value" lines, where the key's value starts; or NULL. */
const char *keyed_value(const char *text, const char *key);
