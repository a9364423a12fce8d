/* The names that the catalog knows on this machine, whether or not they can be counted. */
#pragma once

#include "catalog/catalog.h"

enum entry_kind {
	KIND_HARDWARE,
	KIND_CACHE,
	KIND_SOFTWARE,
	KIND_PMU,
	KIND_LIBPFM4,
	KIND_TRACEPOINT,
	KIND_PRESET,
	KIND_METRIC,
	KIND_COUNT
};

#define KIND_BIT(kind) (1U << (kind))
#define ALL_EVENT_KINDS (KIND_BIT(KIND_PRESET) - 1)
#define ALL_KINDS (KIND_BIT(KIND_COUNT) - 1)

/* Valid during the visit only. */
struct catalog_entry {
	enum entry_kind kind;
	const char *name;	     /* what -e takes, or for a preset or metric -M */
	const char *other_name;	     /* or NULL */
	const char *description;     /* or NULL */
	const struct pfm_event *pfm; /* for its unit masks, or NULL */
	bool foreign;		     /* another processor's, so that it cannot be counted */
};

typedef void catalog_visitor(void *context, const struct catalog_entry *entry);

/*
 * Visits the kinds in their order. `foreign` adds other processors' events. The error is from
 * tracefs_open; all else has been visited even so.
 */
struct error *catalog_each(struct catalog *catalog, unsigned int kinds, bool foreign,
			   catalog_visitor *visit, void *context);

const char *entry_kind_name(enum entry_kind kind);
