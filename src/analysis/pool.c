#include "analysis/pool.h"

#include <stdint.h>
#include <string.h>

#include "base/memory.h"

#define SLAB_BLOCKS 128

void pool_init(struct pool *pool, size_t block_size)
{
	*pool = (struct pool){.block_size = roundup(block_size, CACHE_LINE)};
}

void pool_deinit(struct pool *pool)
{
	for (size_t i = 0; i < pool->slab_count; i++)
		free(pool->slabs[i]);
	free(pool->slabs);
}

void pool_give_back(struct pool *pool, void *block)
{
	*(void **)block = pool->spare;
	pool->spare = block;
}

static void add_slab(struct pool *pool)
{
	char *slab = xreallocarray(NULL, SLAB_BLOCKS + 1, pool->block_size);
	char *first = slab + (CACHE_LINE - (uintptr_t)slab % CACHE_LINE);

	*ARRAY_PUSH(pool->slabs, pool->slab_count) = slab;
	for (size_t i = 0; i < SLAB_BLOCKS; i++)
		pool_give_back(pool, first + i * pool->block_size);
}

void *pool_take(struct pool *pool)
{
	while (!pool->spare)
		add_slab(pool);
	void *block = pool->spare;

	pool->spare = *(void **)block;
	return memset(block, 0, pool->block_size);
}
