/* The clock that each CPU really got: from APERF and MPERF, or else from its cycle counter. */
#pragma once

#include "host/sysroot.h"
#include "model/merger.h"

struct delivered;

/* NULL if it cannot be measured. A hardware counter is taken only if `may_take_counter`. */
struct delivered *delivered_open(const struct sysroot *root, const struct machine *machine,
				 bool may_take_counter);

/* These accept NULL. */
void delivered_close(struct delivered *delivered);
bool delivered_takes_counter(const struct delivered *delivered);
void delivered_cpu_returned(struct delivered *delivered, int cpu);

/* Pushes each CPU's totals since the last read; a NULL `out` discards them. It wakes every CPU. */
void delivered_read(struct delivered *delivered, uint64_t time, struct merger *out);
