#include "model/formula.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

struct reader {
	const char *at;
	formula_lookup *lookup;
	void *context;
	int depth;
	bool malformed;
};

static double read_sum(struct reader *reader);

static bool accept(struct reader *reader, char symbol)
{
	reader->at += strspn(reader->at, " ");
	if (reader->malformed || *reader->at != symbol)
		return false;
	reader->at++;
	return true;
}

static double refuse(struct reader *reader)
{
	reader->malformed = true;
	return NAN;
}

/* Not strtod, which follows the locale's decimal comma. */
static double read_number(struct reader *reader)
{
	double digits = 0, divisor = 1;

	for (; isdigit((unsigned char)*reader->at); reader->at++)
		digits = digits * 10 + (*reader->at - '0');
	if (*reader->at != '.')
		return digits;
	for (reader->at++; isdigit((unsigned char)*reader->at); reader->at++) {
		digits = digits * 10 + (*reader->at - '0');
		divisor *= 10;
	}
	return digits / divisor;
}

static double read_name(struct reader *reader)
{
	char name[128];
	size_t length = 0;

	while (isalnum((unsigned char)*reader->at) || (*reader->at && strchr("_-.", *reader->at))) {
		if (length + 1 == sizeof(name))
			return refuse(reader);
		name[length++] = *reader->at++;
	}
	name[length] = '\0';
	return reader->lookup(reader->context, name);
}

static double read_operand(struct reader *reader)
{
	if (accept(reader, '(')) {
		if (++reader->depth > FORMULA_MAX_DEPTH)
			return refuse(reader);
		double value = read_sum(reader);

		reader->depth--;
		return accept(reader, ')') ? value : refuse(reader);
	}
	if (isdigit((unsigned char)*reader->at))
		return read_number(reader);
	if (isalpha((unsigned char)*reader->at))
		return read_name(reader);
	return refuse(reader);
}

static double read_product(struct reader *reader)
{
	double value = read_operand(reader);

	for (;;) {
		if (accept(reader, '*')) {
			value *= read_operand(reader);
		} else if (accept(reader, '/')) {
			double divisor = read_operand(reader);

			value = divisor != 0 && isfinite(divisor) ? value / divisor : NAN;
		} else {
			return value;
		}
	}
}

static double read_sum(struct reader *reader)
{
	double value = read_product(reader);

	for (;;) {
		if (accept(reader, '+'))
			value += read_product(reader);
		else if (accept(reader, '-'))
			value -= read_product(reader);
		else
			return value;
	}
}

static bool read_formula(const char *formula, formula_lookup *lookup, void *context, double *value)
{
	struct reader reader = {.at = formula, .lookup = lookup, .context = context};

	if (!formula || strnlen(formula, FORMULA_MAX_LENGTH + 1) > FORMULA_MAX_LENGTH)
		return false;
	*value = read_sum(&reader);
	return !reader.malformed && !*reader.at;
}

double formula_evaluate(const char *formula, formula_lookup *lookup, void *context)
{
	double value;

	return read_formula(formula, lookup, context, &value) && isfinite(value) ? value : NAN;
}

static double always_one(void *context, const char *name)
{
	(void)context;
	(void)name;
	return 1;
}

bool formula_is_valid(const char *formula)
{
	double value;

	return read_formula(formula, always_one, NULL, &value);
}
