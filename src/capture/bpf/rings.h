/* The maps that hold the rings, and the reading of them. */
#pragma once

#include "capture/bpf/format.h"
#include "capture/hits.h"

struct bpf_rings {
	int controls_fd, slots_fd; /* arrays, by CPU, and by CPU and then by position */
	int bell_fd;		   /* a BPF ring buffer, used only to wake the reader */
	int cpu_limit, order;	   /* a ring has 2^order slots */
	struct ring_control *controls;
	struct slot *slots;
	unsigned long *bell_read, *bell_written;
	struct ring_reader {
		uint64_t dropped, gap_end;
	} * readers;
};

/* `size` is a power of two. Close the rings whether or not this fails. */
struct error *bpf_rings_open(int cpu_limit, size_t size, struct bpf_rings *out);
void bpf_rings_close(struct bpf_rings *rings);

/* Passes on one CPU's finished records, and its losses. */
void bpf_rings_read(struct bpf_rings *rings, int cpu, struct hits *hits);

/* Makes bell_fd unreadable again. Do it before reading. */
void bpf_rings_silence(struct bpf_rings *rings);

/* Marks hits on a CPU as missing from `since` until now. */
void bpf_rings_gap(struct bpf_rings *rings, int cpu, uint64_t since, struct hits *hits);
