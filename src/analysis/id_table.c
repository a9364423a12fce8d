#include "analysis/id_table.h"

#include "base/memory.h"

#define FIRST_SIZE 256

static void resize(struct id_table *table, uint32_t size)
{
	AUTO_FREE struct id_slot *old = table->slots;
	uint32_t old_size = old ? table->mask + 1 : 0;

	table->slots = xcalloc(size, sizeof(*old));
	table->mask = size - 1;
	for (uint32_t i = 0; i < old_size; i++)
		if (old[i].id)
			*id_table_slot(table, old[i].id) = old[i];
}

void id_table_init(struct id_table *table)
{
	*table = (struct id_table){0};
	resize(table, FIRST_SIZE);
}

void id_table_deinit(struct id_table *table)
{
	free(table->slots);
}

void id_table_add(struct id_table *table, uint32_t id, void *item)
{
	if (++table->count > table->mask / 2)
		resize(table, 2 * (table->mask + 1));
	*id_table_slot(table, id) = (struct id_slot){id, item};
}

/* Later entries of the same run move up, so that no search stops early at the hole. */
void id_table_remove(struct id_table *table, uint32_t id)
{
	uint32_t hole = (uint32_t)(id_table_slot(table, id) - table->slots);

	for (uint32_t at = (hole + 1) & table->mask; table->slots[at].id;
	     at = (at + 1) & table->mask) {
		uint32_t displaced = (at - id_table_home(table, table->slots[at].id)) & table->mask;

		if (displaced >= ((at - hole) & table->mask)) {
			table->slots[hole] = table->slots[at];
			hole = at;
		}
	}
	table->slots[hole] = (struct id_slot){0};
	table->count--;
}

void **id_table_list(const struct id_table *table)
{
	void **list = xcalloc(table->count + 1, sizeof(*list)), **end = list;

	for (uint32_t i = 0; i <= table->mask; i++)
		if (table->slots[i].id)
			*end++ = table->slots[i].item;
	return list;
}
