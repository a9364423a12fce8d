/* Histograms as records. */
#include <ctype.h>

#include "base/memory.h"
#include "base/units.h"
#include "report/sections.h"

double known_ns(const struct value *breakdown)
{
	double sum = 0;

	FOR_EACH_VALUE(entry, breakdown)
		sum += isdigit((unsigned char)entry->key[0]) ? (double)entry->integer : 0;
	return sum;
}

void add_valueless(struct value *breakdown, const struct histogram *time)
{
	value_add_duration(breakdown, "unknown", histogram_get(time, LEVEL_UNKNOWN));
	if (histogram_get(time, LEVEL_OFFLINE))
		value_add_duration(breakdown, "offline", histogram_get(time, LEVEL_OFFLINE));
	if (histogram_get(time, LEVEL_SUSPENDED))
		value_add_duration(breakdown, "suspended", histogram_get(time, LEVEL_SUSPENDED));
}

static void add_numbered(struct value *breakdown, const struct histogram *time, int first_level)
{
	for (int level = first_level; level < histogram_limit(time); level++)
		if (histogram_get(time, level))
			value_add_duration(breakdown, format_label("%d", level - first_level).text,
					   histogram_get(time, level));
	add_valueless(breakdown, time);
}

void add_levels(struct value *parent, const char *key, const struct histogram *time)
{
	add_numbered(value_add_record(parent, key), time, 0);
}

void add_idle_levels(struct value *parent, const char *key, const struct histogram *time)
{
	struct value *breakdown = value_add_record(parent, key);

	if (histogram_from(time, 0))
		value_add_duration(breakdown, "active", histogram_get(time, 0));
	add_numbered(breakdown, time, 1);
}

struct residency {
	uint32_t khz;
	uint64_t ns;
};

static int by_frequency(const void *a, const void *b)
{
	return COMPARE(((const struct residency *)a)->khz, ((const struct residency *)b)->khz);
}

struct value *add_frequency_levels(struct value *parent, const char *key,
				   const struct histogram *time, const struct summary *summary)
{
	struct value *breakdown = value_add_record(parent, key);
	AUTO_FREE struct residency *used = xcalloc((size_t)summary->frequency_limit, sizeof(*used));
	size_t count = 0;

	for (int level = 1; level < summary->frequency_limit; level++)
		if (histogram_get(time, level))
			used[count++] =
				(struct residency){summary->khz[level], histogram_get(time, level)};
	qsort(used, count, sizeof(*used), by_frequency);
	for (size_t i = 0; i < count; i++)
		value_add_duration(breakdown, format_label("%u", used[i].khz).text, used[i].ns);
	return breakdown;
}

void add_depth(struct value *parent, const struct histogram *time)
{
	static const int percents[] = {50, 90, 99};
	bool known = histogram_from(time, 0);

	add_levels(parent, "depth_ns", time);
	value_add_real(parent, "mean_depth", histogram_mean(time));
	value_known_if(value_add_integer(parent, "max_depth", histogram_percentile(time, 100)),
		       known);

	struct value *percentiles = value_add_record(parent, "depth_percentiles");

	for (size_t i = 0; i < ARRAY_SIZE(percents); i++)
		value_known_if(value_add_integer(percentiles, format_label("%d", percents[i]).text,
						 histogram_percentile(time, percents[i])),
			       known);
}

double mean_khz(const struct histogram *time, const struct summary *summary)
{
	double weighted = 0;

	for (int level = 1; level < summary->frequency_limit; level++)
		weighted += (double)summary->khz[level] * (double)histogram_get(time, level);
	return weighted / (double)histogram_from(time, 1);
}

struct cpu_summary sum_over(const struct summary *summary, const struct cpuset *cpus)
{
	struct cpu_summary sum = {0};

	FOR_EACH_CPU(cpu, cpus)
		if (cpuset_has(&summary->selected, cpu))
			cpu_summary_add(&sum, &summary->cpus[cpu]);
	return sum;
}
