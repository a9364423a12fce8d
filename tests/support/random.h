/* Seeded random numbers that are the same on every machine. */
#pragma once

#include <stdint.h>

/* A number from 0 to below `limit`. The state starts as the seed. */
uint64_t random_below(uint64_t *state, uint64_t limit);
