#include "capture/bpf/writer.h"

#define POSITION R8
#define HEADER R9

#define RING_START STACK(6)
#define KEY ((struct place){FRAME, RING_START.offset - 4, 4})

#define IN_CONTROL(member) ((struct place){CONTROL, offsetof(struct ring_control, member), 8})
#define IN_SLOT(member) ((struct place){R0, offsetof(struct slot, member), 8})

/* A claim fails only if another record came within the few nanoseconds that it takes. */
#define CLAIM_TRIES 3

/* The reader is woken when a ring is between one and two such parts full. */
#define WAKE_PARTS 8

#ifdef __x86_64__
#define STORES_KEEP_ORDER true
#else
#define STORES_KEEP_ORDER false
#endif

static int32_t ring_slots(const struct writer *writer)
{
	return 1 << writer->rings->order;
}

/* Leaves the element's address in R0. The kernel turns the call into a few instructions. */
static void look_up(struct writer *writer, int map_fd, enum reg index)
{
	struct code *code = &writer->code;

	store(code, KEY, index);
	set_map(code, R1, map_fd);
	set_address(code, R2, KEY);
	call(code, BPF_FUNC_map_lookup_elem);
	jump_if_number(code, R0, BPF_JEQ, 0, &writer->done);
}

void writer_begin(struct writer *writer)
{
	struct code *code = &writer->code;

	op(code, BPF_MOV, ARGUMENTS, R1);
	call(code, BPF_FUNC_get_smp_processor_id);
	op(code, BPF_MOV, R1, R0);
	op_number(code, BPF_LSH, R1, writer->rings->order);
	store(code, RING_START, R1);
	look_up(writer, writer->rings->controls_fd, R0);
	op(code, BPF_MOV, CONTROL, R0);
}

/* Leaves in R1 how many slots before POSITION are still in use. */
static void measure_fill(struct code *code)
{
	op(code, BPF_MOV, R1, POSITION);
	load(code, R2, IN_CONTROL(tail));
	op(code, BPF_SUB, R1, R2);
}

/* The clock is read between reading the head and moving it, which keeps a ring in time order. */
static void propose(struct writer *writer, int slots)
{
	struct code *code = &writer->code;

	load(code, POSITION, IN_CONTROL(head));
	call(code, BPF_FUNC_ktime_get_ns);
	op(code, BPF_MOV, HEADER, R0);
	measure_fill(code);
	/* With a sign: after an interruption, the tail may have passed the head that we read. */
	jump_if_number(code, R1, BPF_JSGT, ring_slots(writer) - slots, &writer->full);
	op(code, BPF_MOV, R1, POSITION);
	op_number(code, BPF_ADD, R1, slots);
}

static void claim(struct writer *writer, int slots)
{
	struct code *code = &writer->code;
	struct label claimed = {0};

	if (writer->interrupts_off) {
		propose(writer, slots);
		store(code, IN_CONTROL(head), R1);
		return;
	}
	for (int i = 0; i < CLAIM_TRIES; i++) {
		propose(writer, slots);
		op(code, BPF_MOV, R0, POSITION);
		atomic(code, BPF_CMPXCHG, IN_CONTROL(head), R1);
		jump_if(code, R0, BPF_JEQ, POSITION, &claimed);
	}
	jump(code, &writer->full);
	land(code, &claimed);
}

static void set_position(struct code *code, enum reg to, int index)
{
	op(code, BPF_MOV, to, POSITION);
	if (index)
		op_number(code, BPF_ADD, to, index);
}

static void fill_slot(struct writer *writer, int index, struct place fields)
{
	struct code *code = &writer->code;

	set_position(code, R1, index);
	op_number(code, BPF_AND, R1, ring_slots(writer) - 1);
	load(code, R2, RING_START);
	op(code, BPF_ADD, R1, R2);
	look_up(writer, writer->rings->slots_fd, R1);
	load(code, R1, fields);
	store(code, IN_SLOT(fields), R1);

	set_position(code, R1, index);
	op_number(code, BPF_RSH, R1, writer->rings->order);
	op_number(code, BPF_AND, R1, HEADER_LAP);
	if (index == 0)
		op(code, BPF_OR, R1, HEADER);
	if (index == 0 && !STORES_KEEP_ORDER)
		atomic(code, BPF_XCHG, IN_SLOT(header), R1);
	else
		store(code, IN_SLOT(header), R1);
}

/* Only a record that ends a part looks, so a stalled reader is not called again and again. */
static void ring_bell_if_filling(struct writer *writer, int slots)
{
	struct code *code = &writer->code;
	int32_t part = ring_slots(writer) / WAKE_PARTS;
	struct label quiet = {0};

	op(code, BPF_MOV, R1, POSITION);
	op_number(code, BPF_AND, R1, part - 1);
	jump_if_number(code, R1, BPF_JLT, part - slots, &quiet);
	measure_fill(code);
	jump_if_number(code, R1, BPF_JSLT, part - slots, &quiet);
	set_map(code, R1, writer->rings->bell_fd);
	set_address(code, R2, FIELDS);
	op_number(code, BPF_MOV, R3, (int32_t)FIELDS.size);
	op_number(code, BPF_MOV, R4, BPF_RB_FORCE_WAKEUP);
	call(code, BPF_FUNC_ringbuf_output);
	land(code, &quiet);
}

void writer_set_kind(struct writer *writer, enum record_kind kind)
{
	op_number(&writer->code, BPF_MOV, R4, (int32_t)kind << HEADER_KIND_SHIFT);
	store(&writer->code, KIND, R4);
}

void writer_store(struct writer *writer, int slots)
{
	claim(writer, slots);
	op_number(&writer->code, BPF_LSH, HEADER, HEADER_TIME_SHIFT);
	load(&writer->code, R1, KIND);
	op(&writer->code, BPF_OR, HEADER, R1);
	for (int index = 1; index < slots; index++)
		fill_slot(writer, index, NAME(index - 1));
	fill_slot(writer, 0, FIELDS);
	ring_bell_if_filling(writer, slots);
}

void writer_end(struct writer *writer, int hits)
{
	struct code *code = &writer->code;

	land(code, &writer->done);
	return_zero(code);

	land(code, &writer->full);
	op_number(code, BPF_MOV, R1, hits);
	atomic(code, BPF_ADD | BPF_FETCH, IN_CONTROL(dropped), R1);
	op_number(code, BPF_MOV, R0, 0);
	atomic(code, BPF_CMPXCHG, IN_CONTROL(dropped_since), HEADER);
	return_zero(code);
}
