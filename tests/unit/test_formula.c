#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "model/formula.h"
#include "support/unit.h"

static double lookup(void *context, const char *name)
{
	(void)context;
	if (text_equal(name, "branch-misses"))
		return 5;
	if (text_equal(name, "branches.2"))
		return 200;
	return text_equal(name, "zero") ? 0 : NAN;
}

static double evaluate(const char *formula)
{
	return formula_evaluate(formula, lookup, NULL);
}

static void arithmetic_has_the_usual_precedence(void **state)
{
	(void)state;
	assert_true(evaluate("100 * branch-misses / branches.2") == 2.5);
	assert_true(evaluate("10 - 2 - 3 + 0.25") == 5.25);
	assert_true(evaluate(" 2*(branch-misses - 1)+8/2/2 ") == 10);
}

static void what_is_not_known_is_not_a_number(void **state)
{
	(void)state;
	assert_true(isnan(evaluate("0 * absent")));
	assert_true(isnan(evaluate("1 / zero")));
	assert_true(isnan(evaluate("1 / (1 / zero)")));
	assert_true(formula_is_valid("1 / zero"));
}

static void malformed_text_is_refused(void **state)
{
	static const char *const texts[] = {"",	  "1 +",   "(1", "1)", "1 2",
					    "-1", "a $ b", "()", NULL};
	char nested[2 * FORMULA_MAX_DEPTH + 4] = "";
	AUTO_FREE char *number = xasprintf("%0*d", FORMULA_MAX_LENGTH + 1, 1);

	(void)state;
	memset(nested, ')', sizeof(nested) - 1);
	memset(nested, '(', FORMULA_MAX_DEPTH + 1);
	nested[FORMULA_MAX_DEPTH + 1] = '1';
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_true(!formula_is_valid(texts[i]) && isnan(evaluate(texts[i])));
	assert_false(formula_is_valid(number));
	assert_false(formula_is_valid(nested));
	nested[sizeof(nested) - 2] = '\0';
	assert_true(evaluate(nested + 1) == 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arithmetic_has_the_usual_precedence),
		cmocka_unit_test(what_is_not_known_is_not_a_number),
		cmocka_unit_test(malformed_text_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
