/*
 * A metric's formula: numbers, names, + - * / and brackets, as in "100 * branch-misses / branches".
 * A name may hold '-', so a minus sign has a space before it.
 */
#pragma once

#include <stdbool.h>

/* The one name that is no counter's: the length of the window, in nanoseconds. */
#define FORMULA_ELAPSED "elapsed"

#define FORMULA_MAX_LENGTH 1024
#define FORMULA_MAX_DEPTH 32

/* A counter's value in its own unit, by canonical name; NAN if it is not known. */
typedef double formula_lookup(void *context, const char *name);

/*
 * Asks for every name, in order, so it also serves to list them. Returns NAN if an input is
 * unknown, a divisor is zero, or the text is malformed or past the limits; never an infinity.
 */
double formula_evaluate(const char *formula, formula_lookup *lookup, void *context);

bool formula_is_valid(const char *formula);
