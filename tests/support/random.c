#include "random.h"

uint64_t random_below(uint64_t *state, uint64_t limit)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return ((*state ^ *state >> 29) >> 16) % limit;
}
