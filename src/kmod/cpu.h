/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Keeps every CPU's counters running, through wraps, power-downs and hotplug. */
#ifndef CPUDWELL_PMU_CPU_H
#define CPUDWELL_PMU_CPU_H

#include "cpudwell_pmu.h"

struct vm_area_struct;

int pmu_cpus_init(bool user_access);
void pmu_cpus_exit(void);

int pmu_cpus_add_event(struct cpudwell_pmu_event *event);
int pmu_cpus_read(struct cpudwell_pmu_reading *reading);
int pmu_cpus_map_totals(struct vm_area_struct *area);

/* Forgets all events and counts, and leaves counters and user access off. */
void pmu_cpus_reset(void);

/* Writes the text of CPUDWELL_PMU_TYPES to a page, and returns its length. */
ssize_t pmu_cpus_describe(char *page);

#endif
