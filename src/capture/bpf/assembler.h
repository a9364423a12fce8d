/*
 * Writes BPF instructions. The programs are put together when they are loaded, with the running
 * kernel's offsets as constants, so that neither building nor running needs a BPF compiler.
 */
#pragma once

#include <linux/bpf.h>
#include <stddef.h>
#include <stdint.h>

/* A call takes R1 to R5, destroys them and returns R0. R6 to R9 survive it. */
enum reg {
	R0,
	R1,
	R2,
	R3,
	R4,
	R5,
	R6,
	R7,
	R8,
	R9,
	FRAME
};

struct code {
	struct bpf_insn *instructions; /* the caller frees them */
	size_t count;
};

/* A place further on. Zero it, jump to it, then land on it. */
struct label {
	size_t last_jump;
};

/* The memory of `size` bytes, 4 or 8, at an offset from a register. */
struct place {
	enum reg base;
	int offset;
	uint32_t size;
};

/* to = to OPERATION operand, in 64 bits. The operations are BPF_MOV, BPF_ADD and so on. */
void op(struct code *code, int operation, enum reg to, enum reg operand);
void op_number(struct code *code, int operation, enum reg to, int32_t operand);
void set_wide(struct code *code, enum reg to, uint64_t number);
void set_map(struct code *code, enum reg to, int map_fd);
void set_address(struct code *code, enum reg to, struct place place);

void load(struct code *code, enum reg to, struct place from);
void store(struct code *code, struct place to, enum reg from);

/* BPF_XCHG, BPF_CMPXCHG (against R0) or BPF_ADD | BPF_FETCH. Each is a full barrier. */
void atomic(struct code *code, int operation, struct place place, enum reg operand);

/* The conditions are BPF_JEQ, BPF_JLT and so on. */
void jump_if(struct code *code, enum reg left, int condition, enum reg right, struct label *to);
void jump_if_number(struct code *code, enum reg left, int condition, int32_t right,
		    struct label *to);
void jump(struct code *code, struct label *to);
void land(struct code *code, struct label *label);

void call(struct code *code, enum bpf_func_id helper);
void return_zero(struct code *code);
