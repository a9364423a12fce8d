#include "capture/bpf/assembler.h"

#include "base/memory.h"

static void emit(struct code *code, int opcode, enum reg to, enum reg from, int offset,
		 int32_t number)
{
	*ARRAY_PUSH(code->instructions, code->count) = (struct bpf_insn){
		.code = (uint8_t)opcode,
		.dst_reg = to & 0xf,
		.src_reg = from & 0xf,
		.off = (int16_t)offset,
		.imm = number,
	};
}

void op(struct code *code, int operation, enum reg to, enum reg operand)
{
	emit(code, BPF_ALU64 | operation | BPF_X, to, operand, 0, 0);
}

void op_number(struct code *code, int operation, enum reg to, int32_t operand)
{
	emit(code, BPF_ALU64 | operation, to, R0, 0, operand);
}

void set_wide(struct code *code, enum reg to, uint64_t number)
{
	emit(code, BPF_LD | BPF_DW, to, R0, 0, (int32_t)number);
	emit(code, 0, R0, R0, 0, (int32_t)(number >> 32));
}

void set_map(struct code *code, enum reg to, int map_fd)
{
	set_wide(code, to, (uint32_t)map_fd);
	code->instructions[code->count - 2].src_reg = BPF_PSEUDO_MAP_FD;
}

void set_address(struct code *code, enum reg to, struct place place)
{
	op(code, BPF_MOV, to, place.base);
	op_number(code, BPF_ADD, to, place.offset);
}

static int width(struct place place)
{
	return place.size == sizeof(uint64_t) ? BPF_DW : BPF_W;
}

void load(struct code *code, enum reg to, struct place from)
{
	emit(code, BPF_LDX | BPF_MEM | width(from), to, from.base, from.offset, 0);
}

void store(struct code *code, struct place to, enum reg from)
{
	emit(code, BPF_STX | BPF_MEM | width(to), to.base, from, to.offset, 0);
}

void atomic(struct code *code, int operation, struct place place, enum reg operand)
{
	emit(code, BPF_STX | BPF_ATOMIC | width(place), place.base, operand, place.offset,
	     operation);
}

/* Until the label lands, each jump's offset says where the previous jump to it ends. */
static void emit_jump(struct code *code, int opcode, enum reg left, enum reg right, int32_t number,
		      struct label *to)
{
	emit(code, BPF_JMP | opcode, left, right, (int)to->last_jump, number);
	to->last_jump = code->count;
}

void jump_if(struct code *code, enum reg left, int condition, enum reg right, struct label *to)
{
	emit_jump(code, condition | BPF_X, left, right, 0, to);
}

void jump_if_number(struct code *code, enum reg left, int condition, int32_t right,
		    struct label *to)
{
	emit_jump(code, condition, left, R0, right, to);
}

void jump(struct code *code, struct label *to)
{
	emit_jump(code, BPF_JA, R0, R0, 0, to);
}

void land(struct code *code, struct label *label)
{
	while (label->last_jump) {
		struct bpf_insn *instruction = &code->instructions[label->last_jump - 1];
		size_t previous = (size_t)instruction->off;

		instruction->off = (int16_t)(code->count - label->last_jump);
		label->last_jump = previous;
	}
}

void call(struct code *code, enum bpf_func_id helper)
{
	emit(code, BPF_JMP | BPF_CALL, R0, R0, 0, (int32_t)helper);
}

void return_zero(struct code *code)
{
	op_number(code, BPF_MOV, R0, 0);
	emit(code, BPF_JMP | BPF_EXIT, R0, R0, 0, 0);
}
