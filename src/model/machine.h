/* What a machine is made of. Plain data: a host, a recording or an imported trace fills it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cpuset.h"

#define MAX_IDLE_STATES 10 /* the kernel's own limit */
#define NO_INDEX (-1)

struct idle_state {
	char name[16];
	uint64_t target_residency_ns; /* a shorter sleep cost more than it saved */
};

struct cpu_info {
	int cluster;		/* index into machine.clusters */
	int domain;		/* index into machine.domains, or NO_INDEX */
	int package, die, core; /* the kernel's topology ids, or NO_INDEX */
	int topology_cluster;	/* the kernel's cluster_id, which need not be a core type */
	int idle_state_count;	/* 0 without a cpuidle driver */
	struct idle_state idle_states[MAX_IDLE_STATES];
};

/* The CPUs of one core type: the same PMU, core id and capacity. */
struct cluster {
	struct cpuset cpus;
	char name[16];	   /* "little", "big"; "all" if it is the only one */
	char core[32];	   /* "Cortex-A53", or empty */
	char pmu[32];	   /* the core PMU's name in sysfs, or empty */
	uint32_t core_id;  /* MIDR on Arm, else 0 */
	uint32_t capacity; /* 1024 for the fastest; 0 if not known */
};

/* A cpufreq policy. */
struct frequency_domain {
	struct cpuset cpus;
	char driver[16], governor[16];
	uint32_t lowest_khz, highest_khz;
	bool silent; /* hardware picks the frequency, and the kernel emits no event */
};

/* A zeroed machine is empty. Text that is not known is empty too. */
struct machine {
	char hostname[65], kernel[65], architecture[16], model[96];
	char idle_driver[16];
	struct cpuset present; /* every CPU that may appear in events; may be sparse */
	struct cpuset online;  /* when the machine was read */
	int cpu_limit;	       /* the highest present CPU, plus one */
	struct cpu_info *cpus; /* indexed by CPU number, up to cpu_limit */
	struct cluster *clusters;
	size_t cluster_count;
	struct frequency_domain *domains;
	size_t domain_count;
};

/* Sets present, online, cpu_limit and cpus. No CPU has a cluster or a domain yet. */
void machine_set_cpus(struct machine *machine, const struct cpuset *present);

/* These add a zeroed entry for CPUs that are present. The pointer lasts until the next is added. */
struct cluster *machine_add_cluster(struct machine *machine, const struct cpuset *cpus);
struct frequency_domain *machine_add_domain(struct machine *machine, const struct cpuset *cpus);

/* Puts the CPUs that have no cluster into a last one, and names the clusters that have no name. */
void machine_finish(struct machine *machine);

void machine_deinit(struct machine *machine);
