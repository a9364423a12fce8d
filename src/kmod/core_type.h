/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* What a kind of core can count, and what the owner has asked it to. */
#ifndef CPUDWELL_PMU_CORE_TYPE_H
#define CPUDWELL_PMU_CORE_TYPE_H

#include <linux/cpumask.h>

#include "cpudwell_pmu.h"
#include "registers.h"

struct program {
	unsigned long counters; /* a bit for each that is in use */
	u32 event_types[CPUDWELL_PMU_COUNTERS];
};

struct core_type {
	struct cpumask cpus;
	u32 midr;
	enum pmu_version version;
	unsigned int counters; /* besides the cycle counter */
	bool prohibited;       /* event counters stand still */
	u64 present, absent;   /* events 0 to 63 */
	struct program program;
};

/* Fills in what the calling CPU says of itself. Touches no counter. */
void core_type_identify(struct core_type *type);

/* Finds out by trial what the calling CPU counts, and leaves its PMU off. May sleep. */
int core_type_probe(struct core_type *type);

/* Adds an event to the type's program, with the errors of CPUDWELL_PMU_ADD. */
int core_type_add_event(struct core_type *type, struct cpudwell_pmu_event *event);

#endif
