/* What cpudwell_pmu.ko can count, on Arm boards where perf has no core PMU. Needs no privilege. */
#pragma once

#include <linux/perf_event.h>

#include "host/sysroot.h"
#include "kmod/cpudwell_pmu.h"

/* One core type. Its events are Arm's architected numbers, and the core's own from 0x40. */
struct module_pmu {
	char name[32]; /* "cpudwell_pmu0": for event_encoding.pmu */
	uint32_t type; /* the module's number for it */
	struct cpuset cpus;
	uint32_t midr;
	int counters;	 /* besides the cycle counter */
	bool filters;	 /* it can tell user from kernel mode */
	bool prohibited; /* firmware or a hypervisor keeps all but the cycle counter still */
	uint64_t present, absent; /* events 0 to 63; one in neither may or may not exist */
};

struct module_pmus {
	struct module_pmu pmus[CPUDWELL_PMU_MAX_TYPES];
	size_t count; /* 0 if the module is not loaded */
};

/* A CPU that has not been online since the module was loaded is put with the first PMU. */
void module_pmus_read(const struct sysroot *root, struct module_pmus *out);

/* Reads the text of the module's core_types file, up to the first line that makes no sense. */
void module_pmus_parse(const char *text, struct module_pmus *out);

/* The PMU of a CPU, or NULL. */
const struct module_pmu *module_pmu_of(const struct module_pmus *pmus, int cpu);

/* Whether this is the name of one of the module's PMUs. */
bool is_module_pmu(const char *name);

/*
 * Works out the request for an event. PERF_TYPE_HARDWARE and PERF_TYPE_HW_CACHE are translated;
 * with any other type, config is the event's number. Returns NULL, or why the PMU cannot count it,
 * as a constant string. `out` may be NULL.
 */
const char *module_pmu_encode(const struct module_pmu *pmu, const struct perf_event_attr *attr,
			      struct cpudwell_pmu_event *out);

/* Whether the core is known to have this event. If not, a count of zero means nothing. */
bool module_pmu_confirms(const struct module_pmu *pmu, uint32_t code);

/* Why the module's device, or a request to it, gave `errnum`; with a remedy. */
struct error *module_diagnose(int errnum);

/* For a diagnosis: how to get the module, and why cycles can run while events stay at zero. */
extern const char module_build_advice[];
extern const char module_zero_counts_advice[];
