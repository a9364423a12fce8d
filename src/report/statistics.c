#include "report/statistics.h"

#include <math.h>

void sample_add(struct sample *sample, double value)
{
	double before = value - sample->mean;

	sample->mean += before / (double)++sample->count;
	sample->squares += before * (value - sample->mean);
	if (sample->count == 1 || value < sample->lowest || isnan(value))
		sample->lowest = value;
	if (sample->count == 1 || value > sample->highest || isnan(value))
		sample->highest = value;
}

double sample_deviation(const struct sample *sample)
{
	return sample->count > 1 ? sqrt(sample->squares / (double)(sample->count - 1)) : NAN;
}

/* Student's t at 97.5%: tabulated where the Cornish-Fisher series is poor. */
static double critical_t(double freedom)
{
	static const double few[] = {12.706, 12.706, 4.303, 3.182, 2.776};
	const double z = 1.959964;

	if (freedom < 5)
		return few[(int)freedom];
	return z +
	       (2.37227 + (2.82250 + (2.55585 + 1.58953 / freedom) / freedom) / freedom) / freedom;
}

static double variance_of_mean(const struct sample *sample)
{
	return pow(sample_deviation(sample), 2) / (double)sample->count;
}

struct contrast contrast_of(const struct sample *baseline, const struct sample *other)
{
	double a = baseline->mean, b = other->mean;
	double va = variance_of_mean(baseline), vb = variance_of_mean(other);
	double freedom = pow(va + vb, 2) / (va * va / (double)(baseline->count - 1) +
					    vb * vb / (double)(other->count - 1));
	double t2 = pow(critical_t(isnan(freedom) ? 1 : freedom), 2);
	double divisor = a * a - t2 * va;
	double reach = sqrt(t2 * (b * b * va + vb * divisor));
	struct contrast contrast = {.ratio = b / a, .lowest = NAN, .highest = NAN};

	if (divisor > 0) {
		contrast.lowest = fmax((a * b - reach) / divisor, 0);
		contrast.highest = (a * b + reach) / divisor;
	}
	if (isnan(reach))
		contrast.lowest = NAN;
	if (pow(b - a, 2) > t2 * (va + vb))
		contrast.verdict = b > a ? VERDICT_HIGHER : VERDICT_LOWER;
	return contrast;
}
