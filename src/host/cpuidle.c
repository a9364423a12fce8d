#include "host/cpuidle.h"

#include "base/units.h"

/* Tables can differ between clusters, so each CPU has its own. */
void cpuidle_load_states(const struct sysroot *root, struct machine *machine)
{
	sysroot_text(root, machine->idle_driver, sizeof(machine->idle_driver),
		     CPU_DIR "/cpuidle/current_driver");
	FOR_EACH_CPU(cpu, &machine->present) {
		struct cpu_info *info = &machine->cpus[cpu];

		for (int index = 0; index < MAX_IDLE_STATES; index++) {
			struct idle_state *state = &info->idle_states[index];

			sysroot_text(root, state->name, sizeof(state->name), IDLE_STATE_DIR "/name",
				     cpu, index);
			if (!state->name[0])
				break;
			state->target_residency_ns =
				NS_PER_US * (uint64_t)sysroot_number(root, 0,
								     IDLE_STATE_DIR "/residency",
								     cpu, index);
			info->idle_state_count++;
		}
	}
}
