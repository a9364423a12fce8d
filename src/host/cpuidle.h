/* cpuidle's states in sysfs. */
#pragma once

#include "host/sysroot.h"
#include "model/machine.h"

#define IDLE_STATE_DIR CPU_DIR "/cpu%d/cpuidle/state%d"

void cpuidle_load_states(const struct sysroot *root, struct machine *machine);
