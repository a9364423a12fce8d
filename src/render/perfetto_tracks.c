#include "render/perfetto_tracks.h"

#include "analysis/summary.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#define UNKNOWN (-1)

/* Changes at one instant are written as one, so that a migration makes no spike in a sum. */
struct depth_track {
	uint64_t id;
	int sum, unknown_cpus;
	int written;
	uint64_t changed_at;
};

struct cpu_tracks {
	struct depth_track depth;
	int level;
	uint64_t idle_id;
};

struct count_track {
	uint64_t id;
	uint64_t since;
	struct count count; /* not yet written */
};

struct tracks {
	struct packets *packets;
	const struct stream_info *info;
	bool open;
	uint64_t idle_group, count_group;
	struct depth_track system, *clusters;
	struct cpu_tracks *cpus;
	struct count_track *counts;
};

static void add_depth_tracks(struct tracks *tracks)
{
	const struct machine *machine = &tracks->info->machine;
	bool approximate = tracks->info->measures[MEASURE_DEPTH].source == SOURCE_APPROXIMATE;
	uint64_t group = packets_add_group(tracks->packets,
					   approximate ? "Approximate run-queue depth (-1: unknown)"
						       : "Run-queue depth (-1: unknown)");

	tracks->system.id = packets_add_counter(tracks->packets, group, "System depth");
	for (size_t i = 0; i < machine->cluster_count && machine->cluster_count > 1; i++)
		tracks->clusters[i].id = packets_add_counter(
			tracks->packets, group,
			format_label("%s depth", machine->clusters[i].name).text);
	FOR_EACH_CPU(cpu, &machine->present)
		tracks->cpus[cpu].depth.id = packets_add_counter(
			tracks->packets, group, format_label("CPU %d depth", cpu).text);
}

static void write_depth(struct tracks *tracks, struct depth_track *track, bool even_unchanged)
{
	int value = track->unknown_cpus ? UNKNOWN : track->sum;

	if (!tracks->open || !track->id || (value == track->written && !even_unchanged))
		return;
	packets_sample(tracks->packets, track->id, track->changed_at, value);
	track->written = value;
}

/* An offline CPU adds nothing to a sum. */
static void move_depth(struct tracks *tracks, struct depth_track *track, uint64_t time, int from,
		       int to)
{
	if (time != track->changed_at)
		write_depth(tracks, track, false);
	track->changed_at = time;
	track->sum += MAX(to, 0) - MAX(from, 0);
	track->unknown_cpus +=
		(to < 0 && to != LEVEL_OFFLINE) - (from < 0 && from != LEVEL_OFFLINE);
}

void tracks_set_depth(struct tracks *tracks, uint64_t time, int cpu, int level)
{
	int cluster = tracks->info->machine.cpus[cpu].cluster, before = tracks->cpus[cpu].level;

	tracks->cpus[cpu].level = level;
	move_depth(tracks, &tracks->cpus[cpu].depth, time, before, level);
	move_depth(tracks, &tracks->system, time, before, level);
	if (cluster != NO_INDEX)
		move_depth(tracks, &tracks->clusters[cluster], time, before, level);
}

struct tracks *tracks_new(struct packets *packets, const struct stream_info *info)
{
	struct tracks *tracks = xcalloc(1, sizeof(*tracks));

	tracks->packets = packets;
	tracks->info = info;
	tracks->clusters = xcalloc(info->machine.cluster_count, sizeof(*tracks->clusters));
	tracks->cpus = xcalloc((size_t)info->machine.cpu_limit, sizeof(*tracks->cpus));
	tracks->counts = xcalloc(info->counters.slot_count, sizeof(*tracks->counts));
	FOR_EACH_CPU(cpu, &info->machine.present)
		tracks_set_depth(tracks, 0, cpu, LEVEL_UNKNOWN);
	if (info->measures[MEASURE_DEPTH].source != SOURCE_NONE)
		add_depth_tracks(tracks);
	return tracks;
}

void tracks_free(struct tracks *tracks)
{
	if (!tracks)
		return;
	free(tracks->clusters);
	free(tracks->cpus);
	free(tracks->counts);
	free(tracks);
}

static void mark_edge(struct tracks *tracks, struct depth_track *track, uint64_t time, bool closing)
{
	if (closing && track->changed_at != time)
		write_depth(tracks, track, false);
	track->changed_at = time;
	if (closing)
		write_depth(tracks, track, true);
	track->written = UNKNOWN - 1; /* no value, so the next is written */
}

static void mark_edges(struct tracks *tracks, uint64_t time, bool closing)
{
	const struct machine *machine = &tracks->info->machine;

	mark_edge(tracks, &tracks->system, time, closing);
	for (size_t i = 0; i < machine->cluster_count; i++)
		mark_edge(tracks, &tracks->clusters[i], time, closing);
	for (int cpu = 0; cpu < machine->cpu_limit; cpu++)
		mark_edge(tracks, &tracks->cpus[cpu].depth, time, closing);
}

void tracks_open(struct tracks *tracks, uint64_t time)
{
	tracks->open = true;
	mark_edges(tracks, time, false);
	for (size_t i = 0; i < tracks->info->counters.slot_count; i++)
		tracks->counts[i] = (struct count_track){.id = tracks->counts[i].id, .since = time};
}

void tracks_close(struct tracks *tracks, uint64_t time)
{
	mark_edges(tracks, time, true);
	for (size_t i = 0; i < tracks->info->counters.slot_count; i++)
		if (tracks->counts[i].id && tracks->counts[i].since < time)
			packets_sample(tracks->packets, tracks->counts[i].id,
				       tracks->counts[i].since, UNKNOWN);
	tracks->open = false;
}

static uint64_t add_count_track(struct tracks *tracks, const struct counter_slot *slot)
{
	const struct stream_info *info = tracks->info;
	const struct counter *counter = &info->counters.counters[slot->counter];
	AUTO_FREE char *name = xstrdup(counter->name);

	if (!tracks->count_group)
		tracks->count_group =
			packets_add_group(tracks->packets, "Counts per second (-1: unknown)");
	if (counter->unit)
		text_append(&name, " (%s)", counter->unit);
	if (slot->cpu != NO_INDEX)
		text_append(&name, ", CPU %d", slot->cpu);
	else if (slot->cluster != NO_INDEX)
		text_append(&name, ", %s", info->machine.clusters[slot->cluster].name);
	if (slot->target != NO_INDEX)
		text_append(&name, ", %s", info->counters.targets[slot->target]);
	return packets_add_counter(tracks->packets, tracks->count_group, name);
}

static double rate_of(const struct count *count, const struct counter *counter, uint64_t ns)
{
	double value = (double)count->value * counter->scale;

	if (count->running_ns < count->wanted_ns) {
		if (!count->running_ns)
			return UNKNOWN;
		value *= (double)count->wanted_ns / (double)count->running_ns;
	}
	return value * (double)NS_PER_S / (double)ns;
}

/* A count covers the time before it, and a track's value the time after it. */
void tracks_add_count(struct tracks *tracks, const struct event *event)
{
	const struct counter_slot *slot = &tracks->info->counters.slots[event->tid];
	const struct counter *counter = &tracks->info->counters.counters[slot->counter];
	struct count_track *track = &tracks->counts[event->tid];

	if (!tracks->open || counter->hidden)
		return;
	count_add(&track->count, &event->count);
	if (event->time == track->since)
		return;
	if (!track->id)
		track->id = add_count_track(tracks, slot);
	packets_sample(tracks->packets, track->id, track->since,
		       rate_of(&track->count, counter, event->time - track->since));
	*track = (struct count_track){.id = track->id, .since = event->time};
}

void tracks_set_idle(struct tracks *tracks, uint64_t time, int cpu, int state)
{
	uint64_t *id = &tracks->cpus[cpu].idle_id;

	if (!tracks->idle_group)
		tracks->idle_group = packets_add_group(tracks->packets, "Idle state (-1: active)");
	if (!*id)
		*id = packets_add_counter(tracks->packets, tracks->idle_group,
					  format_label("CPU %d idle state", cpu).text);
	packets_sample(tracks->packets, *id, time, state);
}
