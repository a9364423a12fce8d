/* Which metrics a list of events allows, and which events they need side by side. */
#include "base/memory.h"
#include "base/text.h"
#include "catalog/resolver.h"
#include "model/formula.h"

#define MAX_INPUTS 8

struct inputs {
	char names[MAX_INPUTS][64];
	size_t count;
};

static double note_input(void *context, const char *name)
{
	struct inputs *inputs = context;

	if (!text_equal(name, FORMULA_ELAPSED) && inputs->count < MAX_INPUTS)
		text_copy(inputs->names[inputs->count++], sizeof(inputs->names[0]), name);
	return 1;
}

static struct inputs inputs_of(const struct metric_row *metric)
{
	struct inputs inputs = {0};

	formula_evaluate(metric->formula, note_input, &inputs);
	return inputs;
}

char *metric_events(const struct metric_row *metric)
{
	struct inputs inputs = inputs_of(metric);
	char *events = NULL;

	for (size_t i = 0; i < inputs.count; i++)
		text_append(&events, "%s%s", i ? "," : "", inputs.names[i]);
	return events;
}

/* A repeat of an event has a number after its canonical name, as in "instructions.2". */
static bool is_event(const struct event_spec *spec, const char *name)
{
	const char *canonical = spec->counter.canonical;

	return canonical && text_starts_with(canonical, name) &&
	       (!canonical[strlen(name)] || canonical[strlen(name)] == '.');
}

static bool takes_counter(const struct event_spec *spec)
{
	return spec->encoding_count && spec->encodings[0].core_pmu;
}

static bool form_a_ratio(const struct event_spec *a, const struct event_spec *b)
{
	FOR_EACH_ROW(metric, metric_rows) {
		if (!is_event(a, metric->beside) && !is_event(b, metric->beside))
			continue;
		struct inputs inputs = inputs_of(metric);

		if (inputs.count == 2 &&
		    ((is_event(a, inputs.names[0]) && is_event(b, inputs.names[1])) ||
		     (is_event(a, inputs.names[1]) && is_event(b, inputs.names[0]))))
			return true;
	}
	return false;
}

static bool may_be_grouped(const struct event_spec *spec)
{
	return !spec->group && takes_counter(spec) && !spec->encodings[0].attr.pinned &&
	       !spec->encodings[0].attr.exclusive;
}

void metrics_group_neighbours(struct event_list *list, int *last_group)
{
	for (size_t i = 1; i < list->count; i++) {
		struct event_spec *a = &list->specs[i - 1], *b = &list->specs[i];

		if (may_be_grouped(a) && may_be_grouped(b) &&
		    text_equal(a->counter.modifiers ?: "", b->counter.modifiers ?: "") &&
		    form_a_ratio(a, b)) {
			a->group = b->group = ++*last_group;
			a->weak_group = b->weak_group = true;
		}
	}
}

/* Prefers the one in the group. */
static const struct event_spec *find_input(const struct event_list *list, const char *name,
					   int group)
{
	const struct event_spec *found = NULL;

	for (size_t i = 0; i < list->count; i++) {
		const struct event_spec *spec = &list->specs[i];

		if (is_event(spec, name) && (!found || (group && spec->group == group)))
			found = spec;
	}
	return found;
}

/* Rewrites the formula over the counters that it will use. Returns NULL if one is missing. */
static char *bind_formula(const struct event_list *list, const struct metric_row *metric, int group,
			  bool *together)
{
	struct inputs inputs = inputs_of(metric);
	AUTO_FREE char *formula = xstrdup("");
	const char *rest = metric->formula;

	*together = true;
	for (size_t i = 0; i < inputs.count; i++) {
		const struct event_spec *spec = find_input(list, inputs.names[i], group);
		const char *at = strstr(rest, inputs.names[i]);

		if (!spec)
			return NULL;
		*together &= group && spec->group == group;
		text_append(&formula, "%.*s%s", (int)(at - rest), rest, spec->counter.canonical);
		rest = at + strlen(inputs.names[i]);
	}
	text_append(&formula, "%s", rest);
	return TAKE(formula);
}

static bool has_metric_beside(const struct event_list *list, const char *name)
{
	for (size_t i = 0; i < list->metric_count; i++)
		if (text_equal(list->metrics[i].beside, name))
			return true;
	return false;
}

/* Takes the first group that holds all the metric's events. Failing that, a main one may mix. */
static char *best_formula(const struct event_list *list, const struct metric_row *metric)
{
	AUTO_FREE char *mixed = NULL;

	for (size_t i = 0; i < list->count; i++) {
		bool together;

		if (!is_event(&list->specs[i], metric->beside))
			continue;
		AUTO_FREE char *formula =
			bind_formula(list, metric, list->specs[i].group, &together);

		if (!formula || together)
			return TAKE(formula);
		if (!mixed)
			mixed = TAKE(formula);
	}
	return has_metric_beside(list, metric->beside) ? NULL : TAKE(mixed);
}

void metrics_bind(struct event_list *list)
{
	FOR_EACH_ROW(metric, metric_rows) {
		char *formula = best_formula(list, metric);

		if (formula)
			*ARRAY_PUSH(list->metrics, list->metric_count) = (struct metric){
				.name = xstrdup(metric->name),
				.unit = xstrdup(metric->unit),
				.formula = formula,
				.beside = xstrdup(metric->beside),
			};
	}
}
