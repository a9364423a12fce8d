/* What one name means: the order in which its possible meanings are tried. */
#include <linux/hw_breakpoint.h>

#include "base/memory.h"
#include "base/text.h"
#include "catalog/listing.h"
#include "catalog/pfm.h"
#include "catalog/resolver.h"

static bool is_resolved(const struct event_spec *spec)
{
	return spec->encoding_count || spec->counter.unsupported;
}

static void add_generic(struct catalog *catalog, const struct generic_event *event,
			struct event_spec *spec)
{
	spec->counter.canonical = xstrdup(event->name);
	if (event->type == PERF_TYPE_SOFTWARE) {
		spec_add_kernel_event(catalog, spec, "software", event->type, event->config);
		if (event->config <= PERF_COUNT_SW_TASK_CLOCK)
			spec->counter.unit = xstrdup("ns");
		return;
	}
	FOR_EACH_CORE_TYPE(type, catalog)
		core_encode_generic(catalog, type, event, core_add_encoding(catalog, spec, type));
}

static void name_canonically(struct event_spec *spec, const struct arm_row *row)
{
	if (row)
		spec->counter.canonical =
			xstrdup(generic_name_of_arm_event(row->name) ?: row->name);
}

static void add_raw(struct catalog *catalog, uint64_t number, struct event_spec *spec)
{
	FOR_EACH_CORE_TYPE(type, catalog)
		core_encode_number(catalog, type, number, core_add_encoding(catalog, spec, type));
}

static void resolve_arm(struct catalog *catalog, const char *name, struct event_spec *spec)
{
	struct event_spec trial = {0};
	bool known = false;

	FOR_EACH_CORE_TYPE(type, catalog)
		known |= core_encode_arm(catalog, type, name,
					 core_add_encoding(catalog, &trial, type));
	if (known) {
		spec->encodings = TAKE(trial.encodings);
		spec->encoding_count = trial.encoding_count;
		name_canonically(spec, arm_row_named(name));
	} else {
		spec_deinit(&trial);
	}
}

/* mem:ADDRESS[/LENGTH][:rwx] */
static struct error *add_breakpoint(struct catalog *catalog, const struct word *name,
				    struct event_spec *spec)
{
	const char *address = name->text + strlen("mem:");
	char *at;

	spec_add_kernel_event(catalog, spec, "breakpoint", PERF_TYPE_BREAKPOINT, 0);
	struct perf_event_attr *attr = &spec->encodings[0].attr;

	attr->bp_addr = strtoull(address, &at, 0);
	bool has_address = at != address;

	if (has_address && *at == '/')
		attr->bp_len = strtoull(at + 1, &at, 0);
	if (has_address && *at == ':')
		while (*++at && strchr("rwx", *at))
			attr->bp_type |= *at == 'r'   ? HW_BREAKPOINT_R
					 : *at == 'w' ? HW_BREAKPOINT_W
						      : HW_BREAKPOINT_X;
	if (!has_address || *at)
		return syntax_point(error_remedy(error_new("malformed breakpoint"),
						 "write mem:ADDRESS[/LENGTH][:rwx]"),
				    name, (size_t)(at - name->text));
	attr->bp_type = attr->bp_type ?: HW_BREAKPOINT_RW;
	if (!attr->bp_len)
		attr->bp_len =
			attr->bp_type == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	return NULL;
}

/* The cheap meanings come first: libpfm4 is loaded only when the others have failed. */
static struct error *resolve_plain_name(struct catalog *catalog, const struct word *name,
					struct event_spec *spec)
{
	struct generic_event generic;
	uint64_t number;

	if (generic_find(name->text, &generic))
		add_generic(catalog, &generic, spec);
	else if (parse_raw_event(name->text, &number))
		add_raw(catalog, number, spec);
	else if (catalog->arm && arm_row_named(name->text))
		resolve_arm(catalog, name->text, spec);
	if (!is_resolved(spec))
		TRY(resolve_core_alias(catalog, name, spec));
	if (!is_resolved(spec))
		TRY(resolve_other_alias(catalog, name, spec));
	if (!is_resolved(spec) && catalog->arm)
		resolve_arm(catalog, name->text, spec);
	return NULL;
}

static struct error *resolve_library_name(struct catalog *catalog, struct parsed_event *event,
					  struct event_spec *spec)
{
	const struct arm_row *row = arm_row_named(event->name.text);

	TRY(resolve_pfm(catalog, event, spec));
	if (is_resolved(spec))
		return NULL;
	if (!row)
		return resolve_foreign_pfm(event, spec);
	name_canonically(spec, row);
	spec->counter.unsupported = xstrdup("only Arm's cores have this event");
	return NULL;
}

static void offer(void *nearest, const struct catalog_entry *entry)
{
	nearest_offer(nearest, entry->name);
	if (entry->other_name)
		nearest_offer(nearest, entry->other_name);
}

static struct error *refuse_unknown(struct catalog *catalog, const struct word *name)
{
	struct nearest nearest = {.typed = name->text};
	unsigned int kinds = ALL_EVENT_KINDS & ~KIND_BIT(KIND_TRACEPOINT);
	struct error *err = error_new("unknown event '%s'", name->text);
	bool glob = strpbrk(name->text, "*?[") != NULL;

	if (text_equal(name->text, "duration_time") || text_equal(name->text, "user_time") ||
	    text_equal(name->text, "system_time"))
		return syntax_point(
			error_remedy(
				err,
				"that is perf's own figure; 'cpudwell stat' prints times unasked"),
			name, 0);
	error_free(catalog_each(catalog, strchr(name->text, ':') ? ALL_EVENT_KINDS : kinds, false,
				offer, &nearest));
	error_remedy(err, "did you mean '%s'? 'cpudwell list' names the events%s%s", nearest.best,
		     glob ? "\na pattern must match a tracepoint, as sched:sched_wak* does" : "",
		     pfm_is_installed() ? ""
					: "\nlibpfm4's names need libpfm.so.4, which is missing");
	return syntax_point(err, name, 0);
}

/* In "cycles:x" the fault is the modifier, not the name. */
static struct error *refuse_bad_modifier(struct catalog *catalog, const struct word *name)
{
	size_t length = strcspn(name->text, ":");
	AUTO_FREE char *stem = xstrndup(name->text, length);
	struct generic_event generic;
	uint64_t number;

	if (name->text[length] && (generic_find(stem, &generic) || parse_raw_event(stem, &number) ||
				   (catalog->arm && arm_row_named(stem))))
		return syntax_refuse_modifier(name, length + 1);
	return NULL;
}

static struct error *resolve_name(struct catalog *catalog, struct parsed_event *event,
				  struct event_list *list)
{
	const struct word *name = &event->name;
	size_t index = list->count;
	AUTO_ERROR struct error *tracefs_error = resolve_tracepoints(catalog, event, list);

	if (list->count > index)
		return TAKE(tracefs_error);
	struct event_spec *spec = spec_add(list, event->typed);

	if (strchr(name->text, ':'))
		TRY(refuse_bad_modifier(catalog, name));
	else
		TRY(resolve_plain_name(catalog, name, spec));
	if (!is_resolved(spec))
		TRY(resolve_library_name(catalog, event, spec));
	if (is_resolved(spec))
		return NULL;
	if (tracefs_error)
		return error_remedy(
			error_wrap(TAKE(tracefs_error), "cannot look up '%s'", name->text),
			"run with sudo, or see 'cpudwell doctor' for a smaller fix");
	return refuse_unknown(catalog, name);
}

static const struct term *find_term(const struct terms *terms, const char *key)
{
	for (size_t i = 0; i < terms->count; i++)
		if (text_equal(terms->items[i].key.text, key))
			return &terms->items[i];
	return NULL;
}

/* An ordinary name may carry terms too, as in cycles/name=mine/. */
static struct error *resolve_with_terms(struct catalog *catalog, struct parsed_event *event,
					struct event_list *list)
{
	const struct term *label = find_term(&event->terms, "name");
	size_t index = list->count;
	size_t harmless = (size_t) !!label + !!find_term(&event->terms, "period") +
			  !!find_term(&event->terms, "freq");

	TRY(resolve_terms(catalog, event, spec_add(list, event->typed)));
	if (!is_resolved(&list->specs[index])) {
		struct generic_event generic;

		if (event->terms.count > harmless && generic_find(event->name.text, &generic))
			return syntax_point(error_new("'%s' takes no terms but name", generic.name),
					    &event->name, strlen(event->name.text) + 1);
		if (event->terms.count > harmless)
			return refuse_unknown_pmu(catalog, &event->name);
		spec_deinit(&list->specs[index]);
		list->specs[--list->count] = (struct event_spec){0};
		TRY(resolve_name(catalog, event, list));
	}
	if (label && !label->value.text)
		return syntax_point(error_new("'name' needs a value"), &label->key, 0);
	for (size_t i = index; label && i < list->count; i++) {
		free(list->specs[i].counter.name);
		list->specs[i].counter.name = xstrdup(label->value.text);
	}
	return NULL;
}

struct error *resolve_event(struct catalog *catalog, struct parsed_event *event,
			    struct event_list *list)
{
	if (text_starts_with(event->name.text, "mem:"))
		return add_breakpoint(catalog, &event->name, spec_add(list, event->typed));
	return event->has_terms ? resolve_with_terms(catalog, event, list)
				: resolve_name(catalog, event, list);
}
