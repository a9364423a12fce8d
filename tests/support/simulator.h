/* A seeded scheduler that emits events and keeps, by plain counting, the truth about itself. */
#pragma once

#include "model/stream.h"

#define SIMULATED_FREQUENCIES 4
#define SIMULATED_IDLE_STATES 3
#define SIMULATED_KHZ(index) (400000U * ((unsigned int)(index) + 1))

struct true_cpu {
	uint64_t *depth_ns;
	uint64_t idle_ns[1 + SIMULATED_IDLE_STATES]; /* active first */
	uint64_t frequency_ns[SIMULATED_FREQUENCIES], active_ns[SIMULATED_FREQUENCIES];
	uint64_t busy_ns, command_run_ns, switches;
};

/* Histograms have an entry for every number of threads, or of CPUs. */
struct truth {
	uint64_t duration_ns;
	struct true_cpu *cpus;
	uint64_t *cluster_depth_ns[2], *system_depth_ns, *busy_cpus_ns, *command_depth_ns;
	uint64_t cluster_idle_ns[2], imbalance_ns, run_ns, wait_ns, command_wait_ns;
};

struct simulation {
	uint64_t seed;
	int cpus;	 /* even: each half is a cluster and a frequency domain */
	int threads;	 /* the most that are alive at once, and the number of ids */
	bool keep_truth; /* this takes time in proportion to the CPUs */
	int drop_one_in; /* if set, hits vanish without notice */
	struct sink *sink;

	struct stream_info info;
	struct truth truth;
	struct simulator *simulator;
};

/* Runs unobserved for a while, then begins the sink, takes a snapshot and opens the window. */
void simulation_start(struct simulation *simulation);

/* Runs until about this many more hits have happened. */
void simulation_run(struct simulation *simulation, uint64_t hits);

/* Loses about this many of one CPU's hits as a full ring does, and then takes a snapshot. */
void simulation_overflow(struct simulation *simulation, int cpu, uint64_t hits);

void simulation_close_window(struct simulation *simulation);
void simulation_deinit(struct simulation *simulation);
