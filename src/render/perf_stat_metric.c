#include "render/perf_stat_metric.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

/* Parsers pick metrics out by perf's words. The rest keep ours. */
static const struct {
	const char *ours, *perfs;
	int decimals;
} wordings[] = {
	{.ours = "cpus-utilized", .perfs = "CPUs utilized", .decimals = 3},
	{.ours = "cpus-clocked", .perfs = "CPUs utilized", .decimals = 3},
	{.ours = "ghz", .perfs = "GHz", .decimals = 3},
	{.ours = "system-ghz", .perfs = "GHz", .decimals = 3},
	{.ours = "ipc", .perfs = "insn per cycle", .decimals = 2},
	{.ours = "branch-miss-rate", .perfs = "of all branches", .decimals = 2},
	{.ours = "cache-miss-rate", .perfs = "of all cache refs", .decimals = 3},
};

static bool is_clock(const struct value *row)
{
	return value_is(row, "canonical", "task-clock") || value_is(row, "canonical", "cpu-clock");
}

static double clock_ns_beside(const struct value *part, const struct value *row)
{
	const char *cgroup = value_text(row, "cgroup");

	FOR_EACH_VALUE(other, value_get(part, "counters"))
		if (is_clock(other) && (!cgroup || value_is(other, "cgroup", cgroup)))
			return value_number(other, "value");
	return NAN;
}

static struct perf_metric from_formula(const struct value *metric)
{
	struct perf_metric result = {
		.value = value_number(metric, "value"),
		.decimals = 2,
		.unit = value_text(metric, "unit"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(wordings); i++) {
		if (!value_is(metric, "name", wordings[i].ours))
			continue;
		result.unit = wordings[i].perfs;
		result.decimals = wordings[i].decimals;
	}
	return result;
}

static struct perf_metric rate_of(double per_second)
{
	static const char *const units[] = {"/sec", "K/sec", "M/sec", "G/sec"};
	size_t unit = 0;

	for (; per_second > 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		per_second /= 1000;
	return (struct perf_metric){per_second, 3, units[unit]};
}

struct perf_metric perf_metric_of(const struct value *part, const struct value *row, size_t index)
{
	double per_second = value_number(row, "value") * NS_PER_S / clock_ns_beside(part, row);

	FOR_EACH_VALUE(metric, value_get(part, "metrics"))
		if (value_number(metric, "counter") == (double)index && value_get(metric, "value"))
			return from_formula(metric);
	return isfinite(per_second) ? rate_of(per_second) : (struct perf_metric){0};
}
