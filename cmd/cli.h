/* What every subcommand does alike: reading options and reporting errors. */
#pragma once

#include <argp.h>
#include <stdint.h>

#include "base/cpuset.h"
#include "base/error.h"

#define EXIT_USAGE 64
#define EXIT_WRAPPER 125 /* cpudwell itself failed while wrapping a command */

/*
 * Parses a subcommand's arguments in order, or exits. An unknown option is refused with the
 * nearest valid one. An option's parser may keep pointers into argv.
 */
void cli_parse(const struct argp *argp, int argc, char **argv, void *input);

/* On ARGP_KEY_ARG: this word and all after it, ending in NULL. Parsing stops there. */
char **cli_take_rest(struct argp_state *state);

/* If there is an error: prints it as bad usage, and exits. */
void cli_refuse(struct error *err);

/* An option's argument. These exit on bad usage, naming `option`. */
uint64_t cli_duration(const char *option, const char *text); /* more than zero */
int64_t cli_integer(const char *option, const char *text, int64_t lowest, int64_t highest);
struct cpuset cli_cpus(const char *option, const char *text);
/* The index of `text` among names that end in NULL. Letter case does not matter. */
size_t cli_choice(const char *option, const char *text, const char *const *names);

/* Prints the error and its remedy, frees it and returns `status`. With no error, returns 0. */
int cli_fail(struct error *err, int status);
