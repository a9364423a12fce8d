/*
 * Looks things up in the kernel's description of its own types. That is megabytes long, so it is
 * read where it lies, in one pass, and only one type in many is indexed.
 */
#pragma once

#include <linux/btf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct btf {
	const char *types, *strings;
	uint32_t types_size, strings_size;
	uint32_t *landmarks; /* the offsets of every so many types */
	size_t landmark_count;
	uint32_t type_count;
};

/* A number, or an array of them, within a structure. A size of 0 means that there is none. */
struct btf_field {
	uint32_t offset, size;
};

typedef void btf_typedef_visitor(void *context, const char *name, uint32_t id);

/* `bytes` is 4-byte aligned and outlives the result. False if it is malformed. */
bool btf_open(const void *bytes, size_t size, btf_typedef_visitor *visit, void *context,
	      struct btf *out);
void btf_deinit(struct btf *btf);

/* The function or structure that a type is or points to; NULL if there is no such type. */
const struct btf_type *btf_target(const struct btf *btf, uint32_t id);

/* The type of a function's parameter, or 0. */
uint32_t btf_parameter(const struct btf_type *function, unsigned int index);

/* `path` is a member's name, or several joined by dots. `structure` may be NULL. */
struct btf_field btf_find_field(const struct btf *btf, const struct btf_type *structure,
				const char *path);
