/* libpfm4's names: [TABLE::]EVENT[:MASK...], where a dot will do for a colon. */
#include "base/memory.h"
#include "base/text.h"
#include "catalog/pfm.h"
#include "catalog/resolver.h"

static const char *without_table(const char *name)
{
	const char *colons = strstr(name, "::");

	return colons ? colons + 2 : name;
}

static bool names_table(const char *name, const char *table)
{
	size_t length = strlen(table);

	return !strncasecmp(name, table, length) && text_starts_with(name + length, "::");
}

static bool find_in(const struct pfm_table *table, const char *name, struct pfm_event *out)
{
	return (without_table(name) == name || names_table(name, table->name)) &&
	       pfm_find(table, without_table(name), out);
}

/* Intel has unit masks such as S and I, and libpfm4's e is the edge flag. */
static void reclaim_modifier(struct parsed_event *event, const struct pfm_event *found)
{
	bool edge = text_equal(event->modifiers, "e");

	if (!*event->modifiers)
		return;

	for (struct pfm_attribute attribute = {0}; pfm_next_attribute(found, &attribute);) {
		if ((attribute.unit_mask || edge) && text_equal(attribute.name, event->modifiers)) {
			text_append(&event->name.text, ":%s", event->modifiers);
			event->modifiers[0] = '\0';
			return;
		}
	}
}

static struct error *check_attribute(const struct word *name, const char *part,
				     const struct pfm_event *found)
{
	AUTO_FREE char *typed = xstrndup(part, strcspn(part, ":.="));
	struct nearest nearest = {.typed = typed};

	if (text_starts_with(typed, "0x")) /* a unit mask by its number */
		return NULL;
	for (struct pfm_attribute attribute = {0}; pfm_next_attribute(found, &attribute);)
		nearest_offer(&nearest, attribute.name);
	if (nearest.best[0] && !nearest.distance)
		return NULL;
	struct error *err = error_new("%s has no unit mask or modifier '%s'", found->name, typed);

	error_remedy(err, "did you mean '%s'? 'cpudwell list --details %s' shows them",
		     nearest.best, found->name);
	return syntax_point(err, name, (size_t)(part - name->text));
}

static struct error *check_attributes(const struct word *name, const struct pfm_event *found)
{
	for (const char *part = without_table(name->text); (part = strpbrk(part, ":."));)
		TRY(check_attribute(name, ++part, found));
	return NULL;
}

static void copy_configuration(const struct perf_event_attr *from, struct event_encoding *to)
{
	to->attr.config = from->config;
	to->attr.config1 = from->config1;
	to->attr.config2 = from->config2;
}

/* With several core PMUs, the type that libpfm4 chose says whose event it is. */
static void place_core_event(const struct catalog *catalog, const struct perf_event_attr *attr,
			     struct event_spec *spec)
{
	bool first = !spec->encoding_count;

	for (size_t i = 0; i < catalog->type_count; i++) {
		const struct core_type *type = &catalog->types[i];

		if (first)
			encoding_refuse(core_add_encoding(catalog, spec, type),
					"libpfm4 has no such event for %s", core_type_name(type));
		struct event_encoding *encoding = &spec->encodings[i];
		bool mine = catalog->several_pmus ? type->pmu.core && type->pmu.type == attr->type
						  : type->pmu.core || !catalog->has_pmu;

		if (mine && encoding->unsupported) {
			free(TAKE(encoding->unsupported));
			copy_configuration(attr, encoding);
		}
	}
}

static void place_other_event(struct catalog *catalog, const struct perf_event_attr *attr,
			      struct event_spec *spec)
{
	size_t count;
	const struct pmu *pmus = catalog_other_pmus(catalog, &count);

	for (size_t i = 0; i < count; i++)
		if (pmus[i].type == attr->type)
			copy_configuration(attr, spec_add_encoding(catalog, spec, &pmus[i]));
	if (!spec->encoding_count && !spec->counter.unsupported)
		spec->counter.unsupported = xstrdup("the kernel has no PMU for this event");
}

static struct error *encode(struct catalog *catalog, const struct pfm_table *table,
			    const struct pfm_event *found, struct parsed_event *event,
			    struct event_spec *spec)
{
	struct perf_event_attr attr;

	reclaim_modifier(event, found);
	const char *complaint = pfm_encode(table, without_table(event->name.text), &attr);

	if (complaint) {
		TRY(check_attributes(&event->name, found));
		struct error *err = error_new("cannot encode '%s': %s", event->typed, complaint);

		error_remedy(err, "'cpudwell list --details %s' shows its unit masks", found->name);
		return syntax_point(err, &event->name, 0);
	}
	if (attr.exclude_user != attr.exclude_kernel)
		text_append(&event->modifiers, "%s", attr.exclude_user ? "k" : "u");
	if (table->core)
		place_core_event(catalog, &attr, spec);
	else
		place_other_event(catalog, &attr, spec);
	return NULL;
}

/* Arm names without a table never get here: core_encode_arm has tried them. */
static void encode_from_arm_table(struct catalog *catalog, const struct pfm_table *table,
				  const struct pfm_event *found, struct event_spec *spec)
{
	FOR_EACH_CORE_TYPE(type, catalog) {
		struct event_encoding *encoding = core_add_encoding(catalog, spec, type);

		if (type->arm && type->row && text_equal(type->row->pfm_table, table->name))
			core_encode_named_number(catalog, type, found->number, encoding);
		else
			encoding_refuse(encoding, "%s is not the table of %s", table->name,
					core_type_name(type));
	}
}

struct error *resolve_pfm(struct catalog *catalog, struct parsed_event *event,
			  struct event_spec *spec)
{
	AUTO_ERROR struct error *err = NULL;
	struct pfm_event found;
	bool in_core = false;

	for (struct pfm_table table = {0}; pfm_next_table(&table);) {
		const char *name = event->name.text;

		if (!(table.active || table.arm_core) || (in_core && !table.core) ||
		    !find_in(&table, name, &found))
			continue;
		if (table.arm_core) {
			const char *suffix = strpbrk(without_table(name), ":.");

			if (suffix)
				return syntax_refuse_modifier(&event->name,
							      (size_t)(suffix + 1 - name));
			encode_from_arm_table(catalog, &table, &found, spec);
			return NULL;
		}
		if (table.core && !in_core && spec->encoding_count)
			continue;
		err = error_first(err, encode(catalog, &table, &found, event, spec));
		in_core = table.core && spec->encoding_count;
	}
	if (spec->encoding_count)
		free(TAKE(spec->counter.unsupported));
	return spec->encoding_count || spec->counter.unsupported ? NULL : TAKE(err);
}

/* Another processor's event is no typo, but its unit masks can hold one. */
struct error *resolve_foreign_pfm(struct parsed_event *event, struct event_spec *spec)
{
	AUTO_ERROR struct error *err = NULL;
	struct pfm_event found;

	for (struct pfm_table table = {0}; pfm_next_table(&table);) {
		if (!(table.core || names_table(event->name.text, table.name)) ||
		    !find_in(&table, event->name.text, &found))
			continue;
		struct error *fault = check_attributes(&event->name, &found);

		if (!fault) {
			spec->counter.unsupported =
				xstrdup("libpfm4 has this event only for other processors");
			return NULL;
		}
		err = error_first(fault, err);
	}
	return TAKE(err);
}
