/* The verdict's error rates, by simulation. */
#include <math.h>

#include "report/statistics.h"
#include "support/random.h"
#include "support/unit.h"

#define EXPERIMENTS 4000

static uint64_t seed = 1;

static double uniform(void)
{
	return ((double)random_below(&seed, 1 << 30) + 0.5) / (1 << 30);
}

static double normal_noise(void)
{
	return 1 + 0.1 * sqrt(-2 * log(uniform())) * cos(2 * M_PI * uniform());
}

/* As run times are: a floor, and a long tail above it. */
static double skewed_noise(void)
{
	return 0.9 - 0.1 * log(uniform());
}

/* Returns the share of experiments that claim a difference. */
static double claims(double (*noise)(void), int runs, double true_ratio)
{
	int claimed = 0, covered = 0;

	for (int experiment = 0; experiment < EXPERIMENTS; experiment++) {
		struct sample a = {0}, b = {0};

		for (int run = 0; run < runs; run++) {
			sample_add(&a, 1e9 * noise());
			sample_add(&b, 1e9 * noise() * true_ratio);
		}
		struct contrast contrast = contrast_of(&a, &b);

		claimed += contrast.verdict != VERDICT_NO_DIFFERENCE;
		covered += !(contrast.lowest > true_ratio || contrast.highest < true_ratio);
		if (!isnan(contrast.lowest))
			assert_int_equal(contrast.verdict == VERDICT_NO_DIFFERENCE,
					 contrast.lowest <= 1 && contrast.highest >= 1);
	}
	assert_true(covered > 0.93 * EXPERIMENTS);
	return (double)claimed / EXPERIMENTS;
}

static void equal_commands_differ_at_most_one_time_in_twenty(void **unused)
{
	(void)unused;
	for (int runs = 2; runs < 40; runs = runs * 3 / 2) {
		assert_true(claims(normal_noise, runs, 1) < 0.06);
		assert_true(claims(skewed_noise, runs, 1) < 0.06);
	}
	assert_true(claims(normal_noise, 30, 1) > 0.04);
}

static void a_real_difference_is_found(void **unused)
{
	(void)unused;
	assert_true(claims(normal_noise, 10, 1.25) > 0.98);
	assert_true(claims(skewed_noise, 10, 0.5) > 0.99);
}

static struct contrast of_constants(double first, double second)
{
	struct sample a = {0}, b = {0};

	for (int run = 0; run < 3; run++) {
		sample_add(&a, first);
		sample_add(&b, second);
	}
	return contrast_of(&a, &b);
}

static void constants_zeros_and_unknowns(void **unused)
{
	(void)unused;
	assert_int_equal(of_constants(7, 7).verdict, VERDICT_NO_DIFFERENCE);
	assert_true(of_constants(7, 7).lowest == 1 && of_constants(7, 14).highest == 2);
	assert_int_equal(of_constants(0, 0).verdict, VERDICT_NO_DIFFERENCE);
	assert_int_equal(of_constants(0, 5).verdict, VERDICT_HIGHER);
	assert_true(isnan(of_constants(0, 5).lowest));
	assert_int_equal(of_constants(5, 0).verdict, VERDICT_LOWER);
	assert_true(isnan(of_constants(5, NAN).lowest));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_commands_differ_at_most_one_time_in_twenty),
		cmocka_unit_test(a_real_difference_is_found),
		cmocka_unit_test(constants_zeros_and_unknowns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
