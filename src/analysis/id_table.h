/* Pointers by thread or process id. It is searched on every event, so it is flat, with linear
 * probing. */
#pragma once

#include <stdint.h>

struct id_slot {
	uint32_t id; /* 0 if the slot is free */
	void *item;
};

struct id_table {
	struct id_slot *slots;
	uint32_t mask, count;
};

void id_table_init(struct id_table *table);
void id_table_deinit(struct id_table *table);

/* Where the search for an id begins. */
static inline uint32_t id_table_home(const struct id_table *table, uint32_t id)
{
	return (uint32_t)((uint64_t)(id * 0x9e3779b9U) * (table->mask + 1) >> 32);
}

/* The id's slot, or the free one where it would go, whose item is NULL. */
static inline struct id_slot *id_table_slot(const struct id_table *table, uint32_t id)
{
	uint32_t at = id_table_home(table, id);

	while (table->slots[at].id && table->slots[at].id != id)
		at = (at + 1) & table->mask;
	return &table->slots[at];
}

/* `id` is neither 0 nor in the table. */
void id_table_add(struct id_table *table, uint32_t id, void *item);
void id_table_remove(struct id_table *table, uint32_t id);

/* Every item, in an array that ends in NULL and that the caller frees. */
void **id_table_list(const struct id_table *table);
