#include "catalog/generic.h"

#include <linux/perf_event.h>

#include "base/memory.h"
#include "base/text.h"
#include "catalog/data.h"

#define READS (1U << PERF_COUNT_HW_CACHE_OP_READ)
#define WRITES (1U << PERF_COUNT_HW_CACHE_OP_WRITE)
#define PREFETCHES (1U << PERF_COUNT_HW_CACHE_OP_PREFETCH)
#define EVERYTHING (READS | WRITES | PREFETCHES)

/* A part of a cache event's name. The tables are in the order of the kernel's numbers. */
struct part {
	const char *spellings[6];
	const char *meaning;
	unsigned int operations;
};

static const struct part caches[] = {
	{{"L1-dcache", "l1-d", "l1d", "L1-data"}, "Level 1 data cache", EVERYTHING},
	{{"L1-icache", "l1-i", "l1i", "L1-instruction"},
	 "Level 1 instruction cache",
	 READS | PREFETCHES},
	{{"LLC", "L2"}, "Last-level cache", EVERYTHING},
	{{"dTLB", "d-tlb", "Data-TLB"}, "Data TLB", EVERYTHING},
	{{"iTLB", "i-tlb", "Instruction-TLB"}, "Instruction TLB", READS},
	{{"branch", "bpu", "btb", "bpc"}, "Branch predictor", READS},
	{{"node"}, "Local memory", EVERYTHING},
};

static const struct part operations[] = {
	{.spellings = {"load", "loads", "read"}},
	{.spellings = {"store", "stores", "write"}},
	{.spellings = {"prefetch", "prefetches", "speculative-read", "speculative-load"}},
};

static const struct part results[] = {
	{.spellings = {"refs", "Reference", "ops", "access"}},
	{.spellings = {"misses", "miss"}},
};

static bool is_cache_row(const struct generic_row *row)
{
	return text_equal(row->kind, "cache");
}

static void from_row(const struct generic_row *row, struct generic_event *out)
{
	*out = (struct generic_event){
		.type = text_equal(row->kind, "software") ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE,
		.config = strtoul(row->number, NULL, 10),
		.other_name = row->other_name,
		.arm_events = row->arm_events,
	};
	TEXT_COPY(out->name, row->name);
	TEXT_COPY(out->description, row->description);
}

static void from_parts(size_t cache, size_t operation, size_t misses, struct generic_event *out)
{
	const char *const *verb = operations[operation].spellings;

	*out = (struct generic_event){
		.type = PERF_TYPE_HW_CACHE,
		.config = cache | operation << 8 | misses << 16,
		.other_name = "",
		.arm_events = "",
	};
	snprintf(out->name, sizeof(out->name), "%s-%s%s", caches[cache].spellings[0], verb[!misses],
		 misses ? "-misses" : "");
	snprintf(out->description, sizeof(out->description), "%s %s%s", caches[cache].meaning,
		 verb[1], misses ? " that missed" : "");
	FOR_EACH_ROW(row, generic_rows)
		if (text_equal(row->name, out->name))
			out->arm_events = row->arm_events;
}

/* If the text starts with one of the parts, steps over it and its dash, and sets `index`. */
static bool take_part(const char **text, const struct part *parts, size_t count, size_t *index)
{
	for (size_t i = 0; i < count; i++) {
		for (const char *const *spelling = parts[i].spellings; *spelling; spelling++) {
			if (strncasecmp(*text, *spelling, strlen(*spelling)) != 0)
				continue;
			const char *end = *text + strlen(*spelling);

			if (*end && (*end != '-' || !end[1]))
				continue;
			*text = *end ? end + 1 : end;
			*index = i;
			return true;
		}
	}
	return false;
}

static bool find_cache_event(const char *name, struct generic_event *out)
{
	size_t cache = 0, operation = 0, misses = 0;

	/* A cache's name alone is more likely a slip, such as "branch" for "branches". */
	if (!take_part(&name, caches, ARRAY_SIZE(caches), &cache) || !*name)
		return false;
	take_part(&name, operations, ARRAY_SIZE(operations), &operation);
	take_part(&name, results, ARRAY_SIZE(results), &misses);
	if (*name || !(caches[cache].operations >> operation & 1))
		return false;
	from_parts(cache, operation, misses, out);
	return true;
}

bool generic_find(const char *name, struct generic_event *out)
{
	FOR_EACH_ROW(row, generic_rows) {
		if (!is_cache_row(row) && *name &&
		    (!strcasecmp(name, row->name) || !strcasecmp(name, row->other_name))) {
			from_row(row, out);
			return true;
		}
	}
	return find_cache_event(name, out);
}

bool generic_at(size_t index, struct generic_event *out)
{
	FOR_EACH_ROW(row, generic_rows) {
		if (!is_cache_row(row) && !index--) {
			from_row(row, out);
			return true;
		}
	}
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		for (size_t operation = 0; operation < ARRAY_SIZE(operations); operation++) {
			if (!(caches[cache].operations >> operation & 1))
				continue;
			if (index < ARRAY_SIZE(results)) {
				from_parts(cache, operation, index, out);
				return true;
			}
			index -= ARRAY_SIZE(results);
		}
	}
	return false;
}

const char *generic_name_of_arm_event(const char *arm_event)
{
	FOR_EACH_ROW(row, generic_rows)
		if (!strcasecmp(row->arm_events, arm_event))
			return row->name;
	return NULL;
}
