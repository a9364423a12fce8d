/* libpfm4, loaded and initialised at the first call. Its strings last as long as the process. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* These iterate: start from a zeroed struct, and call until false. */
struct pfm_table {
	const char *name;
	bool active; /* libpfm4 detected it here; of Arm cores, it detects only the first */
	bool core;
	bool arm_core;
	int id, first_event;
};
bool pfm_next_table(struct pfm_table *table);

struct pfm_event {
	const char *name, *description;
	uint64_t number;
	int index;
};
bool pfm_next_event(const struct pfm_table *table, struct pfm_event *event);

struct pfm_attribute {
	const char *name, *description;
	bool unit_mask; /* else a modifier */
	int next;
};
bool pfm_next_attribute(const struct pfm_event *event, struct pfm_attribute *attribute);

/* By the part of `text` before any unit mask, in either letter case. */
bool pfm_find(const struct pfm_table *table, const char *text, struct pfm_event *out);

/* An event's number in one Arm core's table or, with NULL, in any. */
bool pfm_arm_number(const char *table, const char *name, uint64_t *number);

/* For an active table. Returns NULL, or libpfm4's complaint. */
const char *pfm_encode(const struct pfm_table *table, const char *text,
		       struct perf_event_attr *out);

bool pfm_is_installed(void);
