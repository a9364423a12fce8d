/* Wakes CPUs. A sleeping CPU emits nothing, and the kernel books its sleep only when that ends. */
#pragma once

#include "base/cpuset.h"

/* Runs a thread on each CPU for a moment. Returns those that have been awake since the call. */
struct cpuset visit_cpus(const struct cpuset *cpus);
