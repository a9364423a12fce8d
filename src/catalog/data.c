#include "catalog/data.h"

#include <stdlib.h>

#include "base/text.h"

const struct generic_row generic_rows[] = {
#include "generic.inc"
	{0},
};

const struct arm_row arm_rows[] = {
#include "arm.inc"
	{0},
};

const struct core_row core_rows[] = {
#include "cores.inc"
	{0},
};

const struct metric_row metric_rows[] = {
#include "metrics.inc"
	{0},
};

const struct preset_row preset_rows[] = {
#include "presets.inc"
	{0},
};

static uint32_t hexadecimal(const char *text)
{
	return (uint32_t)strtoul(text, NULL, 16);
}

uint32_t arm_row_number(const struct arm_row *row)
{
	return hexadecimal(row->number);
}

bool arm_row_is_common(const struct arm_row *row)
{
	return text_equal(row->set, "common");
}

const struct arm_row *arm_row_named(const char *name)
{
	FOR_EACH_ROW(row, arm_rows)
		if (!strcasecmp(row->name, name))
			return row;
	return NULL;
}

const struct arm_row *arm_common_row(uint64_t number)
{
	FOR_EACH_ROW(row, arm_rows)
		if (arm_row_is_common(row) && arm_row_number(row) == number)
			return row;
	return NULL;
}

/* A device tree may call a PMU after a core that it merely resembles, so the MIDR decides. */
const struct core_row *core_row_find(uint32_t midr, const char *kernel_pmu)
{
	FOR_EACH_ROW(row, core_rows) {
		if (midr ? hexadecimal(row->implementer) == midr >> 24 &&
				    hexadecimal(row->part) == (midr >> 4 & 0xfff)
			 : *kernel_pmu && text_equal(row->kernel_pmu, kernel_pmu))
			return row;
	}
	return NULL;
}

/* What follows the set's name in the core's list of sets, or NULL. */
static const char *after_set(const struct core_row *core, const char *set)
{
	for (const char *at = core ? core->sets : ""; *at; at += strspn(at, " ")) {
		if (strcspn(at, ": ") == strlen(set) && text_starts_with(at, set))
			return at + strlen(set);
		at += strcspn(at, " ");
	}
	return NULL;
}

bool core_row_has_set(const struct core_row *core, const char *set)
{
	return after_set(core, set) != NULL;
}

bool core_row_has_event(const struct core_row *core, const struct arm_row *row)
{
	const char *ranges = after_set(core, row->set);
	uint32_t number = arm_row_number(row);

	if (!ranges || *ranges != ':')
		return ranges != NULL;
	for (char *end; *ranges == ':' || *ranges == ','; ranges = end) {
		unsigned long first = strtoul(ranges + 1, &end, 16);
		unsigned long last = *end == '-' ? strtoul(end + 1, &end, 16) : first;

		if (first <= number && number <= last)
			return true;
	}
	return false;
}
