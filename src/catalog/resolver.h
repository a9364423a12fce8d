/* What the catalog's own files share. */
#pragma once

#include "catalog/catalog.h"
#include "catalog/data.h"
#include "catalog/generic.h"
#include "catalog/syntax.h"
#include "host/module_pmus.h"
#include "host/pmus.h"

enum core_driver {
	DRIVER_NONE,
	DRIVER_OTHER,
	DRIVER_ARMV7,
	DRIVER_PMUV3,
	DRIVER_MODULE,
};

/* The CPUs on which an event's number means the same. */
struct core_type {
	struct cpuset cpus;
	uint32_t midr;
	const struct core_row *row; /* NULL if the core is not known */
	enum core_driver driver;
	struct pmu pmu; /* without a kernel driver: a name, perhaps empty, and PERF_TYPE_RAW */
	const struct module_pmu *module;
	bool arm, shares_pmu;
};

struct catalog {
	const struct sysroot *root;
	const struct machine *machine;
	struct core_type *types;
	size_t type_count;
	bool has_pmu, several_pmus, arm;
	struct module_pmus *module;

	/* Read when first needed. */
	struct pmu *other_pmus;
	size_t other_pmu_count;
	bool other_pmus_loaded;
	struct sysroot tracefs;
};

#define FOR_EACH_CORE_TYPE(type, catalog)                                                          \
	for (struct core_type *type = (catalog)->types;                                            \
	     type && type < (catalog)->types + (catalog)->type_count; type++)

/* spec.c */
struct event_spec *spec_add(struct event_list *list, const char *name);
void spec_deinit(struct event_spec *spec);
struct event_encoding *spec_add_encoding(const struct catalog *catalog, struct event_spec *spec,
					 const struct pmu *pmu);
void spec_add_kernel_event(const struct catalog *catalog, struct event_spec *spec, const char *pmu,
			   uint32_t type, uint64_t config);
void encoding_refuse(struct event_encoding *encoding, const char *format, ...) PRINTF_LIKE(2, 3);
/* Applies the modifiers. An event that no place can count then loses its encodings. */
void spec_finish(const struct catalog *catalog, struct event_spec *spec, const char *modifiers,
		 bool leads);

/* cores.c */
void core_types_load(struct catalog *catalog);
const char *core_type_name(const struct core_type *type);
bool core_has_event(const struct catalog *catalog, struct core_type *type,
		    const struct arm_row *row);
struct event_encoding *core_add_encoding(const struct catalog *catalog, struct event_spec *spec,
					 const struct core_type *type);
void core_encode_generic(const struct catalog *catalog, struct core_type *type,
			 const struct generic_event *event, struct event_encoding *out);
void core_encode_number(const struct catalog *catalog, struct core_type *type, uint64_t number,
			struct event_encoding *out);
/* For a number from the core's own table, which must not count zero on an imitation of it. */
void core_encode_named_number(const struct catalog *catalog, struct core_type *type,
			      uint64_t number, struct event_encoding *out);
/* Returns false if no Arm core has an event of this name. */
bool core_encode_arm(const struct catalog *catalog, struct core_type *type, const char *name,
		     struct event_encoding *out);

/*
 * The resolve_ functions add to the spec, or with `list` to the list. One that adds nothing and
 * gives no error does not know the name.
 */

/* sysfs_events.c */
struct pmu *catalog_other_pmus(struct catalog *catalog, size_t *count);
bool parse_raw_event(const char *name, uint64_t *number);
struct error *resolve_core_alias(struct catalog *catalog, const struct word *name,
				 struct event_spec *spec);
struct error *resolve_other_alias(struct catalog *catalog, const struct word *name,
				  struct event_spec *spec);
struct error *resolve_terms(struct catalog *catalog, const struct parsed_event *event,
			    struct event_spec *spec);
struct error *refuse_unknown_pmu(struct catalog *catalog, const struct word *name);

/* tracepoints.c */
struct error *catalog_open_tracefs(struct catalog *catalog);
struct error *resolve_tracepoints(struct catalog *catalog, const struct parsed_event *event,
				  struct event_list *list);

/* pfm_events.c. These may move a letter between the event's modifiers and its unit masks. */
struct error *resolve_pfm(struct catalog *catalog, struct parsed_event *event,
			  struct event_spec *spec);
struct error *resolve_foreign_pfm(struct parsed_event *event, struct event_spec *spec);

/* names.c: any event. Its specs are not yet finished. */
struct error *resolve_event(struct catalog *catalog, struct parsed_event *event,
			    struct event_list *list);

/* metrics.c */
/* Puts neighbours into weak groups, where a ratio needs both. */
void metrics_group_neighbours(struct event_list *list, int *last_group);
void metrics_bind(struct event_list *list);
/* The metric's events, with commas between. The caller frees it. */
char *metric_events(const struct metric_row *metric);
