/*
 * Blocks of one size that start on a cache line. With 100,000 threads nearly every wake-up misses
 * the cache, and a thread from malloc would lie across one line more.
 */
#pragma once

#include <stddef.h>

#define CACHE_LINE ((size_t)64)

struct pool {
	size_t block_size;
	void *spare; /* each spare block starts with the address of the next */
	void **slabs;
	size_t slab_count;
};

void pool_init(struct pool *pool, size_t block_size);
void pool_deinit(struct pool *pool); /* frees every block */

void *pool_take(struct pool *pool); /* zeroed */
void pool_give_back(struct pool *pool, void *block);
