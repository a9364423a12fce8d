/* Reads what a machine is made of. */
#pragma once

#include "host/sysroot.h"
#include "model/machine.h"

#define PMU_DIR "sys/bus/event_source/devices"

/* CPUs and their clusters: all that counting needs. */
struct error *topology_load(const struct sysroot *root, struct machine *out);

/* Adds each CPU's package, die and core. */
void topology_load_ids(const struct sysroot *root, struct machine *machine);

/* Adds frequency domains and idle states. */
void topology_load_power(const struct sysroot *root, struct machine *machine);
