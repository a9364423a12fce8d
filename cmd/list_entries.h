/* For `list`: tries the catalog's entries on this machine, and describes them as values. */
#pragma once

#include "catalog/listing.h"
#include "perf/diagnosis_probe.h"
#include "report/value.h"

struct lister {
	/* Set before lister_begin. */
	struct catalog *catalog;
	struct prober prober;
	bool details;

	struct value *tree; /* the caller frees it */
	struct value *events, *presets;
	bool user_only, refused;
	bool tracepoints_tried;
	struct error *tracepoint_refusal;
};

void lister_begin(struct lister *lister);
void lister_add(struct lister *lister, const struct catalog_entry *entry);

/* Events as -e would take them, which need not be the catalog's own entries. */
struct error *lister_add_typed(struct lister *lister, char *text);

/* Adds the notes. It takes over the error from catalog_each. */
void lister_end(struct lister *lister, struct error *tracefs_error);
