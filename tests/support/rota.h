/*
 * A made-up machine that works to a rota, so that every figure of its report is known. In each
 * millisecond, starting at a random offset:
 *
 *	CPU 0	"main" (100) runs for 600 us
 *	CPU 1	"pool-1" (101) and "pool-2" (102), both of process 100, wake together and run for
 *		200 us each
 *	CPU 2	"render" (200) runs for 300 us
 *	CPU 3	goes offline as the window opens
 *
 * CPUs 0-1 stay at 800 MHz, which only the opening snapshot tells. CPUs 2-3 spend odd milliseconds
 * at 2 GHz and even ones at 1 GHz. CPUs 0-2 each count 1,000 "cycles" a millisecond.
 */
#pragma once

#include "model/stream.h"

#define ROTA_START UINT64_C(5000000000)

void rota_describe(struct stream_info *info);

/* These feed a sink that has begun: open, then each millisecond from 0 in turn, then close. */
struct error *rota_open(struct sink *sink);
struct error *rota_work(struct sink *sink, uint64_t millisecond);
struct error *rota_close(struct sink *sink, uint64_t milliseconds);
