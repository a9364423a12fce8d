/* cpufreq's policies in sysfs. */
#pragma once

#include "host/sysroot.h"
#include "model/event.h"
#include "model/machine.h"

/* A policy is named after one of its CPUs. */
#define POLICY_DIR CPU_DIR "/cpufreq/policy%d"

void cpufreq_load_domains(const struct sysroot *root, struct machine *machine);

/* The number in the domain's POLICY_DIR, or NO_INDEX. */
int cpufreq_policy(const struct sysroot *root, const struct frequency_domain *domain);

/* The frequency that the kernel last requested, or 0 if sysfs cannot tell. */
uint32_t cpufreq_requested_khz(const struct sysroot *root, const struct machine *machine,
			       const struct frequency_domain *domain);

/* Zeros if they cannot be read. */
struct frequency_limits cpufreq_limits(const struct sysroot *root,
				       const struct frequency_domain *domain);
