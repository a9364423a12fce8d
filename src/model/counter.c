#include "model/counter.h"

#include "base/memory.h"

static char *copy_of(const char *text)
{
	return text ? xstrdup(text) : NULL;
}

struct counter counter_copy(const struct counter *counter)
{
	struct counter copy = *counter;

	copy.name = copy_of(counter->name);
	copy.unit = copy_of(counter->unit);
	copy.unsupported = copy_of(counter->unsupported);
	copy.canonical = copy_of(counter->canonical);
	copy.modifiers = copy_of(counter->modifiers);
	return copy;
}

struct metric metric_copy(const struct metric *metric)
{
	return (struct metric){.name = copy_of(metric->name),
			       .unit = copy_of(metric->unit),
			       .formula = copy_of(metric->formula),
			       .beside = copy_of(metric->beside)};
}

void counter_deinit(struct counter *counter)
{
	free(counter->name);
	free(counter->unit);
	free(counter->unsupported);
	free(counter->canonical);
	free(counter->modifiers);
}

void counter_layout_deinit(struct counter_layout *layout)
{
	for (size_t i = 0; i < layout->counter_count; i++)
		counter_deinit(&layout->counters[i]);
	for (size_t i = 0; i < layout->slot_count; i++)
		free(layout->slots[i].unsupported);
	for (size_t i = 0; i < layout->target_count; i++)
		free(layout->targets[i]);
	for (size_t i = 0; i < layout->metric_count; i++) {
		free(layout->metrics[i].name);
		free(layout->metrics[i].unit);
		free(layout->metrics[i].formula);
		free(layout->metrics[i].beside);
	}
	free(layout->counters);
	free(layout->slots);
	free(layout->targets);
	free(layout->metrics);
	*layout = (struct counter_layout){0};
}
