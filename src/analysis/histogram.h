/* Amounts by level: usually the nanoseconds that something spent at each. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Levels from 0 up are values. These three hold the time that has none. */
enum {
	LEVEL_UNKNOWN = -3,
	LEVEL_OFFLINE = -2,
	LEVEL_SUSPENDED = -1,
};

/* A zeroed histogram is empty. */
struct histogram {
	uint64_t *bins; /* indexed by level - LEVEL_UNKNOWN */
	int size;
};

/* One more than the highest level that may have an amount. */
static inline int histogram_limit(const struct histogram *histogram)
{
	return histogram->size + LEVEL_UNKNOWN;
}

static inline uint64_t histogram_get(const struct histogram *histogram, int level)
{
	return level < histogram_limit(histogram) ? histogram->bins[level - LEVEL_UNKNOWN] : 0;
}

/* Makes room for a level, and returns its amount's address. */
uint64_t *histogram_bin(struct histogram *histogram, int level);

void histogram_add(struct histogram *sum, const struct histogram *more);
void histogram_clear(struct histogram *histogram);
void histogram_deinit(struct histogram *histogram);

/* The sum of the amounts from a level up. From 0, that is all that is known. */
uint64_t histogram_from(const struct histogram *histogram, int level);

/* These cover levels from 0 up. If there are none: NAN, and -1. */
double histogram_mean(const struct histogram *histogram);
int histogram_percentile(const struct histogram *histogram, int percent);
