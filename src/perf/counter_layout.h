/* Describes a plan's slots to the stream. */
#pragma once

#include "perf/counter_plan.h"
#include "perf/counter_targets.h"

/* If there are `threads`, each gets its own copy of the plan's slots, one after another. */
void counter_plan_describe(const struct counter_plan *plan, const struct event_list *events,
			   const struct thread_list *threads, struct counter_layout *layout);

/* The index into the options' cgroups of the one that a counter counts. */
size_t counter_plan_cgroup(const struct counter_plan *plan, uint32_t counter);
