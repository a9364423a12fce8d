/* The kernel's word that CPUs have come or gone, so that nothing need be polled. */
#pragma once

#include "base/cpuset.h"

/* Descriptors to wait on, or -1 where they cannot be had. Tracepoints tell the same, but later. */
int hotplug_listen(void);
int resume_listen(void);

/* Reads what has arrived. Adds the CPUs that it names. */
void hotplug_read(int fd, struct cpuset *changed);
void resume_read(int fd);
