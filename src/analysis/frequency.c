#include "analysis/frequency.h"

#include "base/memory.h"

#define MAX_FREQUENCIES 1024

int frequency_level(struct summary *summary, uint32_t khz)
{
	for (int level = 1; level < summary->frequency_limit; level++)
		if (summary->khz[level] == khz)
			return level;
	if (!khz || summary->frequency_limit > MAX_FREQUENCIES)
		return LEVEL_UNKNOWN;
	*ARRAY_PUSH(summary->khz, summary->frequency_limit) = khz;
	return summary->frequency_limit - 1;
}

static void set_level(struct state *state, struct cpu_state *cpu, bool is_cap, int level)
{
	if (is_cap) {
		cpu->cap = level;
	} else {
		cpu->summary->frequency_changes += cpu->frequency > 0 && cpu->frequency != level;
		cpu->frequency = level;
		publish_queue(state, cpu);
	}
	publish_power(state, cpu);
}

void frequency_on_event(struct state *state, const struct event *event)
{
	const struct machine *machine = &state->info->machine;
	int index = machine->cpus[event->cpu].domain;
	const struct frequency_domain *domain = index == NO_INDEX ? NULL : &machine->domains[index];
	struct cpu_state *named = &state->cpus[event->cpu];
	bool is_cap = event->kind == EVENT_FREQUENCY_LIMITS || event->kind == EVENT_STATE_LIMITS;
	int before = is_cap ? named->cap : named->frequency, level = 0;

	/* In a gap a later change may be the one that is lost. A silent driver's events mislead. */
	if (state->gaps || (!event_is_hit(event) && before != LEVEL_UNKNOWN) ||
	    (!is_cap && domain && domain->silent))
		return;
	if (!is_cap)
		level = frequency_level(state->summary, event->khz);
	else if (!domain)
		level = LEVEL_UNKNOWN;
	else if (event->limits.highest_khz < domain->highest_khz)
		level = frequency_level(state->summary, event->limits.highest_khz);
	if (level == before)
		return;
	if (!domain) {
		set_level(state, named, is_cap, level);
		return;
	}
	FOR_EACH_CPU(cpu, &domain->cpus)
		set_level(state, &state->cpus[cpu], is_cap, level);
}
