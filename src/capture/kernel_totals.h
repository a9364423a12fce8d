/* The kernel's own cumulative residency, read at a span's two ends. */
#pragma once

#include "host/sysroot.h"
#include "model/merger.h"

/* A zeroed reading is empty. */
struct kernel_totals {
	struct event *totals; /* EVENT_TOTALs with cumulative values, in a fixed order */
	size_t count;
	uint64_t began, ended; /* reading takes time */
};

/* Wakes every CPU first. */
struct kernel_totals kernel_totals_read(const struct sysroot *root, const struct machine *machine);
void kernel_totals_deinit(struct kernel_totals *totals);

/* Pushes, at `time`, the growth of each total that both readings have. */
void kernel_totals_push(const struct kernel_totals *before, const struct kernel_totals *after,
			uint64_t time, struct merger *out);

bool kernel_has_frequency_totals(const struct sysroot *root, const struct machine *machine);

/* Context switches since boot, or 0. */
uint64_t kernel_switches(const struct sysroot *root);
