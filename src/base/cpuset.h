/* Sets of CPU numbers. A zeroed set is empty. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define MAX_CPUS 4096

struct cpuset {
	uint64_t words[MAX_CPUS / 64];
};

static inline bool cpuset_has(const struct cpuset *set, int cpu)
{
	return cpu >= 0 && cpu < MAX_CPUS && (set->words[cpu / 64] >> (cpu % 64) & 1);
}

static inline void cpuset_add(struct cpuset *set, int cpu)
{
	set->words[cpu / 64] |= UINT64_C(1) << (cpu % 64);
}

static inline void cpuset_remove(struct cpuset *set, int cpu)
{
	set->words[cpu / 64] &= ~(UINT64_C(1) << (cpu % 64));
}

/* The lowest member that is `from` or higher, or -1. */
int cpuset_next(const struct cpuset *set, int from);
int cpuset_count(const struct cpuset *set);
void cpuset_intersect(struct cpuset *set, const struct cpuset *other);
bool cpuset_equal(const struct cpuset *a, const struct cpuset *b);

/* Reads "0-3,8" or "0 1 2". Empty text is the empty set. */
struct error *cpuset_parse(const char *text, struct cpuset *out);

/* Writes "0-3,8". The caller frees it. */
char *cpuset_format(const struct cpuset *set);

#define FOR_EACH_CPU(cpu, set)                                                                     \
	for (int cpu = cpuset_next(set, 0); cpu >= 0; cpu = cpuset_next(set, cpu + 1))
