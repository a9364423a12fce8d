/*
 * Structs as records: a size, then fields in the order of a table. One table serves writing and
 * reading. Fields may be added at a table's end, since a reader skips those that it does not know
 * and leaves alone those that are missing.
 */
#pragma once

#include "base/cpuset.h"
#include "base/cursor.h"
#include "model/event.h"
#include "recording/buffer.h"

enum field_type {
	FIELD_END,
	FIELD_FLAG,
	FIELD_INT,
	FIELD_U32, /* enums too */
	FIELD_U64,
	FIELD_REAL,
	FIELD_TEXT,   /* an array of char */
	FIELD_STRING, /* allocated, or NULL */
	FIELD_CPUS,
};

struct field {
	enum field_type type;
	size_t offset, size;
};

/* clang-format off */
#define FIELD_TYPE(pointer) _Generic(pointer,                                                      \
	bool *: FIELD_FLAG,                                                                        \
	int *: FIELD_INT,                                                                          \
	uint32_t *: FIELD_U32,                                                                     \
	uint64_t *: FIELD_U64,                                                                     \
	double *: FIELD_REAL,                                                                      \
	char (*)[]: FIELD_TEXT,                                                                    \
	char **: FIELD_STRING,                                                                     \
	struct cpuset *: FIELD_CPUS)
#define FIELD(owner, member) {                                                                     \
	.type = FIELD_TYPE(&((struct owner *)0)->member),                                          \
	.offset = offsetof(struct owner, member),                                                  \
	.size = sizeof(((struct owner *)0)->member) }
#define FIELDS(...) (const struct field[]){__VA_ARGS__, {.type = FIELD_END}}
/* clang-format on */

void record_write(struct buffer *out, const struct field *fields, const void *object);

/* Strings that were read are the object's, even if the cursor then fails. */
void record_read(struct cursor *in, const struct field *fields, void *object);

/* An event's payload: what follows its time, kind, CPU and thread. No fields if it is unknown. */
const struct field *event_fields(uint64_t kind);
