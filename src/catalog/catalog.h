/* From event names to what each PMU needs to be told. */
#pragma once

#include "host/sysroot.h"
#include "model/event_spec.h"

/* Zeroed, it asks for the default events. */
struct event_request {
	char **events; /* each in perf's syntax, and perhaps a list */
	size_t event_count;
	char **presets; /* each perhaps a list; a metric's name will do too */
	size_t preset_count;
	int detail; /* how many times -d was given */
	bool all_user, all_kernel;
	bool system_wide; /* the default clock is cpu-clock, not task-clock */
};

/*
 * A name that is malformed or unknown is an error (EINVAL), with the nearest valid name as its
 * remedy. One that is known but that this machine cannot count is not: its counter says why. An
 * error with another errnum came from tracefs_open. On failure `out` is empty.
 *
 * Where sysfs shows no core PMU, hardware events are still encoded, for the kernel to refuse.
 */
struct error *catalog_resolve(const struct sysroot *root, const struct machine *machine,
			      const struct event_request *request, struct event_list *out);

void event_list_deinit(struct event_list *list);

/* Fills in each cluster's `core`, where its core id is known. */
void catalog_name_cores(struct machine *machine);

/* For many requests: keeps what it has read of the machine. One thread uses it at a time. */
struct catalog;

/* The arguments outlive it. */
struct catalog *catalog_new(const struct sysroot *root, const struct machine *machine);
void catalog_free(struct catalog *catalog);

/* As catalog_resolve. */
struct error *catalog_request(struct catalog *catalog, const struct event_request *request,
			      struct event_list *out);
