/* Events that sysfs describes: aliases, and pmu/terms/. */
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>

#include "base/memory.h"
#include "base/text.h"
#include "catalog/resolver.h"

#define AUTO_TERMS __attribute__((cleanup(terms_deinit)))
#define HEX_DIGITS "0123456789abcdefABCDEF"

/* Where terms are being applied. */
struct target {
	struct catalog *catalog;
	struct pmu *pmu;
	struct core_type *type; /* NULL unless it is a core's PMU */
	struct event_spec *spec;
	struct event_encoding *encoding;
};

struct pmu *catalog_other_pmus(struct catalog *catalog, size_t *count)
{
	if (!catalog->other_pmus_loaded) {
		AUTO_STRINGS char **names = pmus_list(catalog->root);

		for (char **name = names; *name; name++) {
			struct pmu pmu;

			if (!pmu_load(catalog->root, *name, &pmu))
				continue;
			if (pmu.core)
				pmu_deinit(&pmu);
			else
				*ARRAY_PUSH(catalog->other_pmus, catalog->other_pmu_count) = pmu;
		}
		catalog->other_pmus_loaded = true;
	}
	*count = catalog->other_pmu_count;
	return catalog->other_pmus;
}

static bool parse_number(const char *text, int base, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, text_starts_with(text, "0x") ? 16 : base);
	return isxdigit((unsigned char)*text) && !*end && !errno;
}

bool parse_raw_event(const char *name, uint64_t *number)
{
	return name[0] == 'r' && parse_number(name + 1, 16, number);
}

/* A name is for the caller; the others matter only to sampling, or to perf's own display. */
static bool has_no_encoding(const struct term *term)
{
	static const char *const keys[] = {"name", "period", "freq", "metric-id"};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (text_equal(term->key.text, keys[i]))
			return true;
	return false;
}

static struct error *refuse_term(const struct target *target, const struct term *term)
{
	const struct sysroot *root = target->catalog->root;
	AUTO_STRINGS char **keys = pmu_terms(root, target->pmu);
	struct nearest nearest = {.typed = term->key.text};

	nearest_offer(&nearest, "config");
	nearest_offer(&nearest, "name");
	for (char **key = keys; *key; key++)
		nearest_offer(&nearest, *key);
	for (char *const *alias = pmu_aliases(root, target->pmu); *alias && !term->value.text;)
		nearest_offer(&nearest, *alias++);
	struct error *err =
		error_new("%s has no %s '%s'", *target->pmu->name ? target->pmu->name : "cpu",
			  term->value.text ? "term" : "event or term", term->key.text);

	return syntax_point(error_remedy(err, "did you mean '%s'?", nearest.best), &term->key, 0);
}

/* Without a driver there are no formats. Arm's one term is known; x86's are only recognised. */
static char *assumed_format(const struct target *target, const char *key)
{
	static const char *const x86[] = {"umask", "cmask",	  "edge",  "inv",     "any",
					  "pc",	   "offcore_rsp", "ldlat", "frontend"};

	if (text_equal(key, "event"))
		return xstrdup("config:0-15");
	for (size_t i = 0; i < ARRAY_SIZE(x86) && !target->type->arm; i++) {
		if (text_equal(key, x86[i])) {
			encoding_refuse(target->encoding, "this machine has no PMU");
			return xstrdup("config1:0-63");
		}
	}
	return NULL;
}

static char *find_format(const struct target *target, const char *key)
{
	char *format = pmu_term_format(target->catalog->root, target->pmu, key);

	return format || !target->type || target->pmu->core ? format : assumed_format(target, key);
}

static struct error *apply_term(const struct target *target, const struct term *term)
{
	AUTO_FREE char *format = find_format(target, term->key.text);
	const struct word *place = term->value.text ? &term->value : &term->key;
	uint64_t value = 1;

	if (!format)
		return refuse_term(target, term);
	if (term->value.text && !parse_number(term->value.text, 10, &value))
		return syntax_point(error_new("'%s' needs a number of up to 64 bits, not '%s'",
					      term->key.text, term->value.text),
				    place, 0);
	struct error *err = pmu_format_apply(format, value, &target->encoding->attr);

	return err ? syntax_point(error_wrap(err, "cannot set '%s'", term->key.text), place, 0)
		   : NULL;
}

static bool has_term(const struct terms *terms, const char *key)
{
	for (size_t i = 0; terms && i < terms->count; i++)
		if (text_equal(terms->items[i].key.text, key))
			return true;
	return false;
}

/* An alias may leave a term, marked '?', for the user to give. */
static struct error *apply_alias_terms(const struct target *target, const char *text,
				       const struct word *name, const struct terms *given)
{
	AUTO_TERMS struct terms terms = {0};
	AUTO_ERROR struct error *fault = syntax_parse_terms(text, &terms);

	for (size_t i = 0; i < terms.count && !fault; i++) {
		const struct term *term = &terms.items[i];

		if (has_no_encoding(term) || has_term(given, term->key.text))
			continue;
		if (term->value.text && text_equal(term->value.text, "?")) {
			struct error *err = error_new("'%s' needs a value for '%s'", name->text,
						      term->key.text);

			error_remedy(err, "write %s/%s,%s=NUMBER/", target->pmu->name, name->text,
				     term->key.text);
			return syntax_point(err, name, 0);
		}
		fault = apply_term(target, term);
	}
	if (fault)
		encoding_refuse(target->encoding, "its description in sysfs is not usable: %s",
				fault->message);
	return NULL;
}

static struct error *apply_alias(const struct target *target, const char *spelling,
				 const struct word *name, const struct terms *given)
{
	struct counter *counter = &target->spec->counter;
	struct pmu_alias alias;

	pmu_alias_read(target->catalog->root, target->pmu, spelling, &alias);
	if (alias.snapshot)
		encoding_refuse(target->encoding, "it is a level, not a count");
	/* One scale serves the sum. */
	for (const struct event_encoding *earlier = target->spec->encodings;
	     earlier < target->encoding; earlier++)
		if (!earlier->unsupported && counter->scale != alias.scale)
			encoding_refuse(target->encoding, "%s counts it on another scale than %s",
					target->pmu->name, earlier->pmu);
	if (!target->encoding->unsupported) {
		counter->scale = alias.scale;
		free(counter->unit);
		counter->unit = alias.unit && *alias.unit ? TAKE(alias.unit) : NULL;
	}
	struct error *err = apply_alias_terms(target, alias.terms, name, given);

	pmu_alias_deinit(&alias);
	return err;
}

static const char *find_alias(struct catalog *catalog, struct pmu *pmu, const char *name)
{
	return *pmu->name ? pmu_find_alias(catalog->root, pmu, name) : NULL;
}

static struct target core_target(struct catalog *catalog, struct core_type *type,
				 struct event_spec *spec)
{
	return (struct target){catalog, &type->pmu, type, spec,
			       core_add_encoding(catalog, spec, type)};
}

static struct target other_target(struct catalog *catalog, struct pmu *pmu, struct event_spec *spec)
{
	return (struct target){catalog, pmu, NULL, spec, spec_add_encoding(catalog, spec, pmu)};
}

struct error *resolve_core_alias(struct catalog *catalog, const struct word *name,
				 struct event_spec *spec)
{
	bool known = false;

	FOR_EACH_CORE_TYPE(type, catalog)
		known |= find_alias(catalog, &type->pmu, name->text) != NULL;
	if (!known)
		return NULL;
	FOR_EACH_CORE_TYPE(type, catalog) {
		struct target target = core_target(catalog, type, spec);
		const char *alias = find_alias(catalog, &type->pmu, name->text);

		if (alias)
			TRY(apply_alias(&target, alias, name, NULL));
		else
			encoding_refuse(target.encoding, "%s does not have this event",
					core_type_name(type));
	}
	return NULL;
}

/* The length of "uncore_imc" in "uncore_imc_3": several boxes of one kind share it. */
static size_t family_length(const char *pmu)
{
	const char *last = strrchr(pmu, '_');

	return last && strpbrk(last, "0123456789") && !last[1 + strspn(last + 1, HEX_DIGITS)]
		       ? (size_t)(last - pmu)
		       : strlen(pmu);
}

static bool is_in_family(const char *pmu, const char *family, size_t length)
{
	return family_length(pmu) == length && !strncmp(pmu, family, length);
}

struct error *resolve_other_alias(struct catalog *catalog, const struct word *name,
				  struct event_spec *spec)
{
	size_t count;
	struct pmu *pmus = catalog_other_pmus(catalog, &count);
	const char *first = NULL;

	for (struct pmu *pmu = pmus; count--; pmu++) {
		const char *alias = find_alias(catalog, pmu, name->text);

		if (!alias)
			continue;
		first = first ?: pmu->name;
		if (!is_in_family(pmu->name, first, family_length(first))) {
			struct error *err = error_new("'%s' is an event of both %s and %s",
						      name->text, first, pmu->name);

			error_remedy(err, "name the PMU, as in %s/%s/", first, alias);
			return syntax_point(err, name, 0);
		}
		struct target target = other_target(catalog, pmu, spec);

		TRY(apply_alias(&target, alias, name, NULL));
	}
	return NULL;
}

/* If the bare word names an event of this PMU, applies that and sets `applied`. */
static struct error *apply_event_name(const struct target *target, const struct word *name,
				      const struct terms *given, bool *applied)
{
	const char *alias = find_alias(target->catalog, target->pmu, name->text);
	AUTO_FREE char *format = alias ? NULL : find_format(target, name->text);
	struct core_type *type = target->type;
	struct generic_event generic;
	uint64_t number;
	bool is_generic =
		type && generic_find(name->text, &generic) && generic.type != PERF_TYPE_SOFTWARE;

	*applied = !format;
	if (format)
		return NULL;
	if (is_generic && (!alias || type->arm))
		core_encode_generic(target->catalog, type, &generic, target->encoding);
	else if (alias && !(type && type->arm && arm_row_named(alias)))
		return apply_alias(target, alias, name, given);
	else if (parse_raw_event(name->text, &number))
		target->encoding->attr.config = number;
	else
		*applied = type && type->arm &&
			   core_encode_arm(target->catalog, type, name->text, target->encoding);
	return NULL;
}

/* The event goes first, wherever it stands, so that the other terms can refine it. */
static struct error *apply_terms(const struct target *target, const struct terms *terms)
{
	const struct term *named = NULL;

	for (size_t i = 0; i < terms->count && !named; i++) {
		bool applied = false;

		if (!terms->items[i].value.text)
			TRY(apply_event_name(target, &terms->items[i].key, terms, &applied));
		if (applied)
			named = &terms->items[i];
	}
	for (size_t i = 0; i < terms->count; i++)
		if (&terms->items[i] != named && !has_no_encoding(&terms->items[i]))
			TRY(apply_term(target, &terms->items[i]));
	return NULL;
}

static bool is_called(const char *pmu, const char *name)
{
	const char *brief = text_starts_with(pmu, "uncore_") ? pmu + strlen("uncore_") : pmu;

	return *pmu &&
	       (!fnmatch(name, pmu, 0) || !fnmatch(name, brief, 0) ||
		is_in_family(pmu, name, strlen(name)) || is_in_family(brief, name, strlen(name)));
}

static bool names_an_encoding(const struct terms *terms)
{
	for (size_t i = 0; i < terms->count; i++)
		if (!has_no_encoding(&terms->items[i]))
			return true;
	return false;
}

struct error *resolve_terms(struct catalog *catalog, const struct parsed_event *event,
			    struct event_spec *spec)
{
	const char *name = event->name.text;
	size_t count;

	/* Where no PMU is called "cpu", that name stands for every core's. */
	FOR_EACH_CORE_TYPE(type, catalog) {
		if (!text_equal(name, "cpu") && !is_called(type->pmu.name, name))
			continue;
		struct target target = core_target(catalog, type, spec);

		TRY(apply_terms(&target, &event->terms));
	}
	if (!spec->encoding_count) {
		for (struct pmu *pmu = catalog_other_pmus(catalog, &count); count--; pmu++) {
			if (!is_called(pmu->name, name))
				continue;
			struct target target = other_target(catalog, pmu, spec);

			TRY(apply_terms(&target, &event->terms));
		}
	}
	if (spec->encoding_count && !names_an_encoding(&event->terms))
		return syntax_point(error_new("'%s' names a PMU but no event", event->typed),
				    &event->name, strlen(name) + 1);
	return NULL;
}

struct error *refuse_unknown_pmu(struct catalog *catalog, const struct word *name)
{
	AUTO_STRINGS char **pmus = pmus_list(catalog->root);
	struct nearest nearest = {.typed = name->text};
	struct error *err = error_new("this machine has no PMU called '%s'", name->text);

	nearest_offer(&nearest, "cpu");
	for (char **pmu = pmus; *pmu; pmu++)
		nearest_offer(&nearest, *pmu);
	error_remedy(err, "did you mean '%s'? 'cpudwell list pmu' shows their events",
		     nearest.best);
	return syntax_point(err, name, 0);
}
