/* What this process may ask of perf_event_open, as procfs tells it. */
#pragma once

#include <limits.h>

#include "host/sysroot.h"

#define PARANOID_UNKNOWN INT_MIN

/* The highest kernel.perf_event_paranoid at which an ordinary user may do each thing. */
enum access_level {
	ACCESS_TRACING = -1,
	ACCESS_SYSTEM = 0,
	ACCESS_KERNEL = 1,
	ACCESS_OWN = 2,
};

struct access {
	int paranoid;
	bool sys_admin, perfmon;
	bool user_namespace; /* whose capabilities perf_event_open does not accept */
	bool seccomp;	     /* there is a filter, which may or may not be in the way */
	bool lockdown;	     /* at the level that hides tracing */
	int64_t uid;	     /* or -1 */
};

struct access access_read(const struct sysroot *root);

/* Above 2, Debian and Ubuntu demand CAP_SYS_ADMIN; other kernels would allow more than this. */
bool access_allows(const struct access *access, enum access_level level);

/* "counting the whole system" */
const char *access_level_meaning(enum access_level level);
