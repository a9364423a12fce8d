/* Whether two sets of runs differ, and by how much. */
#pragma once

#include <stddef.h>

/* A zeroed sample is empty. One NAN makes all that is derived from it NAN. */
struct sample {
	size_t count;
	double mean, lowest, highest;
	double squares; /* of the differences from the mean */
};

void sample_add(struct sample *sample, double value);
double sample_deviation(const struct sample *sample);

enum verdict {
	VERDICT_NO_DIFFERENCE,
	VERDICT_HIGHER,
	VERDICT_LOWER
};

/*
 * The ratio of the means with Fieller's 95% interval, which holds 1 exactly when Welch's test finds
 * no difference. The interval is NAN if the baseline cannot be told from zero.
 */
struct contrast {
	double ratio, lowest, highest;
	enum verdict verdict;
};

struct contrast contrast_of(const struct sample *baseline, const struct sample *other);
