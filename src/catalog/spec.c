/* Building one event_spec, and what modifiers do to it. */
#include "base/memory.h"
#include "base/text.h"
#include "catalog/resolver.h"

struct event_spec *spec_add(struct event_list *list, const char *name)
{
	struct event_spec *spec = ARRAY_PUSH(list->specs, list->count);

	spec->counter = (struct counter){.name = xstrdup(name), .scale = 1};
	return spec;
}

static void drop_encodings(struct event_spec *spec)
{
	for (size_t i = 0; i < spec->encoding_count; i++)
		free(spec->encodings[i].unsupported);
	free(TAKE(spec->encodings));
	spec->encoding_count = 0;
}

void spec_deinit(struct event_spec *spec)
{
	drop_encodings(spec);
	free(spec->counter.name);
	free(spec->counter.unit);
	free(spec->counter.unsupported);
	free(spec->counter.canonical);
	free(spec->counter.modifiers);
}

void event_list_deinit(struct event_list *list)
{
	struct counter_layout metrics = {.metrics = list->metrics,
					 .metric_count = list->metric_count};

	counter_layout_deinit(&metrics);
	for (size_t i = 0; i < list->count; i++)
		spec_deinit(&list->specs[i]);
	free(list->specs);
	*list = (struct event_list){0};
}

void spec_add_kernel_event(const struct catalog *catalog, struct event_spec *spec, const char *pmu,
			   uint32_t type, uint64_t config)
{
	struct event_encoding *encoding = ARRAY_PUSH(spec->encodings, spec->encoding_count);

	TEXT_COPY(encoding->pmu, pmu);
	encoding->cpus = catalog->machine->present;
	encoding->attr.type = type;
	encoding->attr.config = config;
}

struct event_encoding *spec_add_encoding(const struct catalog *catalog, struct event_spec *spec,
					 const struct pmu *pmu)
{
	spec_add_kernel_event(catalog, spec, pmu->name, pmu->type, 0);
	struct event_encoding *encoding = &spec->encodings[spec->encoding_count - 1];

	encoding->per_cpu_only = pmu->per_cpu_only;
	if (pmu->per_cpu_only)
		cpuset_intersect(&encoding->cpus, &pmu->cpus);
	if (!cpuset_count(&encoding->cpus))
		encoding_refuse(encoding, "no CPU that can read %s is online", pmu->name);
	return encoding;
}

void encoding_refuse(struct event_encoding *encoding, const char *format, ...)
{
	if (!encoding->unsupported)
		FORMAT_ARGUMENTS(encoding->unsupported, format);
}

static void apply_modifiers(const char *modifiers, bool leads, struct event_encoding *encoding)
{
	struct perf_event_attr *attr = &encoding->attr;

	if (strpbrk(modifiers, "ukh")) {
		attr->exclude_user = !strchr(modifiers, 'u');
		attr->exclude_kernel = !strchr(modifiers, 'k');
		attr->exclude_hv = !strchr(modifiers, 'h');
	}
	if (strpbrk(modifiers, "GH")) {
		attr->exclude_guest = !strchr(modifiers, 'G');
		attr->exclude_host = !strchr(modifiers, 'H');
	} else if (text_starts_with(encoding->pmu, "apple_")) {
		attr->exclude_guest = true; /* its driver may refuse anything else */
	}
	attr->exclude_idle = strchr(modifiers, 'I') != NULL;
	/* The kernel takes these from a group's leader only. */
	attr->pinned = leads && strchr(modifiers, 'D');
	attr->exclusive = leads && strchr(modifiers, 'e');
}

/* The letters that change what is counted, in one order; or NULL. */
static char *narrowing(const char *modifiers)
{
	char *letters = NULL;

	for (const char *letter = "ukhGHI"; *letter; letter++)
		if (strchr(modifiers, *letter))
			text_append(&letters, "%c", *letter);
	return letters;
}

static void ask_module(const struct catalog *catalog, struct event_encoding *encoding)
{
	if (!is_module_pmu(encoding->pmu))
		return;
	const char *refusal =
		module_pmu_encode(module_pmu_of(catalog->module, cpuset_next(&encoding->cpus, 0)),
				  &encoding->attr, NULL);

	if (refusal)
		encoding_refuse(encoding, "%s", refusal);
}

static void give_up(struct event_spec *spec)
{
	char **reasons = &spec->counter.unsupported;

	for (size_t i = 0; i < spec->encoding_count; i++) {
		const char *reason = spec->encodings[i].unsupported;

		if (!*reasons || !strstr(*reasons, reason))
			text_append(reasons, "%s%s", *reasons ? "; " : "", reason);
	}
	drop_encodings(spec);
}

void spec_finish(const struct catalog *catalog, struct event_spec *spec, const char *modifiers,
		 bool leads)
{
	bool counts = false;

	spec->counter.modifiers = narrowing(modifiers);
	spec->levels_given |= strpbrk(modifiers, "ukh") != NULL;
	for (size_t i = 0; i < spec->encoding_count; i++) {
		apply_modifiers(modifiers, leads, &spec->encodings[i]);
		if (catalog->module)
			ask_module(catalog, &spec->encodings[i]);
		counts |= !spec->encodings[i].unsupported;
	}
	if (!counts)
		give_up(spec);
}
