#include "cli.h"

#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

const char *argp_program_version = "cpudwell " CPUDWELL_VERSION;

int cli_fail(struct error *err, int status)
{
	if (!err)
		return 0;
	AUTO_FREE char *message = text_printable(err->message);

	fprintf(stderr, "cpudwell: %s\n", message);
	for (char *rest = err->remedy, *line; (line = strsep(&rest, "\n"));) {
		AUTO_FREE char *printable = text_printable(line);

		fprintf(stderr, "  %s\n", printable);
	}
	error_free(err);
	return status;
}

void cli_refuse(struct error *err)
{
	if (err)
		exit(cli_fail(err, EXIT_USAGE));
}

/* The option that getopt would take the word for, if any; all names are offered on the way. */
static const struct argp_option *find_long(const struct argp *argp, struct nearest *nearest)
{
	const struct argp_option *found = NULL;

	for (const struct argp_option *option = argp->options;
	     option && (option->name || option->key || option->doc); option++) {
		if (!option->name || (option->flags & OPTION_DOC))
			continue;
		if (text_starts_with(option->name, nearest->typed))
			found = option;
		if (!(option->flags & OPTION_HIDDEN))
			nearest_offer(nearest, option->name);
	}
	for (const struct argp_child *child = argp->children; child && child->argp; child++)
		found = find_long(child->argp, nearest) ?: found;
	return found;
}

/* getopt has already named the fault. This adds the remedy. */
static void suggest(const struct argp *argp, const char *word)
{
	if (!text_starts_with(word, "--"))
		return;
	AUTO_FREE char *name = xstrndup(word + 2, strcspn(word + 2, "="));
	struct nearest nearest = {.typed = name};

	if (!find_long(argp, &nearest) && nearest.best[0])
		fprintf(stderr, "  did you mean '--%s'?\n", nearest.best);
}

static error_t parse_outer(int key, char *arg, struct argp_state *state)
{
	(void)arg;
	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = state->input;
		state->err_stream =
			NULL; /* so that argp comes back with the error, and does not exit */
		return 0;

	case ARGP_KEY_ERROR:
		suggest(state->root_argp, state->argv[MAX(state->next - 1, 0)]);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/* Gets the arguments that the subcommand did not want. */
static error_t parse_leftover(int key, char *arg, struct argp_state *state)
{
	if (key == ARGP_KEY_ARG)
		cli_refuse(error_remedy(error_new("unexpected argument '%s'", arg),
					"see '%s --help'", state->name));
	return ARGP_ERR_UNKNOWN;
}

void cli_parse(const struct argp *argp, int argc, char **argv, void *input)
{
	static struct label name;
	const struct argp leftover = {.parser = parse_leftover};
	const struct argp_child children[] = {{.argp = argp}, {.argp = &leftover}, {0}};
	const struct argp outer = {.parser = parse_outer, .children = children};

	name = format_label("cpudwell %s", argv[0]);
	argv[0] = name.text;
	if (argp_parse(&outer, argc, argv, ARGP_IN_ORDER, NULL, input) == 0)
		return;
	fprintf(stderr, "  see '%s --help'\n", name.text);
	exit(EXIT_USAGE);
}

char **cli_take_rest(struct argp_state *state)
{
	char **rest = &state->argv[state->next - 1];

	state->next = state->argc;
	return rest;
}

uint64_t cli_duration(const char *option, const char *text)
{
	uint64_t ns = 0;

	cli_refuse(error_wrap(parse_duration(text, &ns), "%s", option));
	if (!ns)
		cli_refuse(error_new("%s must be longer than zero", option));
	return ns;
}

int64_t cli_integer(const char *option, const char *text, int64_t lowest, int64_t highest)
{
	int64_t number = 0;

	cli_refuse(error_wrap(parse_integer(text, lowest, highest, &number), "%s", option));
	return number;
}

struct cpuset cli_cpus(const char *option, const char *text)
{
	struct cpuset cpus = {0};

	cli_refuse(error_wrap(cpuset_parse(text, &cpus), "%s", option));
	if (!cpuset_count(&cpus))
		cli_refuse(error_new("%s needs at least one CPU", option));
	return cpus;
}

size_t cli_choice(const char *option, const char *text, const char *const *names)
{
	AUTO_FREE char *all = NULL;

	for (size_t i = 0; names[i]; i++) {
		if (strcasecmp(text, names[i]) == 0)
			return i;
		text_append(&all, "%s%s", !i ? "" : names[i + 1] ? ", " : " or ", names[i]);
	}
	exit(cli_fail(error_remedy(error_new("%s cannot be '%s'", option, text), "choose %s", all),
		      EXIT_USAGE));
}
