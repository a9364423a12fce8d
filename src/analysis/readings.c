#include "analysis/readings.h"

#include <string.h>
#include <utlist.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

/* A sleeping core may not be read for hours. These bound a series' delay and its memory. */
#define LONGEST_WAIT_NS (30 * NS_PER_S)
#define MOST_WAITING_CPU_STEPS 4096

/* Two clocks that run on through a stream. Time that is not known counts towards both. */
struct pace {
	uint64_t online_ns, awake_ns;
};

/* The start of a step, and the end of the one before. */
struct edge {
	struct edge *prev, *next;
	struct summary *step; /* the one that ends here, while it waits */
	uint64_t time;
	struct pace cpus[];
};

struct slot {
	int cpu;	 /* whose pace it keeps; NO_INDEX for that of the stream */
	bool is_clock;	 /* it counts in a core's sleep too */
	bool is_awaited; /* it counts, and is to be reported */
	bool cut;	 /* the newest edge fell between two of its readings */
	struct pace read_at;
};

struct readings {
	const struct state *state;
	struct summary *whole;
	struct slot *slots;
	struct edge *first; /* a copy of the whole span's start */
	struct edge *edges; /* from the start of the oldest step that waits; never empty */
	size_t waiting;
	bool ended;
};

static struct edge *newest(const struct readings *readings)
{
	return readings->edges->prev;
}

static size_t edge_size(const struct readings *readings)
{
	return sizeof(struct edge) + (size_t)readings->whole->cpu_limit * sizeof(struct pace);
}

static void advance(struct pace *pace, int level, uint64_t ns)
{
	if (level != LEVEL_OFFLINE && level != LEVEL_SUSPENDED)
		pace->online_ns += ns;
	if (level == LEVEL_UNKNOWN || level == 0)
		pace->awake_ns += ns;
}

/* The tally holds the time since the newest edge. */
static struct pace pace_now(const struct readings *readings, int cpu)
{
	const struct state *state = readings->state;

	if (cpu == NO_INDEX)
		return (struct pace){state->time, state->time};
	const struct tally *idle = &state->cpus[cpu].tallies[CPU_IDLE];
	struct pace pace = newest(readings)->cpus[cpu];

	for (int level = LEVEL_UNKNOWN; level < histogram_limit(&idle->time); level++)
		advance(&pace, level, histogram_get(&idle->time, level));
	advance(&pace, idle->current.level, state->time - idle->current.start);
	return pace;
}

static struct pace pace_at(const struct edge *edge, const struct slot *slot)
{
	return slot->cpu == NO_INDEX ? (struct pace){edge->time, edge->time}
				     : edge->cpus[slot->cpu];
}

/* The time between two points in which the slot can have counted. */
static uint64_t weight_between(const struct slot *slot, struct pace from, struct pace to)
{
	uint64_t start = slot->is_clock ? from.online_ns : from.awake_ns,
		 end = slot->is_clock ? to.online_ns : to.awake_ns;

	return end - MIN(start, end);
}

static bool is_read_until(const struct slot *slot, const struct edge *edge)
{
	return slot->read_at.online_ns >= pace_at(edge, slot).online_ns;
}

static uint64_t part_of(uint64_t amount, uint64_t part, uint64_t all)
{
	double share = (double)amount * (double)part / (double)all;

	return part < all && share < (double)amount ? (uint64_t)(share + 0.5) : amount;
}

/* Spans take differences of this, so the parts of a reading add up to it exactly. */
static struct count part_before(const struct edge *edge, const struct slot *slot,
				const struct count *count, struct pace now)
{
	if (is_read_until(slot, edge))
		return (struct count){0};
	struct pace then = pace_at(edge, slot);
	uint64_t ns = then.online_ns - slot->read_at.online_ns,
		 all_ns = now.online_ns - slot->read_at.online_ns;
	uint64_t weight = weight_between(slot, slot->read_at, now);

	return (struct count){
		.value = weight ? part_of(count->value, weight_between(slot, slot->read_at, then),
					  weight)
				: part_of(count->value, ns, all_ns),
		.wanted_ns = part_of(count->wanted_ns, ns, all_ns),
		.running_ns = part_of(count->running_ns, ns, all_ns),
	};
}

static void add_between(struct span_count *sum, struct count start, struct count end)
{
	count_add(&sum->count,
		  &(struct count){end.value - start.value, end.wanted_ns - start.wanted_ns,
				  end.running_ns - start.running_ns});
}

static uint64_t fineness(const struct readings *readings)
{
	return readings->state->options->count_fineness ?: 1;
}

void readings_on_count(struct readings *readings, const struct event *event)
{
	struct slot *slot = &readings->slots[event->tid];
	struct pace now = pace_now(readings, slot->cpu);
	struct count count = {event->count.value * fineness(readings),
			      event->count.wanted_ns * fineness(readings),
			      event->count.running_ns * fineness(readings)};
	struct count end = part_before(newest(readings), slot, &count, now);
	struct span_count *open = &readings->state->summary->counts[event->tid];

	add_between(open, end, count);
	add_between(&readings->whole->counts[event->tid],
		    part_before(readings->first, slot, &count, now), end);
	for (struct edge *edge = newest(readings);
	     edge != readings->edges && !is_read_until(slot, edge); edge = edge->prev) {
		struct count start = part_before(edge->prev, slot, &count, now);

		add_between(&edge->step->counts[event->tid], start, end);
		end = start;
	}
	slot->read_at = now;
}

void readings_note_all_read(struct readings *readings)
{
	for (size_t i = 0; i < readings->whole->slot_count; i++)
		readings->slots[i].read_at = pace_now(readings, readings->slots[i].cpu);
}

static void drop_oldest(struct readings *readings)
{
	struct edge *oldest = readings->edges;

	DL_DELETE(readings->edges, oldest);
	summary_free(oldest->step);
	free(oldest);
}

static struct edge *add_edge(struct readings *readings)
{
	struct edge *edge = xcalloc(1, edge_size(readings));

	edge->time = readings->state->time;
	for (int cpu = 0; cpu < readings->whole->cpu_limit; cpu++)
		edge->cpus[cpu] = pace_now(readings, cpu);
	DL_APPEND(readings->edges, edge);
	return edge;
}

void readings_begin_whole(struct readings *readings)
{
	const struct edge *start = add_edge(readings);

	memcpy(readings->first, start, edge_size(readings));
	while (readings->edges && readings->edges != start)
		drop_oldest(readings);
	readings->waiting = 0;
	readings->ended = false;
	for (size_t i = 0; i < readings->whole->slot_count; i++)
		readings->slots[i].cut = !is_read_until(&readings->slots[i], readings->first);
}

void readings_end_step(struct readings *readings)
{
	const struct edge *start = newest(readings), *end = add_edge(readings);

	for (size_t i = 0; i < readings->whole->slot_count; i++) {
		struct slot *slot = &readings->slots[i];
		struct span_count *count = &readings->state->summary->counts[i];

		count->weight_ns = weight_between(slot, pace_at(start, slot), pace_at(end, slot));
		count->starts_in_reading = slot->cut;
		count->ends_in_reading = slot->cut = !is_read_until(slot, end);
	}
}

void readings_hold(struct readings *readings, const struct summary *step)
{
	newest(readings)->step = summary_new(readings->state->info);
	summary_add(newest(readings)->step, step);
	readings->waiting++;
}

/* What is still unread goes to no other span. Where a core slept, it is known to be nothing. */
static void give_up(const struct readings *readings, struct summary *span, const struct edge *start,
		    const struct edge *end)
{
	for (size_t i = 0; i < span->slot_count; i++) {
		const struct slot *slot = &readings->slots[i];

		if (!slot->is_awaited || is_read_until(slot, end))
			continue;
		struct pace from =
			is_read_until(slot, start) ? slot->read_at : pace_at(start, slot);
		uint64_t ns = (pace_at(end, slot).online_ns - from.online_ns) * fineness(readings);

		count_add(&span->counts[i].count, &(struct count){0, ns, ns});
		span->counts[i].unread_ns += weight_between(slot, from, pace_at(end, slot));
	}
}

void readings_end_whole(struct readings *readings)
{
	give_up(readings, readings->whole, readings->first, newest(readings));
	readings->ended = true;
}

static bool must_wait(const struct readings *readings, const struct edge *end)
{
	if (readings->ended || readings->state->time - end->time > LONGEST_WAIT_NS ||
	    (readings->waiting - 1) * (size_t)readings->whole->cpu_limit >= MOST_WAITING_CPU_STEPS)
		return false;
	for (size_t i = 0; i < readings->whole->slot_count; i++)
		if (readings->slots[i].is_awaited && !is_read_until(&readings->slots[i], end))
			return true;
	return false;
}

struct summary *readings_release(struct readings *readings)
{
	struct edge *end = readings->edges->next;

	if (!end || must_wait(readings, end))
		return NULL;
	give_up(readings, end->step, readings->edges, end);
	drop_oldest(readings);
	readings->waiting--;
	return TAKE(end->step);
}

static struct slot describe_slot(const struct state *state, const struct counter_slot *slot)
{
	const struct counter_layout *layout = &state->info->counters;
	bool on_core = layout->scope != COUNTS_COMMAND && slot->cluster != NO_INDEX;

	return (struct slot){
		.cpu = on_core ? slot->cpu : NO_INDEX,
		.is_clock = layout->scope != COUNTS_CGROUPS &&
			    text_equal(layout->counters[slot->counter].unit ?: "", "ns"),
		.is_awaited =
			!slot->unsupported &&
			(slot->cpu == NO_INDEX || cpuset_has(&state->summary->selected, slot->cpu)),
	};
}

struct readings *readings_new(const struct state *state, struct summary *whole)
{
	struct readings *readings = xcalloc(1, sizeof(*readings));

	*readings = (struct readings){.state = state, .whole = whole};
	readings->slots = xcalloc(whole->slot_count, sizeof(*readings->slots));
	for (size_t i = 0; i < whole->slot_count; i++)
		readings->slots[i] = describe_slot(state, &state->info->counters.slots[i]);
	readings->first = xcalloc(1, edge_size(readings));
	struct edge *origin = xcalloc(1, edge_size(readings));

	DL_APPEND(readings->edges, origin);
	return readings;
}

void readings_free(struct readings *readings)
{
	if (!readings)
		return;
	while (readings->edges)
		drop_oldest(readings);
	free(readings->first);
	free(readings->slots);
	free(readings);
}
