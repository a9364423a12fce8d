#include <errno.h>
#include <fnmatch.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli.h"
#include "commands.h"
#include "host/topology.h"
#include "list_entries.h"
#include "output.h"
#include "render/text_catalog.h"

#define LONGEST_PATTERN 1024

enum {
	OPTION_NAMES = 0x100,
	OPTION_ALL,
	OPTION_KIND
};

struct options {
	struct output output;
	unsigned int kinds;
	char **patterns;
	size_t pattern_count;
	bool names, all, details;
};

/* One walk through the catalog. */
struct search {
	const struct options *options;
	struct lister *lister;
	const char *exact; /* if set, the only name that matches */
	size_t matches;
};

static unsigned int kinds_called(const char *word)
{
	static const struct {
		const char *word;
		unsigned int kinds;
	} others[] = {
		{"hw", KIND_BIT(KIND_HARDWARE)},
		{"sw", KIND_BIT(KIND_SOFTWARE)},
		{"hwcache", KIND_BIT(KIND_CACHE)},
		{"pfm", KIND_BIT(KIND_LIBPFM4)},
		{"generic",
		 KIND_BIT(KIND_HARDWARE) | KIND_BIT(KIND_CACHE) | KIND_BIT(KIND_SOFTWARE)},
	};

	for (unsigned int kind = 0; kind < KIND_COUNT; kind++) {
		AUTO_FREE char *plural = xasprintf("%ss", entry_kind_name(kind));

		if (!strcasecmp(word, entry_kind_name(kind)) || !strcasecmp(word, plural))
			return KIND_BIT(kind);
	}
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!strcasecmp(word, others[i].word))
			return others[i].kinds;
	return 0;
}

static unsigned int parse_kinds(char *list)
{
	const char *names[KIND_COUNT + 1] = {0};
	unsigned int kinds = 0;

	for (unsigned int kind = 0; kind < KIND_COUNT; kind++)
		names[kind] = entry_kind_name(kind);
	for (char *word; (word = strsep(&list, ","));)
		kinds |= kinds_called(word) ?: KIND_BIT(cli_choice("--kind", word, names));
	return kinds;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->output;
		return 0;
	case ARGP_KEY_ARG:
		if (strlen(arg) > LONGEST_PATTERN)
			cli_refuse(error_new("a pattern is longer than %d bytes", LONGEST_PATTERN));
		/* "cache" is also in many names that are not of that kind. */
		if (kinds_called(arg) && strcasecmp(arg, "cache") != 0)
			options->kinds |= kinds_called(arg);
		else
			*ARRAY_PUSH(options->patterns, options->pattern_count) = arg;
		return 0;
	case OPTION_KIND:
		options->kinds |= parse_kinds(arg);
		return 0;
	case OPTION_NAMES:
		options->names = true;
		return 0;
	case OPTION_ALL:
		options->all = true;
		return 0;
	case 'v':
		options->details = true;
		return 0;
	case ARGP_KEY_END:
		if (options->names && (options->details || options->output.format != FORMAT_TEXT))
			cli_refuse(error_new(
				"--names prints plain names, without details or a format"));
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp list_argp = {
	.options =
		(const struct argp_option[]){
			{.name = "kind",
			 .key = OPTION_KIND,
			 .arg = "KINDS",
			 .doc = "Only these: hardware, cache, software, pmu, libpfm4, tracepoint, "
				"preset, metric"},
			{.name = "details",
			 .key = 'v',
			 .doc = "Show encodings, unit masks and formulas"},
			{.name = "all", .key = OPTION_ALL, .doc = "Add other processors' events"},
			{.name = "names",
			 .key = OPTION_NAMES,
			 .doc = "Print only the usable names, one a line"},
			{0},
		},
	.parser = parse_option,
	.args_doc = "[KIND...] [PATTERN...]",
	.doc = "List the events that this machine can count, and those that it only knows."
	       "\vA pattern is a glob on the name, or a word in the name or the description.\n\n"
	       "Examples:\n"
	       "  cpudwell list branch\n"
	       "  cpudwell list 'sched:*'\n"
	       "  cpudwell list pmu --format json\n"
	       "  cpudwell list --details cycles",
	.children = (const struct argp_child[]){{.argp = &output_argp}, {0}},
};

static bool matches_pattern(const struct catalog_entry *entry, const char *pattern)
{
	const char *other = entry->other_name ?: "";

	if (strpbrk(pattern, "*?["))
		return !fnmatch(pattern, entry->name, FNM_CASEFOLD) ||
		       (*other && !fnmatch(pattern, other, FNM_CASEFOLD));
	return strcasestr(entry->name, pattern) || strcasestr(other, pattern) ||
	       strcasestr(entry->description ?: "", pattern) ||
	       kinds_called(pattern) & KIND_BIT(entry->kind);
}

static bool is_named(const struct catalog_entry *entry, const char *name)
{
	return !strcasecmp(entry->name, name) || !strcasecmp(entry->other_name ?: "", name);
}

static void visit(void *context, const struct catalog_entry *entry)
{
	struct search *search = context;
	const struct options *options = search->options;
	bool wanted = !options->pattern_count || (search->exact && is_named(entry, search->exact));

	for (size_t i = 0; i < options->pattern_count && !wanted && !search->exact; i++)
		wanted = matches_pattern(entry, options->patterns[i]);
	if (wanted) {
		lister_add(search->lister, entry);
		search->matches++;
	}
}

/* Returns the error from tracefs, and sets `unmatched` if the patterns found nothing. */
static struct error *gather(const struct options *options, struct lister *lister,
			    struct error **unmatched)
{
	unsigned int kinds = options->kinds ?: options->names ? ALL_EVENT_KINDS : ALL_KINDS;
	struct search search = {.options = options, .lister = lister};
	char *only = options->pattern_count == 1 ? options->patterns[0] : NULL;
	struct error *err = NULL;

	/* The details of a name are that event's, not those of all that mention it. */
	if (options->details && only) {
		search.exact = only;
		err = catalog_each(lister->catalog, kinds, options->all, visit, &search);
		search.exact = NULL;
	}
	if (!search.matches)
		err = error_first(
			err, catalog_each(lister->catalog, kinds, options->all, visit, &search));
	if (!search.matches && only && !options->kinds)
		*unmatched = lister_add_typed(lister, only);
	else if (!search.matches && options->pattern_count)
		*unmatched = error_new("nothing matches '%s'", options->patterns[0]);
	if (*unmatched && (*unmatched)->errnum && (*unmatched)->errnum != EINVAL)
		error_free(TAKE(*unmatched)); /* a note says why tracepoints are missing */
	return err;
}

static void print_names(FILE *file, const struct value *entries)
{
	FOR_EACH_VALUE(entry, entries) {
		AUTO_FREE char *name = text_printable(value_text(entry, "name"));

		if (value_or_zero(entry, "usable") != 0)
			fprintf(file, "%s\n", name);
	}
}

static void print(struct options *options, const struct lister *lister)
{
	if (output_write_data(&options->output, lister->tree))
		return;
	struct page page = page_on(output_file(&options->output));

	if (options->names) {
		print_names(page.file, lister->events);
		print_names(page.file, lister->presets);
	} else if (options->details) {
		text_list(&page, lister->tree, LISTING_DETAILS);
	} else if (options->pattern_count || options->kinds) {
		text_list(&page, lister->tree, LISTING_MATCHES);
	} else {
		text_list(&page, lister->tree,
			  isatty(fileno(page.file)) ? LISTING_OVERVIEW : LISTING_WHOLE);
	}
}

static struct error *list_machine(struct options *options, const struct sysroot *root)
{
	struct machine machine;
	struct error *unmatched = NULL;

	TRY(topology_load(root, &machine));
	catalog_name_cores(&machine);
	struct lister lister = {.catalog = catalog_new(root, &machine),
				.prober = {.root = root, .machine = &machine},
				.details = options->details};

	lister_begin(&lister);
	lister_end(&lister, gather(options, &lister, &unmatched));
	/* For a program, an empty list is an answer. */
	if (options->names || options->output.format != FORMAT_TEXT)
		error_free(TAKE(unmatched));
	if (!unmatched)
		print(options, &lister);
	value_free(lister.tree);
	catalog_free(lister.catalog);
	machine_deinit(&machine);
	return unmatched;
}

int list_main(int argc, char **argv)
{
	struct options options = {.output.fallback = stdout};
	struct sysroot root = {.fd = -1};

	cli_parse(&list_argp, argc, argv, &options);
	/* With debugfs mounted, that table of libpfm4's would open every tracepoint's files. */
	setenv("LIBPFM_DISABLED_PMUS", "perf", 0);
	struct error *err = output_open(&options.output) ?: sysroot_open("/", &root);

	err = err ?: list_machine(&options, &root);
	err = error_first(err, output_close(&options.output));
	sysroot_close(&root);
	free(options.patterns);
	return cli_fail(err, EXIT_FAILURE);
}
