/*
 * Results as a tree of typed values. A table is a list of records. Every format is a view of
 * this one tree, and JSON is the tree itself: its keys are the ones that the manual gives.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cpuset.h"

enum value_type {
	VALUE_UNKNOWN,
	VALUE_FLAG, /* .integer is 0 or 1 */
	VALUE_INTEGER,
	VALUE_DURATION, /* .integer, in nanoseconds */
	VALUE_KHZ,	/* .integer */
	VALUE_REAL,
	VALUE_SHARE, /* .real, from 0 to 1 */
	VALUE_TEXT,  /* any bytes: each format makes them safe in its own way */
	VALUE_RECORD,
	VALUE_LIST,
};

struct value {
	enum value_type type;
	struct value *next;
	union {
		int64_t integer;
		double real;
		const char *text;
		struct {
			struct value *first, *last;
		};
	};
	char key[]; /* empty in a list */
};

/* An empty record, the root of a tree. */
struct value *value_new(void);
void value_free(struct value *root);

static inline void value_cleanup(struct value **root)
{
	value_free(*root);
}
#define AUTO_VALUE __attribute__((cleanup(value_cleanup)))

/* These append to a record, or with a NULL key to a list. They copy the key and the text. */
struct value *value_add_record(struct value *parent, const char *key);
struct value *value_add_list(struct value *parent, const char *key);
struct value *value_add_unknown(struct value *parent, const char *key);
struct value *value_add_flag(struct value *parent, const char *key, bool flag);
struct value *value_add_integer(struct value *parent, const char *key, int64_t integer);
struct value *value_add_duration(struct value *parent, const char *key, uint64_t ns);
struct value *value_add_cpus(struct value *parent, const char *key, const struct cpuset *cpus);
/* NULL text, and a number that is not finite, are unknown: so is any quotient 0.0 / 0.0. */
struct value *value_add_text(struct value *parent, const char *key, const char *text);
struct value *value_add_khz(struct value *parent, const char *key, double khz);
struct value *value_add_real(struct value *parent, const char *key, double real);
struct value *value_add_share(struct value *parent, const char *key, double share);
struct value *value_add_number(struct value *parent, const char *key, enum value_type type,
			       double number);

/* Keeps a scalar that was just added only if it is known. */
static inline void value_known_if(struct value *scalar, bool known)
{
	if (!known)
		scalar->type = VALUE_UNKNOWN;
}

/* These all accept NULL, and follow a path such as "quality.source.idle" ("" is the value). */
const struct value *value_get(const struct value *value, const char *path); /* NULL if unknown */
double value_number(const struct value *value, const char *path);	    /* NAN if unknown */
double value_or_zero(const struct value *value, const char *path);
const char *value_text(const struct value *value, const char *path); /* NULL if unknown */
bool value_is(const struct value *value, const char *path, const char *text);
struct cpuset value_cpus(const struct value *value, const char *path);

const struct value *value_first(const struct value *container);
const struct value *value_at(const struct value *container, size_t index);
size_t value_count(const struct value *container);

#define FOR_EACH_VALUE(child, container)                                                           \
	for (const struct value *child = value_first(container); child; child = child->next)
