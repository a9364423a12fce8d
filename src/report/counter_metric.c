#include "report/counter_metric.h"

#include <math.h>

#include "base/text.h"
#include "model/formula.h"

struct inputs {
	const struct counter_layout *layout;
	const struct counter_table *table;
	size_t beside, part;
	uint64_t elapsed_ns;
};

static bool same_text(const char *a, const char *b)
{
	return text_equal(a ?: "", b ?: "");
}

const char *counter_cgroup(const struct counter_layout *layout, size_t counter)
{
	for (size_t i = 0; layout->scope == COUNTS_CGROUPS && i < layout->slot_count; i++)
		if (layout->slots[i].counter == counter && layout->slots[i].target != NO_INDEX)
			return layout->targets[layout->slots[i].target];
	return NULL;
}

bool metric_is_beside(const struct metric *metric, const struct counter *counter)
{
	return !counter->hidden && counter->canonical &&
	       same_text(metric->beside, counter->canonical);
}

/* A clock runs in both modes, whatever its modifiers say. */
static const char *narrowing_of(const struct counter *counter)
{
	return same_text(counter->unit, "ns") ? NULL : counter->modifiers;
}

static bool is_comparable(const struct inputs *inputs, size_t index)
{
	const struct counter_layout *layout = inputs->layout;
	const struct tally *tally = counter_table_at(inputs->table, index, inputs->part);
	const struct tally *beside = counter_table_at(inputs->table, inputs->beside, inputs->part);

	return same_text(narrowing_of(&layout->counters[index]),
			 narrowing_of(&layout->counters[inputs->beside])) &&
	       tally->cluster_mask == beside->cluster_mask &&
	       same_text(counter_cgroup(layout, index), counter_cgroup(layout, inputs->beside));
}

/* An event may be counted twice, in two groups. The nearest is the one in the same group. */
static double look_up(void *context, const char *name)
{
	const struct inputs *inputs = context;
	size_t nearest = SIZE_MAX;
	double value = NAN;

	if (text_equal(name, FORMULA_ELAPSED))
		return (double)inputs->elapsed_ns;
	for (size_t i = 0; i < inputs->layout->counter_count; i++) {
		const struct counter *counter = &inputs->layout->counters[i];
		size_t distance = i > inputs->beside ? i - inputs->beside : inputs->beside - i;

		if (distance >= nearest || !same_text(counter->canonical, name) ||
		    !is_comparable(inputs, i))
			continue;
		nearest = distance;
		value = tally_value(counter_table_at(inputs->table, i, inputs->part)) *
			counter->scale;
	}
	return value;
}

double metric_value(const struct metric *metric, const struct counter_layout *layout,
		    const struct counter_table *table, size_t beside, size_t part,
		    uint64_t elapsed_ns)
{
	struct inputs inputs = {layout, table, beside, part, elapsed_ns};

	return formula_evaluate(metric->formula, look_up, &inputs);
}
