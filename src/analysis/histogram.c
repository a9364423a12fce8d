#include "analysis/histogram.h"

#include <string.h>

#include "base/memory.h"

uint64_t *histogram_bin(struct histogram *histogram, int level)
{
	if (level >= histogram_limit(histogram)) {
		int size = MAX(level - LEVEL_UNKNOWN + 1, histogram->size * 3 / 2);

		histogram->bins = xreallocarray(histogram->bins, (size_t)size, sizeof(uint64_t));
		memset(histogram->bins + histogram->size, 0,
		       (size_t)(size - histogram->size) * sizeof(uint64_t));
		histogram->size = size;
	}
	return &histogram->bins[level - LEVEL_UNKNOWN];
}

void histogram_add(struct histogram *sum, const struct histogram *more)
{
	for (int level = histogram_limit(more) - 1; level >= LEVEL_UNKNOWN; level--)
		if (histogram_get(more, level))
			*histogram_bin(sum, level) += histogram_get(more, level);
}

void histogram_clear(struct histogram *histogram)
{
	for (int i = 0; i < histogram->size; i++)
		histogram->bins[i] = 0;
}

void histogram_deinit(struct histogram *histogram)
{
	free(histogram->bins);
	*histogram = (struct histogram){0};
}

uint64_t histogram_from(const struct histogram *histogram, int level)
{
	uint64_t sum = 0;

	for (; level < histogram_limit(histogram); level++)
		sum += histogram_get(histogram, level);
	return sum;
}

double histogram_mean(const struct histogram *histogram)
{
	double weighted = 0;

	for (int level = 1; level < histogram_limit(histogram); level++)
		weighted += (double)level * (double)histogram_get(histogram, level);
	return weighted / (double)histogram_from(histogram, 0);
}

int histogram_percentile(const struct histogram *histogram, int percent)
{
	uint64_t above = histogram_from(histogram, 0);
	uint64_t allowed = above / 100 * (uint64_t)(100 - percent);
	int level = -1;

	while (above > allowed)
		above -= histogram_get(histogram, ++level);
	return level;
}
