/* What the programs must know of the running kernel: its tracepoints, and where its fields lie. */
#pragma once

#include "capture/bpf/btf.h"
#include "host/sysroot.h"

/* The tracepoints that have a program. Those that run with interrupts off come first. */
enum hook {
	HOOK_SWITCH,
	HOOK_WAKEUP,
	HOOK_MIGRATE,
	HOOK_WAKEUP_NEW,
	HOOK_IDLE,
	HOOK_EXEC,
	HOOK_FREQUENCY,
	HOOK_LIMITS,
	HOOK_HOTPLUG,
	HOOK_SUSPEND,
	HOOK_COUNT
};

struct kernel_types {
	uint32_t hooks[HOOK_COUNT]; /* the type of each one's function, or 0 if the kernel lacks it
				     */
	bool switch_has_state;	    /* since Linux 5.18; before that it is read from the task */
	struct {
		struct btf_field tid, pid, cpu, name, state, exit_state;
	} task;
	struct {
		struct btf_field cpu, lowest_khz, highest_khz;
	} policy;
};

const char *hook_name(enum hook hook);

/* Fails unless every tracepoint that is there takes the arguments that its program expects. */
struct error *kernel_types_parse(const void *btf_bytes, size_t size, struct kernel_types *out);
struct error *kernel_types_load(const struct sysroot *root, struct kernel_types *out);
