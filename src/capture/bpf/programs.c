#include "capture/bpf/programs.h"

#include <string.h>

#include "capture/bpf/writer.h"

/* A record's fields are gathered here, which any call destroys. */
#define PACKED R5

#define NAME_HASH SPARE
#define HASH_FACTOR 0x9e3779b97f4a7c15ULL

static struct place argument(int index)
{
	return (struct place){ARGUMENTS, index * 8, 8};
}

/* The kernel checks each such access against its own types, and makes it safe. */
static struct place member(enum reg structure, struct btf_field field)
{
	return (struct place){structure, (int)field.offset, field.size};
}

static struct place name_half(enum reg task, const struct kernel_types *types, int half)
{
	return (struct place){task, (int)types->task.name.offset + 8 * half, 8};
}

static void pack_register(struct code *code, int index, enum reg value)
{
	op_number(code, BPF_LSH, value, index * FIELD_BITS);
	op(code, index ? BPF_OR : BPF_MOV, PACKED, value);
}

/* The value must fit its field. */
static void pack(struct code *code, int index, struct place value)
{
	load(code, R4, value);
	pack_register(code, index, R4);
}

/* Stores a record of this kind, or of the one that was set before a jump to the label. */
static void store_unless(struct writer *writer, struct label *other, enum record_kind kind)
{
	writer_set_kind(writer, kind);
	land(&writer->code, other);
	store(&writer->code, FIELDS, PACKED);
	writer_store(writer, record_slots(kind));
}

static void store_packed(struct writer *writer, enum record_kind kind)
{
	store_unless(writer, &(struct label){0}, kind);
}

static void copy_name(struct code *code, enum reg task, const struct kernel_types *types)
{
	for (int half = 0; half < 2; half++) {
		load(code, R4, name_half(task, types, half));
		store(code, NAME(half), R4);
	}
}

/* Where this CPU remembers the name of the thread in `tid`, which is destroyed. */
static struct place remembered_name(struct code *code, enum reg tid)
{
	op_number(code, BPF_AND, tid, NAMES_REMEMBERED - 1);
	op_number(code, BPF_LSH, tid, 3);
	op(code, BPF_ADD, tid, CONTROL);
	return (struct place){tid, offsetof(struct ring_control, names), 8};
}

/* Leaves in R2 a hash of NAME and of the thread in PACKED. */
static void hash_name(struct code *code)
{
	set_wide(code, R3, HASH_FACTOR);
	op(code, BPF_MOV, R2, PACKED);
	for (int half = 0; half < 2; half++) {
		op(code, BPF_MUL, R2, R3);
		/* A product's high bits never reach its low ones unaided. */
		op(code, BPF_MOV, R4, R2);
		op_number(code, BPF_RSH, R4, 32);
		op(code, BPF_XOR, R2, R4);
		load(code, R4, NAME(half));
		op(code, BPF_XOR, R2, R4);
	}
}

static void send_name_if_news(struct writer *writer, const struct kernel_types *types,
			      struct place task)
{
	struct code *code = &writer->code;
	struct label known = {0};

	load(code, R1, task);
	load(code, PACKED, member(R1, types->task.tid));
	jump_if_number(code, PACKED, BPF_JEQ, 0, &known);
	copy_name(code, R1, types);
	hash_name(code);
	op(code, BPF_MOV, R1, PACKED);
	load(code, R1, remembered_name(code, R1));
	jump_if(code, R1, BPF_JEQ, R2, &known);

	store(code, NAME_HASH, R2);
	store_packed(writer, RECORD_NAME);
	load(code, R1, FIELDS);
	load(code, R2, NAME_HASH);
	store(code, remembered_name(code, R1), R2);
	land(code, &known);
}

/* (preempt, prev, next, prev_state) */
static void on_switch(struct writer *writer, const struct kernel_types *types)
{
	struct code *code = &writer->code;
	struct label preempted = {0};

	send_name_if_news(writer, types, argument(1));
	send_name_if_news(writer, types, argument(2));
	load(code, R1, argument(1));
	pack(code, 0, member(R1, types->task.tid));
	load(code, R2, argument(2));
	pack(code, 1, member(R2, types->task.tid));
	load(code, R2, argument(0));
	writer_set_kind(writer, RECORD_PREEMPTION);
	jump_if_number(code, R2, BPF_JNE, 0, &preempted);
	pack(code, 2, types->switch_has_state ? argument(3) : member(R1, types->task.state));
	pack(code, 2, member(R1, types->task.exit_state));
	store_unless(writer, &preempted, RECORD_SWITCH);
}

static void pack_task_and_its_cpu(struct code *code, const struct kernel_types *types)
{
	load(code, R1, argument(0));
	pack(code, 0, member(R1, types->task.tid));
	pack(code, 1, member(R1, types->task.cpu));
}

/* (task) */
static void on_wakeup(struct writer *writer, const struct kernel_types *types)
{
	pack_task_and_its_cpu(&writer->code, types);
	store_packed(writer, RECORD_WAKEUP);
}

/* (task, dest_cpu) */
static void on_migration(struct writer *writer, const struct kernel_types *types)
{
	pack_task_and_its_cpu(&writer->code, types);
	pack(&writer->code, 2, argument(1));
	store_packed(writer, RECORD_MIGRATION);
}

/*
 * (task). The parent wakes its new child, so this tells of the fork too. At the fork's own
 * tracepoint a program can be preempted, and the kernel skips it for any other fork meanwhile.
 */
static void on_first_wakeup(struct writer *writer, const struct kernel_types *types)
{
	struct code *code = &writer->code;
	struct label thread = {0};

	call(code, BPF_FUNC_get_current_task_btf);
	copy_name(code, R0, types);
	load(code, R1, argument(0));
	pack(code, 0, member(R1, types->task.tid));
	pack(code, 1, member(R0, types->task.tid));
	pack(code, 2, member(R1, types->task.cpu));
	load(code, R2, member(R1, types->task.tid));
	load(code, R3, member(R1, types->task.pid));
	writer_set_kind(writer, RECORD_NEW_THREAD);
	jump_if(code, R2, BPF_JNE, R3, &thread);
	store_unless(writer, &thread, RECORD_NEW_PROCESS);
}

/* (state, cpu) */
static void on_idle(struct writer *writer, const struct kernel_types *types)
{
	call(&writer->code, BPF_FUNC_get_current_task_btf);
	pack(&writer->code, 0, member(R0, types->task.tid));
	pack(&writer->code, 1, argument(0));
	store_packed(writer, RECORD_IDLE);
}

/* (task, old_pid) */
static void on_exec(struct writer *writer, const struct kernel_types *types)
{
	load(&writer->code, R1, argument(0));
	pack(&writer->code, 0, member(R1, types->task.tid));
	pack(&writer->code, 1, argument(1));
	store_packed(writer, RECORD_EXEC);
}

/* (khz, cpu) */
static void on_frequency(struct writer *writer)
{
	pack(&writer->code, 0, argument(1));
	pack(&writer->code, 1, argument(0));
	store_packed(writer, RECORD_FREQUENCY);
}

/* (policy). A field holds 16 GHz. A driver that claims more gets 0, which means not known. */
static void on_limits(struct writer *writer, const struct kernel_types *types)
{
	const struct btf_field limits[] = {types->policy.lowest_khz, types->policy.highest_khz};
	struct code *code = &writer->code;

	load(code, R1, argument(0));
	for (int i = 0; i < 2; i++) {
		struct label fits = {0};

		load(code, R2, member(R1, limits[i]));
		jump_if_number(code, R2, BPF_JLE, FIELD_MASK, &fits);
		op_number(code, BPF_MOV, R2, 0);
		land(code, &fits);
		pack_register(code, i, R2);
	}
	pack(code, 2, member(R1, types->policy.cpu));
	store_packed(writer, RECORD_LIMITS);
}

/* (cpu, target, step) */
static void on_hotplug(struct writer *writer)
{
	for (int i = 0; i < 3; i++)
		pack(&writer->code, i, argument(i));
	store_packed(writer, RECORD_HOTPLUG);
}

/* (action, value, start) */
static void on_suspend(struct writer *writer)
{
	static const char wanted[] = "machine_suspend";
	struct code *code = &writer->code;
	uint64_t halves[2];

	_Static_assert(sizeof(wanted) == sizeof(halves), "it is compared as two words");
	memcpy(halves, wanted, sizeof(halves));
	set_address(code, R1, NAME(0));
	op_number(code, BPF_MOV, R2, sizeof(wanted));
	load(code, R3, argument(0));
	call(code, BPF_FUNC_probe_read_kernel);
	for (int half = 0; half < 2; half++) {
		load(code, R1, NAME(half));
		set_wide(code, R2, halves[half]);
		jump_if(code, R1, BPF_JNE, R2, &writer->done);
	}
	pack(code, 0, argument(2));
	store_packed(writer, RECORD_SUSPEND);
}

struct code program_assemble(enum hook hook, const struct kernel_types *types,
			     const struct bpf_rings *rings)
{
	/* The scheduler holds a run queue's or a task's lock at each of its tracepoints. */
	struct writer writer = {.rings = rings, .interrupts_off = hook <= HOOK_WAKEUP_NEW};

	writer_begin(&writer);
	switch (hook) {
	case HOOK_SWITCH:
		on_switch(&writer, types);
		break;
	case HOOK_WAKEUP:
		on_wakeup(&writer, types);
		break;
	case HOOK_MIGRATE:
		on_migration(&writer, types);
		break;
	case HOOK_WAKEUP_NEW:
		on_first_wakeup(&writer, types);
		break;
	case HOOK_IDLE:
		on_idle(&writer, types);
		break;
	case HOOK_EXEC:
		on_exec(&writer, types);
		break;
	case HOOK_FREQUENCY:
		on_frequency(&writer);
		break;
	case HOOK_LIMITS:
		on_limits(&writer, types);
		break;
	case HOOK_HOTPLUG:
		on_hotplug(&writer);
		break;
	default:
		on_suspend(&writer);
	}
	writer_end(&writer, hook == HOOK_WAKEUP_NEW ? 2 : 1);
	return writer.code;
}
