/* From event names to what each PMU needs to be told. */
#pragma once

#include "host/sysroot.h"
#include "model/event_spec.h"

/* Zeroed, it asks for the default events. */
struct event_request {
	char **events; /* each in perf's syntax, and perhaps a list */
	size_t event_count;
	char **presets; /* each perhaps a list */
	size_t preset_count;
	int detail; /* how many times -d was given */
	bool all_user, all_kernel;
};

/*
 * A name that is malformed or unknown is an error, with the nearest valid name as its remedy. One
 * that is known but that this machine cannot count is not: its counter says why.
 */
struct error *catalog_resolve(const struct sysroot *root, const struct machine *machine,
			      const struct event_request *request, struct event_list *out);

void event_list_deinit(struct event_list *list);

/* Fills in each cluster's `core`, where its core id is known. */
void catalog_name_cores(struct machine *machine);
