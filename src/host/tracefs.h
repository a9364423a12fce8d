/* Finds tracefs, wherever it is or is not mounted. */
#pragma once

#include "host/sysroot.h"

/*
 * Opens tracefs as a root of its own, for sysroot_close. If it is not mounted and we may mount,
 * it is mounted where nobody else sees it, so nothing is left behind. The error's errnum is
 * EACCES if it is mounted but closed to this user, EPERM if it is missing and we may not mount,
 * and ENODEV if the kernel has none.
 */
struct error *tracefs_open(const struct sysroot *root, struct sysroot *out);
