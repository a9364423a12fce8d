#include "model/counter.h"

#include <stdlib.h>

void counter_layout_deinit(struct counter_layout *layout)
{
	for (size_t i = 0; i < layout->counter_count; i++) {
		free(layout->counters[i].name);
		free(layout->counters[i].unit);
		free(layout->counters[i].unsupported);
		free(layout->counters[i].canonical);
		free(layout->counters[i].modifiers);
	}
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
