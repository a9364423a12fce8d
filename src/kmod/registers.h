/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The PMU's registers under one set of names, for AArch64 and for CP15. */
#ifndef CPUDWELL_PMU_REGISTERS_H
#define CPUDWELL_PMU_REGISTERS_H

#include <asm/barrier.h>
#include <asm/cputype.h>
#include <linux/bitops.h>

#define PMCR_ENABLE BIT(0)
#define PMCR_LONG_CYCLES BIT(6)
#define PMCR_COUNTERS(pmcr) ((pmcr) >> 11 & 0x1f)

#define FILTER_EXCLUDE_EL1 BIT(31)
#define FILTER_EXCLUDE_EL0 BIT(30)
#define FILTER_INCLUDE_EL2 BIT(27)

#define USER_FULL_ACCESS BIT(0)
#define USER_READS_CYCLES BIT(2)
#define USER_READS_EVENTS BIT(3)

#define EVERY_COUNTER 0xffffffffUL

/* Version 1 has no mode filters. Version 3 lists its events and has read-only user access. */
enum pmu_version {
	PMU_NONE,
	PMU_V1,
	PMU_V2,
	PMU_V3,
	PMU_V3_WIDE_EVENTS, /* event numbers have 16 bits, from Armv8.1 */
};

#if defined(CONFIG_ARM64)
#define READ_INSTRUCTION(name, cp15) "mrs %0, " name
#define WRITE_INSTRUCTION(name, cp15) "msr " name ", %0"
#elif defined(CONFIG_ARM)
#define READ_INSTRUCTION(name, cp15) "mrc p15, 0, %0, " cp15
#define WRITE_INSTRUCTION(name, cp15) "mcr p15, 0, %0, " cp15
#else
#error "cpudwell_pmu is for Arm kernels"
#endif

/* Values are as wide as a register, so that no upper half is left to chance. */
#define READABLE(function, name, cp15)                                                             \
	static inline unsigned long read_##function(void)                                          \
	{                                                                                          \
		unsigned long value;                                                               \
                                                                                                   \
		asm volatile(READ_INSTRUCTION(name, cp15) : "=r"(value));                          \
		return value;                                                                      \
	}

#define WRITABLE(function, name, cp15)                                                             \
	static inline void write_##function(unsigned long value)                                   \
	{                                                                                          \
		asm volatile(WRITE_INSTRUCTION(name, cp15) : : "r"(value));                        \
	}

#define READ_WRITE(...) READABLE(__VA_ARGS__) WRITABLE(__VA_ARGS__)

READ_WRITE(control, "pmcr_el0", "c9, c12, 0")
READ_WRITE(enable_set, "pmcntenset_el0", "c9, c12, 1")
WRITABLE(enable_clear, "pmcntenclr_el0", "c9, c12, 2")
WRITABLE(overflow_clear, "pmovsclr_el0", "c9, c12, 3")
WRITABLE(software_increment, "pmswinc_el0", "c9, c12, 4")
READ_WRITE(selector, "pmselr_el0", "c9, c12, 5")
READABLE(low_event_ids, "pmceid0_el0", "c9, c12, 6")
READABLE(high_event_ids, "pmceid1_el0", "c9, c12, 7")
READ_WRITE(cycles, "pmccntr_el0", "c9, c13, 0")
WRITABLE(selected_type, "pmxevtyper_el0", "c9, c13, 1")
READ_WRITE(selected_count, "pmxevcntr_el0", "c9, c13, 2")
READ_WRITE(user_enable, "pmuserenr_el0", "c9, c14, 0")
WRITABLE(interrupt_clear, "pmintenclr_el1", "c9, c14, 2")
READABLE(debug_features, "id_aa64dfr0_el1", "c0, c1, 2")

/* Interrupts must stay off until the selected register has been used. */
static inline void select_counter(unsigned int counter)
{
	write_selector(counter);
	isb();
}

#ifdef CONFIG_ARM64

static inline enum pmu_version read_pmu_version(void)
{
	unsigned int field = read_debug_features() >> 8 & 0xf;

	if (field == 0 || field == 0xf)
		return PMU_NONE;
	return field >= 4 ? PMU_V3_WIDE_EVENTS : PMU_V3;
}

static inline bool kernel_is_at_el2(void)
{
	return read_sysreg(CurrentEL) >> 2 == 2;
}

#else

static inline enum pmu_version read_pmu_version(void)
{
	unsigned int field = read_debug_features() >> 24 & 0xf;

	/* These two are older than the field. */
	if (read_cpuid_part() == ARM_CPU_PART_CORTEX_A8 ||
	    read_cpuid_part() == ARM_CPU_PART_CORTEX_A9)
		return PMU_V1;
	return field == 0xf ? PMU_NONE : min_t(unsigned int, field, PMU_V3_WIDE_EVENTS);
}

static inline bool kernel_is_at_el2(void)
{
	return false;
}

#endif

/* Stops every counter. User access stays as it is. */
static inline void stop_counters(void)
{
	write_control(0);
	write_enable_clear(EVERY_COUNTER);
	write_interrupt_clear(EVERY_COUNTER);
	write_overflow_clear(EVERY_COUNTER);
	isb();
}

static inline void start_counters(unsigned long counters)
{
	write_enable_set(counters);
	isb();
	write_control(PMCR_ENABLE | (IS_ENABLED(CONFIG_ARM64) ? PMCR_LONG_CYCLES : 0));
	isb();
}

#endif
