/* A way of getting tracepoint hits out of the kernel. All reconstruction comes after it. */
#pragma once

#include "capture/hits.h"

/* Everything here outlives the transport. */
struct transport_request {
	const struct sysroot *root;
	struct hits *hits; /* where hits go; it has the machine */
	size_t ring_size;  /* bytes for each CPU; 0 picks a size */
	bool frequency;	   /* there are frequency domains to follow */
	bool suspend;	   /* the machine can suspend */
	bool foreign_ids;  /* we are in a PID namespace, and need hit_fork's name */
};

/* A transport is tracing on every online CPU when it has been opened. */
struct transport {
	const char *name;
	int fd; /* readable when a ring is filling up */
	bool has_idle, has_frequency;

	/* Passes on every hit so far. After a loss: the gap's two ends, and hits->lost. */
	void (*drain)(struct transport *transport);
	/* The CPU has been offline, and is back. */
	struct error *(*resume_cpu)(struct transport *transport, int cpu);
	void (*close)(struct transport *transport);
};

/* An error's message and remedy are one line each, and become the reason for what is missing. */
struct error *perf_transport_open(const struct transport_request *request, struct transport **out);
struct error *bpf_transport_open(const struct transport_request *request, struct transport **out);
