/* The PMUs that the kernel describes in sysfs. */
#pragma once

#include <linux/perf_event.h>

#include "host/sysroot.h"

struct pmu {
	char *name;
	uint32_t type;
	bool core;	    /* it is a core's own */
	bool per_cpu_only;  /* it cannot follow threads, and must be opened on each of `cpus` */
	struct cpuset cpus; /* empty if the PMU does not say */
	char **aliases;	    /* for pmu_aliases, which reads them once */
};

/* Every PMU's name, ending in NULL, for strings_free. */
char **pmus_list(const struct sysroot *root);
bool pmus_have_core(const struct sysroot *root);

/* Returns false if there is no such PMU. */
bool pmu_load(const struct sysroot *root, const char *name, struct pmu *out);
void pmu_deinit(struct pmu *pmu);

/* The names of its events, ending in NULL. */
char *const *pmu_aliases(const struct sysroot *root, struct pmu *pmu);

/* The alias as sysfs spells it, whatever the letter case of `name`; or NULL. */
const char *pmu_find_alias(const struct sysroot *root, struct pmu *pmu, const char *name);

struct pmu_alias {
	char *terms; /* "event=0x3c,umask=0x00" */
	char *unit;  /* or NULL */
	double scale;
	bool snapshot; /* its value is a level, not a running total */
};

void pmu_alias_read(const struct sysroot *root, const struct pmu *pmu, const char *alias,
		    struct pmu_alias *out);
void pmu_alias_deinit(struct pmu_alias *alias);

/* The names of its terms, ending in NULL, for strings_free. */
char **pmu_terms(const struct sysroot *root, const struct pmu *pmu);

/* Where a term's bits go, as in "config:0-7,32-35", which the caller frees; or NULL. */
char *pmu_term_format(const struct sysroot *root, const struct pmu *pmu, const char *term);

/* Spreads `value` over those bits, replacing what they held. On failure nothing is changed. */
struct error *pmu_format_apply(const char *format, uint64_t value, struct perf_event_attr *attr);
