/*
 * What the analysis believes at the current instant. The state machines (runqueue, idle,
 * frequency) change the beliefs, then call a publish function, which turns them into levels.
 */
#pragma once

#include "analysis/analysis.h"
#include "analysis/tally.h"
#include "analysis/threads.h"

/* How much is known of who is on a CPU. */
enum occupant {
	OCCUPANT_UNKNOWN,
	OCCUPANT_SOME_THREAD, /* a snapshot showed several runnable, but not which of them ran */
	OCCUPANT_KNOWN,
};

struct group_state {
	struct gauge gauges[GROUP_BREAKDOWNS];
};

struct cpu_state {
	struct thread *current; /* NULL for the idle task, and unless the occupant is known */
	enum occupant occupant;
	int depth, command_waiting;
	int absence; /* LEVEL_OFFLINE, LEVEL_SUSPENDED or 0 */
	bool selected, depth_known, offline, in_gap;
	bool saw_idle_entry; /* of the current sleep, so that its length is known */
	uint16_t number, cluster;
	struct group_state *group; /* its cluster's; NULL if that is the whole system */
	struct cpu_summary *summary;
	uint64_t occupant_seen; /* the last event that showed who was on it */
	uint64_t last_empty;	/* the last time that it had no runnable thread, or the last gap */
	uint64_t idle_since;	/* the last event that showed its idle level */
	int idle, frequency, cap; /* levels */
	struct tally tallies[CPU_BREAKDOWNS];
};

struct state {
	uint64_t time;
	struct cpu_state *cpus;
	struct threads threads;
	uint32_t epoch;
	int gaps; /* CPUs in one. A ring's loss can hide wake-ups and frequencies of any CPU. */
	bool suspended;
	bool snapshot_valid; /* no gap since it began */
	bool listing; /* a snapshot's threads are in, and the hits that correct them are not */
	bool threads_listed; /* since the last gap: a thread of unknown state is asleep */
	enum source depth_source, idle_source;

	struct group_state *clusters, system;
	int crowded_cpus, empty_cpus;
	struct tally imbalance;

	bool has_command, command_known;
	int command_runnable, command_waiting;
	struct tally command_depth, command_waiters;

	struct summary *summary; /* of the current step */
	const struct stream_info *info;
	const struct analysis_options *options;
};

void state_init(struct state *state, const struct stream_info *info,
		const struct analysis_options *options);
void state_deinit(struct state *state);

void publish_all(struct state *state);

/* Makes a breakdown unknown from then until now, and with it all that is built on it. */
void state_retract(struct state *state, struct cpu_state *cpu, enum cpu_breakdown breakdown,
		   uint64_t from);

/* Moves the time up to now into the summary. */
void state_take(struct state *state);

/* The rest runs on every event, so it is inline. */

static inline int observed(const struct cpu_state *cpu, bool known, int level)
{
	return cpu->absence ?: known && !cpu->in_gap ? level : LEVEL_UNKNOWN;
}

static inline void move_in_groups(struct state *state, const struct cpu_state *cpu,
				  enum group_breakdown breakdown, int from, int to)
{
	if (!cpu->selected || from == to)
		return;
	if (cpu->group)
		gauge_move(&cpu->group->gauges[breakdown], state->time, from, to);
	gauge_move(&state->system.gauges[breakdown], state->time, from, to);
}

/* Sets a breakdown's level, and returns the one before. */
static inline int publish(const struct state *state, struct cpu_state *cpu,
			  enum cpu_breakdown breakdown, int level)
{
	int before = cpu->tallies[breakdown].current.level;

	tally_set(&cpu->tallies[breakdown], state->time, level);
	return before;
}

static inline void publish_depth(struct state *state, struct cpu_state *cpu)
{
	int level = observed(cpu, cpu->depth_known, cpu->depth);
	int before = publish(state, cpu, CPU_DEPTH, level);

	if (level == before || !cpu->selected)
		return;
	move_in_groups(state, cpu, GROUP_DEPTH, before, level);
	state->crowded_cpus += (level > 1) - (before > 1);
	state->empty_cpus += (level == 0) - (before == 0);
	int system = state->system.gauges[GROUP_DEPTH].tally.current.level;
	tally_set(&state->imbalance, state->time,
		  system < 0 ? system : state->crowded_cpus && state->empty_cpus);
	if (state->options->on_depth)
		state->options->on_depth(state->options->context, state->time, cpu->number, level);
}

static inline int busy_of(int activity)
{
	return activity == ACTIVITY_STALLED ? 0 : activity;
}

/* Call after any change to a CPU's queue or occupant. */
static inline void publish_queue(struct state *state, struct cpu_state *cpu)
{
	bool known = cpu->occupant != OCCUPANT_UNKNOWN;
	int activity = ACTIVITY_BUSY;

	if (!cpu->current && cpu->occupant == OCCUPANT_KNOWN)
		activity = cpu->depth && cpu->depth_known ? ACTIVITY_STALLED : ACTIVITY_NONE;
	activity = observed(cpu, known, activity);
	int before = publish(state, cpu, CPU_ACTIVITY, activity);
	move_in_groups(state, cpu, GROUP_BUSY_CPUS, busy_of(before), busy_of(activity));
	publish_depth(state, cpu);
	if (state->has_command)
		publish(state, cpu, CPU_COMMAND_FREQUENCY,
			cpu->current && cpu->current->in_command
				? observed(cpu, true, cpu->frequency)
				: 0);
}

static inline void publish_command(struct state *state)
{
	if (!state->has_command)
		return;
	bool known = state->command_known && !state->gaps && state->depth_source != SOURCE_NONE;
	int lacking = state->suspended ? LEVEL_SUSPENDED : known ? 0 : LEVEL_UNKNOWN;

	tally_set(&state->command_depth, state->time, lacking ?: state->command_runnable);
	tally_set(&state->command_waiters, state->time, lacking ?: state->command_waiting);
}

static inline int awake_of(int idle)
{
	return idle < 0 ? idle : idle == 0;
}

/* Call after any change to a CPU's idle level, frequency or cap. */
static inline void publish_power(struct state *state, struct cpu_state *cpu)
{
	int idle = observed(cpu, true, cpu->idle), frequency = observed(cpu, true, cpu->frequency);
	int before = publish(state, cpu, CPU_IDLE, idle);

	move_in_groups(state, cpu, GROUP_AWAKE_CPUS, awake_of(before), awake_of(idle));
	publish(state, cpu, CPU_FREQUENCY, frequency);
	publish(state, cpu, CPU_ACTIVE_FREQUENCY, idle == 0 ? frequency : idle > 0 ? 0 : idle);
	publish(state, cpu, CPU_CAP, observed(cpu, true, cpu->cap));
}
