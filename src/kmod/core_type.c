// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/errno.h>
#include <linux/irqflags.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "core_type.h"

#define SOFTWARE_INCREMENT 0x00

/*
 * The events that exercise() cannot avoid: first-level data accesses and refills, loads, stores,
 * instructions, branches and mispredictions, cycles, instruction fetches, second-level accesses.
 */
#define EXERCISED_EVENTS                                                                           \
	(BIT(0x00) | BIT(0x03) | BIT(0x04) | BIT(0x06) | BIT(0x07) | BIT(0x08) | BIT(0x0c) |       \
	 BIT(0x0d) | BIT(0x10) | BIT(0x11) | BIT(0x12) | BIT(0x13) | BIT(0x14) | BIT(0x16) |       \
	 BIT(0x1b) | BIT(0x1d))
#define EXERCISE_BYTES SZ_128K /* more than any first-level cache of ARMv7 */
#define CACHE_LINE_BYTES 64

static u32 mode_filter(u32 exclude)
{
	u32 filter = exclude & CPUDWELL_PMU_EXCLUDE_USER ? FILTER_EXCLUDE_EL0 : 0;

	if (exclude & CPUDWELL_PMU_EXCLUDE_KERNEL)
		return filter | FILTER_EXCLUDE_EL1;
	return kernel_is_at_el2() ? filter | FILTER_INCLUDE_EL2 : filter;
}

static void exercise(u8 *memory)
{
	u32 noise = 1;
	size_t at, turns;

	write_software_increment(BIT(0));
	for (at = 0; memory && at < EXERCISE_BYTES; at += CACHE_LINE_BYTES) {
		noise = noise * 1664525 + 1013904223;
		for (turns = 1 + (noise >> 30); turns; turns--)
			WRITE_ONCE(memory[at], READ_ONCE(memory[at]) + 1);
	}
	isb();
}

static bool event_counts(unsigned int code, u8 *memory)
{
	unsigned long flags, count;

	local_irq_save(flags);
	stop_counters();
	select_counter(0);
	write_selected_type(code | mode_filter(0));
	write_selected_count(0);
	start_counters(BIT(0));
	exercise(memory);
	stop_counters();
	count = read_selected_count();
	local_irq_restore(flags);
	return count != 0;
}

/* Before PMUv3, asking a core for its events can be an undefined instruction. */
static int try_events(struct core_type *type)
{
	u8 *memory = vzalloc(EXERCISE_BYTES);
	unsigned int code;

	if (!memory)
		return -ENOMEM;
	for (code = 0; code < 32; code++) {
		if (event_counts(code, memory))
			type->present |= BIT(code);
		else
			type->absent |= BIT(code) & EXERCISED_EVENTS;
	}
	vfree(memory);
	return 0;
}

void core_type_identify(struct core_type *type)
{
	type->midr = read_cpuid_id();
	type->version = read_pmu_version();
	type->counters = type->version == PMU_NONE ? 0 : PMCR_COUNTERS(read_control());
}

int core_type_probe(struct core_type *type)
{
	type->prohibited = !type->counters || !event_counts(SOFTWARE_INCREMENT, NULL);
	if (type->version < PMU_V3)
		return type->prohibited ? 0 : try_events(type);
	type->present = (u32)read_low_event_ids() | (u64)read_high_event_ids() << 32;
	type->absent = ~type->present;
	return 0;
}

static u32 highest_event(const struct core_type *type)
{
	if (type->version < PMU_V3)
		return 0xff;
	return type->version == PMU_V3 ? 0x3ff : 0xffff;
}

/* Takes a counter that already has this event type, or else a free one. */
static int claim(struct program *program, unsigned int first, unsigned int end, u32 event_type)
{
	unsigned int counter;

	for (counter = first; counter < end; counter++) {
		if (!__test_and_set_bit(counter, &program->counters))
			program->event_types[counter] = event_type;
		if (program->event_types[counter] == event_type)
			return counter;
	}
	return -ENOSPC;
}

static int claim_event_counter(struct core_type *type, u32 code, u32 filter)
{
	if (code > highest_event(type) || (code < 64 && type->absent >> code & 1))
		return -ENOENT;
	if (type->prohibited)
		return -EACCES;
	return claim(&type->program, 0, type->counters, code | filter);
}

int core_type_add_event(struct core_type *type, struct cpudwell_pmu_event *event)
{
	u32 filter = mode_filter(event->exclude);
	int counter = -ENOSPC;

	if (event->exclude >= (CPUDWELL_PMU_EXCLUDE_USER | CPUDWELL_PMU_EXCLUDE_KERNEL))
		return -EINVAL;
	if (event->exclude && type->version < PMU_V2)
		return -EOPNOTSUPP;
	if (event->code == CPUDWELL_PMU_CYCLES_EVENT)
		counter = claim(&type->program, CPUDWELL_PMU_CYCLE_COUNTER, CPUDWELL_PMU_COUNTERS,
				filter);
	if (counter < 0)
		counter = claim_event_counter(type, event->code, filter);
	if (counter < 0)
		return counter;
	event->counter = counter;
	return 0;
}
