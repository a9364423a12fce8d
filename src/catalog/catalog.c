/* A request becomes a list: the events that were named, then presets, then metrics. */
#include "base/memory.h"
#include "base/text.h"
#include "catalog/resolver.h"

#define MAX_DETAIL 3

struct builder {
	struct catalog *catalog;
	const struct event_request *request;
	struct event_list *list;
	int last_group;
};

struct catalog *catalog_new(const struct sysroot *root, const struct machine *machine)
{
	struct catalog *catalog = xcalloc(1, sizeof(*catalog));

	catalog->root = root;
	catalog->machine = machine;
	catalog->tracefs.fd = -1;
	core_types_load(catalog);
	return catalog;
}

void catalog_free(struct catalog *catalog)
{
	FOR_EACH_CORE_TYPE(type, catalog)
		pmu_deinit(&type->pmu);
	for (size_t i = 0; i < catalog->other_pmu_count; i++)
		pmu_deinit(&catalog->other_pmus[i]);
	sysroot_close(&catalog->tracefs);
	free(catalog->types);
	free(catalog->other_pmus);
	free(catalog->module);
	free(catalog);
}

static char *all_modifiers(const struct event_request *request, const struct parsed_event *event)
{
	char *modifiers = xasprintf("%s%s", event->modifiers, event->group_modifiers);

	if (!strpbrk(modifiers, "ukh"))
		text_append(&modifiers, "%s%s", request->all_user ? "u" : "",
			    request->all_kernel ? "k" : "");
	return modifiers;
}

static void weaken_group(struct event_list *list, int group)
{
	for (size_t i = list->count; i-- && list->specs[i].group == group;)
		list->specs[i].weak_group = true;
}

static struct error *add_event(struct builder *builder, struct parsed_event *event, int group)
{
	struct event_list *list = builder->list;
	size_t first = list->count;

	TRY(resolve_event(builder->catalog, event, list));
	if (list->count > MAX_EVENTS)
		return syntax_point(error_new("more than %d events", MAX_EVENTS), &event->name, 0);
	AUTO_FREE char *modifiers = all_modifiers(builder->request, event);
	bool weak = strchr(modifiers, 'W') != NULL;

	for (size_t i = first; i < list->count; i++) {
		bool leads = !group || !i || list->specs[i - 1].group != group;

		list->specs[i].group = group;
		weak |= !leads && list->specs[i - 1].weak_group;
		spec_finish(builder->catalog, &list->specs[i], modifiers, leads);
	}
	if (group && weak)
		weaken_group(list, group);
	return NULL;
}

static struct error *add_events(struct builder *builder, const char *text)
{
	struct parsed_events events;
	struct error *err = syntax_parse(text, &events);
	int base = builder->last_group;

	for (size_t i = 0; i < events.count && !err; i++) {
		int group = events.items[i].group ? base + events.items[i].group : 0;

		builder->last_group = MAX(builder->last_group, group);
		err = add_event(builder, &events.items[i], group);
	}
	parsed_events_deinit(&events);
	return err;
}

static bool is_repeat(const struct event_list *list, size_t earlier, const struct counter *counter)
{
	for (size_t i = 0; i < earlier && counter->canonical; i++) {
		const struct counter *other = &list->specs[i].counter;

		if (text_equal(other->canonical ?: "", counter->canonical) &&
		    text_equal(other->modifiers ?: "", counter->modifiers ?: ""))
			return true;
	}
	return false;
}

/* A row that adds nothing new is dropped, as is one that asks to be when it cannot be counted. */
static struct error *add_row(struct builder *builder, const char *events, const char *when)
{
	struct event_list *list = builder->list;
	size_t first = list->count;
	bool adds = false, complete = true;

	TRY(add_events(builder, events));
	for (size_t i = first; i < list->count; i++) {
		struct event_spec *spec = &list->specs[i];

		spec->weak_group = spec->group != 0;
		spec->optional = text_equal(when, "room");
		spec->counter.hidden = is_repeat(list, first, &spec->counter);
		if (spec->counter.hidden)
			text_append(&spec->counter.canonical, ".%d", spec->group);
		adds |= !spec->counter.hidden;
		complete &= !spec->counter.unsupported;
	}
	if (adds && (complete || !text_equal(when, "available")))
		return NULL;
	while (list->count > first) {
		spec_deinit(&list->specs[--list->count]);
		list->specs[list->count] = (struct event_spec){0};
	}
	return NULL;
}

static struct error *add_rows(struct builder *builder, const char *preset)
{
	FOR_EACH_ROW(row, preset_rows)
		if (text_equal(row->name, preset))
			TRY(add_row(builder, row->events, row->when));
	return NULL;
}

static struct error *add_metric(struct builder *builder, const struct metric_row *metric)
{
	AUTO_FREE char *events = metric_events(metric);
	AUTO_FREE char *group = xasprintf("{%s}", events);

	if (!strstr(events, "-clock"))
		return add_row(builder, group, "always");
	/* A clock is always running, so it needs no place in a group. */
	for (char *rest = events; rest;)
		TRY(add_row(builder, strsep(&rest, ","), "always"));
	return NULL;
}

static struct error *add_preset(struct builder *builder, const struct word *name)
{
	struct nearest nearest = {.typed = name->text};

	FOR_EACH_ROW(row, preset_rows) {
		if (*row->description && !strcasecmp(row->name, name->text))
			return add_rows(builder, row->name);
		if (*row->description)
			nearest_offer(&nearest, row->name);
	}
	FOR_EACH_ROW(metric, metric_rows) {
		if (!strcasecmp(metric->name, name->text))
			return add_metric(builder, metric);
		nearest_offer(&nearest, metric->name);
	}
	struct error *err = error_new("unknown preset '%s'", name->text);

	error_remedy(err, "did you mean '%s'? 'cpudwell list preset' names them", nearest.best);
	return syntax_point(err, name, 0);
}

static struct error *add_presets(struct builder *builder, const char *text)
{
	for (size_t at = 0;; at++) {
		at += strspn(text + at, " ");
		size_t length = strcspn(text + at, ",");
		AUTO_FREE char *name = xstrndup(text + at, MIN(length, MAX_WORD_LENGTH));

		name[strcspn(name, "\r\n")] = '\0';
		TRY(add_preset(builder, &(struct word){.text = name, .source = text, .at = at}));
		at += length;
		if (!text[at])
			return NULL;
	}
}

static struct error *build(struct builder *builder)
{
	const struct event_request *request = builder->request;

	for (size_t i = 0; i < request->event_count; i++)
		TRY(add_events(builder, request->events[i]));
	metrics_group_neighbours(builder->list, &builder->last_group);
	if (!request->event_count && !request->preset_count) {
		TRY(add_rows(builder, request->system_wide ? "default-system" : "default-task"));
		TRY(add_rows(builder, "default"));
	}
	for (size_t i = 0; i < request->preset_count; i++)
		TRY(add_presets(builder, request->presets[i]));
	for (int level = 1; level <= MIN(request->detail, MAX_DETAIL); level++) {
		AUTO_FREE char *name = xstrndup("-ddd", 1 + (size_t)level);

		TRY(add_rows(builder, name));
	}
	metrics_bind(builder->list);
	return NULL;
}

struct error *catalog_request(struct catalog *catalog, const struct event_request *request,
			      struct event_list *out)
{
	*out = (struct event_list){0};
	struct error *err =
		build(&(struct builder){.catalog = catalog, .request = request, .list = out});

	if (err)
		event_list_deinit(out);
	return err;
}

struct error *catalog_resolve(const struct sysroot *root, const struct machine *machine,
			      const struct event_request *request, struct event_list *out)
{
	struct catalog *catalog = catalog_new(root, machine);
	struct error *err = catalog_request(catalog, request, out);

	catalog_free(catalog);
	return err;
}
