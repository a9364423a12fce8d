/*
 * Reads PMU registers from user mode without ever faulting.
 *
 * Whether a register may be read is true only of one CPU at one time: a thread that is moved after
 * checking would get SIGILL, or SIGSEGV on x86. So the read is a restartable sequence. The thread
 * sets a watch, which the kernel clears if it preempts or moves the thread; and once the watch is
 * gone the read does not happen.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The start of the kernel's struct rseq. */
struct thread_watch {
	volatile uint32_t cpu_hint, cpu;
	volatile uint64_t section;
};

/* The calling thread's; NULL if the C library, the kernel or the architecture has none. */
struct thread_watch *thread_watch_find(void);

/* Whether the kernel clears a watch for a sleep, too. Sleeps briefly to find out. */
bool thread_watch_sees_sleep(struct thread_watch *watch);

extern const char register_read_section[] __attribute__((visibility("hidden")));

static inline void thread_watch_set(struct thread_watch *watch)
{
	watch->section = (uintptr_t)register_read_section;
}

static inline bool thread_watch_holds(const struct thread_watch *watch)
{
	return watch->section == (uintptr_t)register_read_section;
}

/*
 * Reads a counter, numbered as for rdpmc or PMSELR, that was this thread's to read at some time
 * after the watch was set. Returns false if the watch is gone or user access is off.
 */
bool read_counter_register(const struct thread_watch *watch, unsigned long counter, uint64_t *value)
	__attribute__((visibility("hidden")));
