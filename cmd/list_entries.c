#include "list_entries.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "catalog/pfm.h"
#include "model/formula.h"
#include "perf/diagnosis.h"

#define AUTO_EVENTS __attribute__((cleanup(event_list_deinit)))

/* Where an event opened, and the first reason that it did not. */
struct outcome {
	struct cpuset cpus;
	char *reason;
};

static const char *or_null(const char *text)
{
	return *text ? text : NULL;
}

void lister_begin(struct lister *lister)
{
	const struct machine *machine = lister->prober.machine;

	lister->tree = value_new();
	value_add_integer(lister->tree, "schema", 1);
	struct value *types = value_add_list(lister->tree, "core_types");

	for (size_t i = 0; i < machine->cluster_count; i++) {
		struct value *type = value_add_record(types, NULL);

		value_add_text(type, "name", machine->clusters[i].name);
		value_add_text(type, "core", or_null(machine->clusters[i].core));
		value_add_text(type, "pmu", or_null(machine->clusters[i].pmu));
		value_add_cpus(type, "cpus", &machine->clusters[i].cpus);
	}
	lister->events = value_add_list(lister->tree, "events");
	lister->presets = value_add_list(lister->tree, "presets");
}

/* A tracepoint takes too long to close, but opens wherever kernel mode may be counted. */
static const struct error *try_tracepoints(struct lister *lister)
{
	if (!lister->tracepoints_tried) {
		struct event_encoding clock = {.cpus = lister->prober.machine->present,
					       .attr.type = PERF_TYPE_SOFTWARE};
		bool user_only;

		lister->tracepoint_refusal =
			probe_encoding(&lister->prober, &clock, true, &user_only);
		lister->tracepoints_tried = true;
	}
	return lister->tracepoint_refusal;
}

static struct error *try_encoding(struct lister *lister, const struct event_spec *spec,
				  const struct event_encoding *encoding)
{
	bool user_only = false;

	if (encoding->attr.type == PERF_TYPE_TRACEPOINT)
		return try_tracepoints(lister)
			       ? error_new("%s", lister->tracepoint_refusal->message)
			       : NULL;
	struct error *err =
		probe_encoding(&lister->prober, encoding, spec->levels_given, &user_only);

	lister->user_only |= user_only;
	return err;
}

static struct outcome try_spec(struct lister *lister, const struct event_spec *spec)
{
	struct outcome outcome = {0};

	if (spec->counter.unsupported)
		outcome.reason = xstrdup(spec->counter.unsupported);
	for (size_t i = 0; i < spec->encoding_count; i++) {
		AUTO_ERROR struct error *err = try_encoding(lister, spec, &spec->encodings[i]);

		if (err && !outcome.reason)
			outcome.reason = TAKE(err->message);
		if (err)
			continue;
		FOR_EACH_CPU(cpu, &spec->encodings[i].cpus)
			cpuset_add(&outcome.cpus, cpu);
	}
	return outcome;
}

static struct value *add_record(struct lister *lister, const struct catalog_entry *entry,
				const char *kind, bool usable, const char *reason)
{
	struct value *record = value_add_record(
		entry->kind < KIND_PRESET ? lister->events : lister->presets, NULL);

	value_add_text(record, "name", entry->name);
	value_add_text(record, "kind", kind ?: entry_kind_name(entry->kind));
	value_add_flag(record, "usable", usable);
	value_add_text(record, "description", entry->description);
	if (entry->other_name)
		value_add_text(record, "other_name", entry->other_name);
	if (reason)
		value_add_text(record, "reason", reason);
	lister->refused |= !usable && !entry->foreign;
	return record;
}

static void add_core_types(const struct lister *lister, struct value *record,
			   const struct cpuset *cpus)
{
	const struct machine *machine = lister->prober.machine;
	struct value *types = value_add_list(record, "core_types");

	for (size_t i = 0; i < machine->cluster_count; i++)
		if (cpuset_has(cpus, cpuset_next(&machine->clusters[i].cpus, 0)))
			value_add_text(types, NULL, machine->clusters[i].name);
}

/* As text, since 64 bits do not survive as a JSON number. */
static void add_bits(struct value *record, const char *key, uint64_t bits)
{
	value_add_text(record, key, format_label("0x%" PRIx64, bits).text);
}

static void add_encodings(struct value *record, const struct event_spec *spec)
{
	struct value *list = value_add_list(record, "encodings");

	for (size_t i = 0; i < spec->encoding_count; i++) {
		const struct event_encoding *encoding = &spec->encodings[i];
		struct value *item = value_add_record(list, NULL);

		value_add_text(item, "pmu", or_null(encoding->pmu));
		value_add_cpus(item, "cpus", &encoding->cpus);
		if (encoding->unsupported) {
			value_add_text(item, "reason", encoding->unsupported);
			continue;
		}
		value_add_integer(item, "type", encoding->attr.type);
		add_bits(item, "config", encoding->attr.config);
		add_bits(item, "config1", encoding->attr.config1);
		add_bits(item, "config2", encoding->attr.config2);
	}
}

static void add_attributes(struct value *record, const struct pfm_event *event)
{
	struct value *masks = value_add_list(record, "unit_masks");
	struct value *modifiers = value_add_list(record, "modifiers");

	for (struct pfm_attribute attribute = {0}; pfm_next_attribute(event, &attribute);) {
		struct value *item =
			value_add_record(attribute.unit_mask ? masks : modifiers, NULL);

		value_add_text(item, "name", attribute.name);
		value_add_text(item, "description", attribute.description);
	}
}

static struct value *add_spec(struct lister *lister, const struct catalog_entry *entry,
			      const char *kind, const struct event_spec *spec)
{
	struct outcome outcome = try_spec(lister, spec);
	struct value *record =
		add_record(lister, entry, kind, cpuset_count(&outcome.cpus), outcome.reason);

	if (!spec->encoding_count || spec->encodings[0].core_pmu)
		add_core_types(lister, record, &outcome.cpus);
	else if (spec->encodings[0].per_cpu_only)
		value_add_flag(record, "system_wide_only", true);
	if (spec->counter.unit) {
		value_add_text(record, "unit", spec->counter.unit);
		value_add_real(record, "scale", spec->counter.scale);
	}
	if (lister->details)
		add_encodings(record, spec);
	free(outcome.reason);
	return record;
}

static struct value *add_event(struct lister *lister, const struct catalog_entry *entry)
{
	if (entry->foreign)
		return add_record(lister, entry, NULL, false, "they belong to other processors");
	if (entry->kind == KIND_TRACEPOINT && !lister->details) {
		const struct error *refusal = try_tracepoints(lister);

		return add_record(lister, entry, NULL, !refusal, refusal ? refusal->message : NULL);
	}
	AUTO_FREE char *name = xstrdup(entry->name);
	AUTO_EVENTS struct event_list list = {0};
	AUTO_ERROR struct error *err = catalog_request(
		lister->catalog, &(struct event_request){.events = &name, .event_count = 1}, &list);

	return err ? add_record(lister, entry, NULL, false, err->message)
		   : add_spec(lister, entry, NULL, &list.specs[0]);
}

struct metric_trial {
	struct lister *lister;
	const struct event_list *list;
	struct outcome shared; /* by all of the metric's events */
};

static double try_input(void *context, const char *name)
{
	struct metric_trial *trial = context;

	for (size_t i = 0; i < trial->list->count; i++) {
		const struct event_spec *spec = &trial->list->specs[i];

		if (!text_equal(spec->counter.canonical ?: "", name))
			continue;
		struct outcome outcome = try_spec(trial->lister, spec);

		cpuset_intersect(&trial->shared.cpus, &outcome.cpus);
		if (!trial->shared.reason)
			trial->shared.reason = TAKE(outcome.reason);
		free(outcome.reason);
	}
	return 1;
}

/* One metric's events may happen to give others. */
static bool belongs_to(const struct catalog_entry *entry, const struct metric *metric)
{
	return entry->kind == KIND_PRESET || text_equal(metric->name, entry->name);
}

/* A preset is of use where any of its metrics is. */
static struct outcome try_metrics(struct lister *lister, const struct catalog_entry *entry,
				  const struct event_list *list)
{
	const struct cpuset *present = &lister->prober.machine->present;
	struct outcome outcome = {0};

	for (size_t i = 0; i < list->metric_count; i++) {
		struct metric_trial trial = {
			.lister = lister, .list = list, .shared.cpus = *present};

		if (!belongs_to(entry, &list->metrics[i]))
			continue;
		formula_evaluate(list->metrics[i].formula, try_input, &trial);
		FOR_EACH_CPU(cpu, &trial.shared.cpus)
			cpuset_add(&outcome.cpus, cpu);
		if (!outcome.reason)
			outcome.reason = TAKE(trial.shared.reason);
		free(trial.shared.reason);
		if (cpuset_equal(&outcome.cpus, present)) {
			free(TAKE(outcome.reason));
			break;
		}
	}
	return outcome;
}

static void add_preset(struct lister *lister, const struct catalog_entry *entry)
{
	AUTO_FREE char *name = xstrdup(entry->name);
	AUTO_EVENTS struct event_list list = {0};
	AUTO_ERROR struct error *err = catalog_request(
		lister->catalog, &(struct event_request){.presets = &name, .preset_count = 1},
		&list);
	struct outcome outcome = try_metrics(lister, entry, &list);
	struct value *record = add_record(lister, entry, NULL, cpuset_count(&outcome.cpus),
					  err ? err->message : outcome.reason);

	add_core_types(lister, record, &outcome.cpus);
	struct value *events = value_add_list(record, "events");
	struct value *metrics = value_add_list(record, "metrics");

	for (size_t i = 0; i < list.count; i++)
		if (!list.specs[i].counter.hidden)
			value_add_text(events, NULL, list.specs[i].counter.name);
	for (size_t i = 0; i < list.metric_count; i++) {
		if (!belongs_to(entry, &list.metrics[i]))
			continue;
		struct value *metric = value_add_record(metrics, NULL);

		value_add_text(metric, "name", list.metrics[i].name);
		value_add_text(metric, "formula", list.metrics[i].formula);
		value_add_text(metric, "unit", list.metrics[i].unit);
	}
	free(outcome.reason);
}

void lister_add(struct lister *lister, const struct catalog_entry *entry)
{
	if (entry->kind >= KIND_PRESET) {
		add_preset(lister, entry);
		return;
	}
	struct value *record = add_event(lister, entry);

	if (lister->details && entry->pfm)
		add_attributes(record, entry->pfm);
}

struct error *lister_add_typed(struct lister *lister, char *text)
{
	AUTO_EVENTS struct event_list list = {0};

	TRY(catalog_request(lister->catalog,
			    &(struct event_request){.events = &text, .event_count = 1}, &list));
	for (size_t i = 0; i < list.count; i++)
		add_spec(lister, &(struct catalog_entry){.name = list.specs[i].counter.name},
			 "other", &list.specs[i]);
	return NULL;
}

void lister_end(struct lister *lister, struct error *tracefs_error)
{
	struct value *notes = value_add_list(lister->tree, "notes");
	AUTO_ERROR struct error *err = error_wrap(
		diagnose_tracefs(lister->prober.root, tracefs_error), "Tracepoints are not listed");

	if (lister->user_only)
		value_add_text(notes, NULL, "This user's counts cover user mode only.");
	if (err)
		value_add_text(notes, NULL, err->message);
	if (err || lister->user_only || lister->refused)
		value_add_text(notes, NULL,
			       "'cpudwell doctor' shows what is missing, and the fix.");
	error_free(TAKE(lister->tracepoint_refusal));
}
