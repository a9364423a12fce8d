/* The tables in events/, whose heading comments explain the fields. No field is NULL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct generic_row {
	const char *name, *other_name, *kind, *number, *arm_events, *description;
};

struct arm_row {
	const char *set; /* the file's name */
	const char *number, *name, *description;
};

struct core_row {
	const char *implementer, *part, *name, *kernel_pmu, *pfm_table, *sets;
};

struct metric_row {
	const char *name, *beside, *unit, *formula, *description;
};

struct preset_row {
	const char *name, *when, *events, *description;
};

/* Each table ends in a row whose name is NULL. */
extern const struct generic_row generic_rows[];
extern const struct arm_row arm_rows[];
extern const struct core_row core_rows[];
extern const struct metric_row metric_rows[];
extern const struct preset_row preset_rows[];

#define FOR_EACH_ROW(row, table) for (__typeof__(&(table)[0]) row = (table); row->name; row++)

uint32_t arm_row_number(const struct arm_row *row);
bool arm_row_is_common(const struct arm_row *row);

/* These return NULL if there is none. Letter case does not matter. */
const struct arm_row *arm_row_named(const char *name);
const struct arm_row *arm_common_row(uint64_t number);
const struct core_row *core_row_find(uint32_t midr, const char *kernel_pmu);

/* Whether the core lists the row's set at all, and whether its part of that set has the row. */
bool core_row_has_set(const struct core_row *core, const char *set);
bool core_row_has_event(const struct core_row *core, const struct arm_row *row);
