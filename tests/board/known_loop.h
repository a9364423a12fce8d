#pragma once

/* Executes exactly this many instructions, which must be an even number above zero. */
static inline void run_instructions(unsigned long instructions)
{
	unsigned long turns = instructions / 2;

#if defined(__x86_64__)
	__asm__ volatile("1: dec %0\n jnz 1b" : "+r"(turns) : : "cc");
#else
	__asm__ volatile("1: subs %0, %0, #1\n bne 1b" : "+r"(turns) : : "cc");
#endif
}
