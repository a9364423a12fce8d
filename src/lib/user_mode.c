#include "lib/user_mode.h"

#include <stddef.h>
#include <sys/resource.h>
#include <unistd.h>

#if __has_include(<sys/rseq.h>) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#include <sys/rseq.h>
#endif

/*
 * Each version of read_counter_register has the same local labels: the restartable sequence runs
 * from 1 to 3, and 4 is the way out when it fails.
 */
/* clang-format off */
#if defined(RSEQ_SIG) && defined(__aarch64__)
#define POINTER(value) ".quad " value "\n"
#define READ_COUNTER \
	"	adrp x3, register_read_section\n" \
	"	add x3, x3, :lo12:register_read_section\n" \
	"1:	ldr x4, [x0, #8]\n" \
	"	cmp x4, x3\n" \
	"	b.ne 4f\n" \
	"	mrs x4, pmuserenr_el0\n" \
	"	tbz x4, #3, 4f\n" /* read access */ \
	"	cmp x1, #31\n"    /* the cycle counter */ \
	"	b.hi 4f\n" \
	"	b.eq 2f\n" \
	"	msr pmselr_el0, x1\n" \
	"	isb\n" \
	"	mrs x4, pmxevcntr_el0\n" \
	"	b 3f\n" \
	"2:	isb\n" \
	"	mrs x4, pmccntr_el0\n" \
	"3:	str x4, [x2]\n" \
	"	mov w0, #1\n" \
	"	ret\n"
#define FAIL "mov w0, #0\n ret\n"

#elif defined(RSEQ_SIG) && defined(__arm__) && __ARM_ARCH >= 7
#define INSTRUCTION_SET ".arm\n"
#define POINTER(value) ".long " value ", 0\n"
#define READ_COUNTER \
	"	ldr r3, 6f\n" \
	"5:	add r3, pc, r3\n" \
	"1:	ldr r12, [r0, #8]\n" \
	"	cmp r12, r3\n" \
	"	bne 4f\n" \
	"	mrc p15, 0, r3, c9, c14, 0\n" /* PMUSERENR */ \
	"	tst r3, #9\n"                 /* full or read access */ \
	"	beq 4f\n" \
	"	cmp r1, #31\n"                /* the cycle counter */ \
	"	bhi 4f\n" \
	"	beq 2f\n" \
	"	mcr p15, 0, r1, c9, c12, 5\n" /* PMSELR */ \
	"	isb\n" \
	"	mrc p15, 0, r0, c9, c13, 2\n" /* PMXEVCNTR */ \
	"	b 3f\n" \
	"2:	isb\n" \
	"	mrc p15, 0, r0, c9, c13, 0\n" /* PMCCNTR */ \
	"3:	mov r1, #0\n" \
	"	strd r0, r1, [r2]\n" \
	"	mov r0, #1\n" \
	"	bx lr\n" \
	"6:	.long register_read_section - 5b - 8\n"
#define FAIL "mov r0, #0\n bx lr\n"

#elif defined(RSEQ_SIG) && defined(__x86_64__) && defined(__LP64__)
#define POINTER(value) ".quad " value "\n"
#define READ_COUNTER \
	"	mov %rdx, %r8\n" \
	"	mov %esi, %ecx\n" \
	"	lea register_read_section(%rip), %rax\n" \
	"1:	cmp %rax, 8(%rdi)\n" \
	"	jne 4f\n" \
	"	bt $29, %ecx\n" /* the top-down metrics register holds fractions, not a count */ \
	"	jc 4f\n" \
	"	lfence\n" \
	"	rdpmc\n" \
	"3:	mov %eax, (%r8)\n" \
	"	mov %edx, 4(%r8)\n" \
	"	mov $1, %eax\n" \
	"	ret\n"
#define FAIL "xor %eax, %eax\n ret\n"
#endif

#ifdef READ_COUNTER

#ifndef INSTRUCTION_SET
#define INSTRUCTION_SET ""
#endif
#define QUOTE(text) #text
#define QUOTE_VALUE(macro) QUOTE(macro)
#define HIDDEN_SYMBOL(name, type) \
	".globl " name "\n .hidden " name "\n .type " name ", " type "\n" name ":\n"

__asm__(".pushsection .text.read_counter_register, \"ax\"\n"
	INSTRUCTION_SET
	".balign 16\n"
	HIDDEN_SYMBOL("read_counter_register", "%function")
	READ_COUNTER
	"	.long " QUOTE_VALUE(RSEQ_SIG) "\n"
	"4:" FAIL
	".size read_counter_register, . - read_counter_register\n"
	".popsection\n"

	/* The kernel's struct rseq_cs: version, flags, start, length, where to go instead. */
	".pushsection .data.rel.ro.register_read_section, \"aw\"\n"
	".balign 32\n"
	HIDDEN_SYMBOL("register_read_section", "%object")
	".long 0, 0\n" POINTER("1b") POINTER("3b - 1b") POINTER("4b")
	".popsection\n");
/* clang-format on */

struct thread_watch *thread_watch_find(void)
{
	return __rseq_size ? (void *)((char *)__builtin_thread_pointer() + __rseq_offset) : NULL;
}

#else

const char register_read_section[1];

struct thread_watch *thread_watch_find(void)
{
	return NULL;
}

bool read_counter_register(const struct thread_watch *watch, unsigned long counter, uint64_t *value)
{
	(void)watch, (void)counter, (void)value;
	return false;
}

#endif

bool thread_watch_sees_sleep(struct thread_watch *watch)
{
	/* A short sleep can be over before it begins, and a preemption would prove nothing. */
	for (useconds_t pause = 100; pause < 20000; pause *= 2) {
		struct rusage before, after;

		getrusage(RUSAGE_THREAD, &before);
		thread_watch_set(watch);
		usleep(pause);

		bool cleared = !thread_watch_holds(watch);

		getrusage(RUSAGE_THREAD, &after);
		if (after.ru_nvcsw != before.ru_nvcsw && after.ru_nivcsw == before.ru_nivcsw)
			return cleared;
	}
	return false;
}
