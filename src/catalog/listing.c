#include "catalog/listing.h"

#include <errno.h>

#include "base/memory.h"
#include "base/text.h"
#include "catalog/pfm.h"
#include "catalog/resolver.h"

struct walk {
	struct catalog *catalog;
	bool foreign;
	catalog_visitor *visit;
	void *context;
	enum entry_kind kind;
};

const char *entry_kind_name(enum entry_kind kind)
{
	static const char *const names[] = {
		[KIND_HARDWARE] = "hardware", [KIND_CACHE] = "cache",
		[KIND_SOFTWARE] = "software", [KIND_PMU] = "pmu",
		[KIND_LIBPFM4] = "libpfm4",   [KIND_TRACEPOINT] = "tracepoint",
		[KIND_PRESET] = "preset",     [KIND_METRIC] = "metric",
	};

	return names[kind];
}

static void emit(const struct walk *walk, struct catalog_entry entry)
{
	entry.kind = walk->kind;
	walk->visit(walk->context, &entry);
}

static void each_generic(const struct walk *walk, uint32_t type)
{
	struct generic_event event;

	for (size_t i = 0; generic_at(i, &event); i++)
		if (event.type == type)
			emit(walk, (struct catalog_entry){.name = event.name,
							  .other_name = *event.other_name
										? event.other_name
										: NULL,
							  .description = event.description});
}

static bool is_generic(const char *name)
{
	struct generic_event event;

	return generic_find(name, &event);
}

static void each_arm_event(const struct walk *walk)
{
	FOR_EACH_ROW(row, arm_rows) {
		bool here = walk->catalog->arm && arm_row_is_common(row);

		FOR_EACH_CORE_TYPE(type, walk->catalog)
			here = here || core_has_event(walk->catalog, type, row);
		if ((here || walk->foreign) && !is_generic(row->name))
			emit(walk, (struct catalog_entry){.name = row->name,
							  .description = row->description,
							  .foreign = !here});
	}
}

static bool is_listed_already(struct catalog *catalog, const struct core_type *end,
			      const char *name)
{
	for (struct core_type *type = catalog->types; type < end; type++)
		if (type->pmu.core && pmu_find_alias(catalog->root, &type->pmu, name))
			return true;
	return is_generic(name) || (catalog->arm && arm_row_named(name));
}

static void each_alias(const struct walk *walk)
{
	struct catalog *catalog = walk->catalog;
	size_t count;

	FOR_EACH_CORE_TYPE(type, catalog) {
		if (!type->pmu.core)
			continue;
		for (char *const *alias = pmu_aliases(catalog->root, &type->pmu); *alias; alias++)
			if (!is_listed_already(catalog, type, *alias))
				emit(walk, (struct catalog_entry){.name = *alias});
	}
	for (struct pmu *pmu = catalog_other_pmus(catalog, &count); count--; pmu++) {
		for (char *const *alias = pmu_aliases(catalog->root, pmu); *alias; alias++) {
			AUTO_FREE char *name = xasprintf("%s/%s/", pmu->name, *alias);

			emit(walk, (struct catalog_entry){.name = name});
		}
	}
}

static bool is_table_here(const struct catalog *catalog, const struct pfm_table *table)
{
	FOR_EACH_CORE_TYPE(type, catalog)
		if (type->arm && type->row && text_equal(type->row->pfm_table, table->name))
			return true;
	return table->active && !table->arm_core;
}

/* Two core tables may share a name, which then stands for both. */
static bool is_in_earlier_table(const struct catalog *catalog, const struct pfm_table *end,
				const char *name)
{
	struct pfm_event event;

	for (struct pfm_table table = {0}; pfm_next_table(&table) && table.id < end->id;)
		if (table.core && is_table_here(catalog, &table) && pfm_find(&table, name, &event))
			return true;
	return false;
}

/* The first unit mask, if the event has no default one; else NULL. */
static const char *needed_mask(const struct pfm_table *table, const struct pfm_event *event)
{
	struct perf_event_attr attr;

	if (table->arm_core || !pfm_encode(table, event->name, &attr))
		return NULL;
	for (struct pfm_attribute attribute = {0}; pfm_next_attribute(event, &attribute);)
		if (attribute.unit_mask)
			return attribute.name;
	return NULL;
}

static void each_in_table(const struct walk *walk, const struct pfm_table *table, bool here,
			  bool first)
{
	bool bare = here && table->core;

	for (struct pfm_event event = {0}; pfm_next_event(table, &event);) {
		if (bare && ((table->arm_core && arm_row_named(event.name)) ||
			     (!first && is_in_earlier_table(walk->catalog, table, event.name))))
			continue;
		const char *mask = here ? needed_mask(table, &event) : NULL;
		AUTO_FREE char *name =
			xasprintf("%s%s%s%s%s", bare ? "" : table->name,
				  bare ? "" : "::", event.name, mask ? ":" : "", mask ?: "");

		emit(walk, (struct catalog_entry){.name = name,
						  .other_name = mask ? event.name : NULL,
						  .description = event.description,
						  .pfm = &event,
						  .foreign = !here});
	}
}

static void each_pfm_event(const struct walk *walk)
{
	bool first = true;

	for (struct pfm_table table = {0}; pfm_next_table(&table);) {
		bool here = is_table_here(walk->catalog, &table);

		if (here || (walk->foreign && table.core))
			each_in_table(walk, &table, here, first);
		first &= !(here && table.core);
	}
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* One file names them all, where walking the folders would take thousands of calls. */
static struct error *each_tracepoint(const struct walk *walk)
{
	TRY(catalog_open_tracefs(walk->catalog));
	AUTO_FREE char *text = sysroot_read(&walk->catalog->tracefs, "available_events");
	AUTO_FREE char **names = NULL;
	size_t count = 0;

	if (!text)
		return error_errno(errno, "cannot read available_events in tracefs");
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		if (*line)
			*ARRAY_PUSH(names, count) = line;
	if (count)
		qsort(names, count, sizeof(*names), compare_names);
	for (size_t i = 0; i < count; i++)
		emit(walk, (struct catalog_entry){.name = names[i]});
	return NULL;
}

static struct error *each_of_kind(const struct walk *walk)
{
	switch (walk->kind) {
	case KIND_HARDWARE:
		each_generic(walk, PERF_TYPE_HARDWARE);
		break;
	case KIND_CACHE:
		each_generic(walk, PERF_TYPE_HW_CACHE);
		break;
	case KIND_SOFTWARE:
		each_generic(walk, PERF_TYPE_SOFTWARE);
		break;
	case KIND_PMU:
		each_arm_event(walk);
		each_alias(walk);
		break;
	case KIND_LIBPFM4:
		each_pfm_event(walk);
		break;
	case KIND_TRACEPOINT:
		return each_tracepoint(walk);
	case KIND_PRESET:
		FOR_EACH_ROW(row, preset_rows)
			if (*row->description)
				emit(walk, (struct catalog_entry){.name = row->name,
								  .description = row->description});
		break;
	default:
		FOR_EACH_ROW(row, metric_rows)
			emit(walk, (struct catalog_entry){.name = row->name,
							  .description = row->description});
	}
	return NULL;
}

struct error *catalog_each(struct catalog *catalog, unsigned int kinds, bool foreign,
			   catalog_visitor *visit, void *context)
{
	struct walk walk = {
		.catalog = catalog, .foreign = foreign, .visit = visit, .context = context};
	struct error *err = NULL;

	for (walk.kind = 0; walk.kind < KIND_COUNT; walk.kind++)
		if (kinds & KIND_BIT(walk.kind))
			err = error_first(err, each_of_kind(&walk));
	return err;
}
