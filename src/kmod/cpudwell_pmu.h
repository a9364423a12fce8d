/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * What cpudwell_pmu.ko offers to programs. The layouts are the same for 32 and 64 bits.
 *
 * Whoever has the device open owns the PMUs: a second open fails with EBUSY. The owner adds events
 * to a core type, and from then until the last close they count on each CPU of that type, whenever
 * it is online.
 *
 * CPUDWELL_PMU_TYPES has a line for each core type, in the order of their numbers:
 *
 *   cpus=0-3 midr=0x410fd034 counters=6 filters=1 prohibited=0 present=0x20101 absent=0xfffdfefe
 *
 * `present` and `absent` have a bit for each of the events 0 to 63. An event in neither may or may
 * not exist. A CPU gets its type when it is first online.
 */
#ifndef CPUDWELL_PMU_H
#define CPUDWELL_PMU_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define CPUDWELL_PMU_NAME "cpudwell_pmu"
#define CPUDWELL_PMU_DEVICE "/dev/" CPUDWELL_PMU_NAME
#define CPUDWELL_PMU_TYPES "sys/class/misc/" CPUDWELL_PMU_NAME "/core_types"

#define CPUDWELL_PMU_MAX_TYPES 8
#define CPUDWELL_PMU_NO_TYPE 0xffffffffU
#define CPUDWELL_PMU_COUNTERS 32
#define CPUDWELL_PMU_CYCLE_COUNTER 31
#define CPUDWELL_PMU_CYCLES_EVENT 0x11

#define CPUDWELL_PMU_EXCLUDE_USER 1U
#define CPUDWELL_PMU_EXCLUDE_KERNEL 2U

/*
 * Adding the same event again gives the same counter. Errors: ENOENT, the core lacks the event;
 * EACCES, firmware or a hypervisor prohibits counting; EOPNOTSUPP, the core cannot exclude a mode;
 * ENOSPC, no counter is free; EINVAL, anything else.
 */
struct cpudwell_pmu_event {
	__u32 type;
	__u32 code;
	__u32 exclude;
	__u32 counter; /* out */
};

#define CPUDWELL_PMU_THIS_CPU 0xffffffffU

/* An offline CPU gives the counts that it had reached. */
struct cpudwell_pmu_reading {
	__u32 cpu; /* in and out */
	__u32 type;
	__u64 counting;	       /* 0 once the CPU has begun to go offline */
	__u64 counting_ns;     /* how long the CPU has been online with events */
	__u64 caller_switches; /* how often the calling thread has lost its CPU */
	__u64 counts[CPUDWELL_PMU_COUNTERS];
};

#define CPUDWELL_PMU_ADD _IOWR(0xd7, 1, struct cpudwell_pmu_event)
#define CPUDWELL_PMU_READ _IOWR(0xd7, 2, struct cpudwell_pmu_reading)

/*
 * With user_access=1, a device opened read-only can be mapped, shared: an array of these, by CPU
 * number. A total is a recent count, and its low half was then in the register. Only the CPU
 * itself changes it, with interrupts off, and steps `sequence` when it does.
 */
struct cpudwell_pmu_totals {
	__u32 sequence;
	__u32 running; /* the registers are counting */
	__u64 counts[CPUDWELL_PMU_COUNTERS];
	__u8 padding[120]; /* so that no two CPUs share a cache line */
};

static inline __u64 cpudwell_pmu_extend(__u64 total, __u32 register_value)
{
	return total + (__u32)(register_value - (__u32)total);
}

#endif
