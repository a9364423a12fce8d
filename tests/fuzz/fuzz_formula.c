/* Formulas arrive in recordings. Any text gives a finite number or NAN. */
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"
#include "model/formula.h"

static double lookup(void *context, const char *name)
{
	static const double values[] = {0, 1, 1e308, NAN, INFINITY, -3};

	(void)context;
	return values[strlen(name) % ARRAY_SIZE(values)];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	double value = formula_evaluate(text, lookup, NULL);

	if (isinf(value) || (!isnan(value) && !formula_is_valid(text)))
		abort();
	return 0;
}
