/* The names that mean the same on every machine: hardware, cache and software events. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct generic_event {
	char name[32]; /* its first name, which formulas use */
	uint32_t type;
	uint64_t config;
	const char *other_name, *arm_events; /* perhaps empty */
	char description[96];
};

/* Takes each spelling that perf does, in either letter case. */
bool generic_find(const char *name, struct generic_event *out);

/* For going through them all, from index 0. Returns false past the last. */
bool generic_at(size_t index, struct generic_event *out);

/* The generic event that is nothing but this Arm event, or NULL. */
const char *generic_name_of_arm_event(const char *arm_event);
