/* Figures that do not come from hits: above all the kernel's own cumulative residency. */
#pragma once

#include "analysis/summary.h"

#define KERNEL_TICK_NS UINT64_C(10000000) /* the unit of time_in_state */

void totals_on_event(struct summary *summary, const struct event *event);

/* Where the kernel's totals are a measure's only source, turns unknown time into theirs. */
void totals_fill_unknown(struct summary *summary, const struct stream_info *info);

/* A CPU's share of its domain's totals, which the stream gives for the first CPU only. */
const struct histogram *domain_total(const struct summary *summary, const struct machine *machine,
				     int cpu, enum total_kind kind);
