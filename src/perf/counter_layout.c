#include "perf/counter_layout.h"

#include "base/memory.h"

size_t counter_plan_cgroup(const struct counter_plan *plan, uint32_t counter)
{
	return plan->options->cgroups[1] ? counter : 0;
}

static void add_slots(const struct counter_plan *plan, int thread, struct counter_layout *layout)
{
	for (size_t i = 0; i < plan->slot_count; i++) {
		struct counter_slot *slot = ARRAY_PUSH(layout->slots, layout->slot_count);

		*slot = plan->slots[i];
		if (slot->unsupported)
			slot->unsupported = xstrdup(slot->unsupported);
		if (slot->cluster != NO_INDEX)
			slot->target = plan->scope == COUNTS_CGROUPS
					       ? (int)counter_plan_cgroup(plan, slot->counter)
					       : thread;
	}
}

void counter_plan_describe(const struct counter_plan *plan, const struct event_list *events,
			   const struct thread_list *threads, struct counter_layout *layout)
{
	*layout = (struct counter_layout){.scope = plan->scope};
	for (size_t i = 0; i < plan->spec_count; i++)
		*ARRAY_PUSH(layout->counters, layout->counter_count) =
			counter_copy(&plan->specs[i].counter);
	for (size_t i = 0; i < events->metric_count; i++)
		*ARRAY_PUSH(layout->metrics, layout->metric_count) =
			metric_copy(&events->metrics[i]);
	for (size_t i = 0; plan->scope == COUNTS_CGROUPS && plan->options->cgroups[i]; i++)
		*ARRAY_PUSH(layout->targets, layout->target_count) =
			xstrdup(plan->options->cgroups[i]);
	if (!threads)
		add_slots(plan, NO_INDEX, layout);
	for (size_t i = 0; threads && i < threads->count; i++) {
		*ARRAY_PUSH(layout->targets, layout->target_count) =
			thread_label(plan->root, threads->tids[i]);
		add_slots(plan, (int)i, layout);
	}
}
