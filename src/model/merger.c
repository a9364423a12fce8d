#include "model/merger.h"

#include <string.h>

#include "base/memory.h"

#define BATCH 256

struct lane {
	struct event *events;
	size_t first, end, capacity;
};

struct merger {
	struct lane *lanes;
	size_t lane_count;
	uint64_t horizon, late;
};

/* The heap holds each lane's next time, so that ordering lanes touches no event. */
struct head {
	uint64_t time;
	struct lane *lane;
};

struct merger *merger_new(void)
{
	return xcalloc(1, sizeof(struct merger));
}

void merger_free(struct merger *merger)
{
	if (!merger)
		return;
	for (size_t i = 0; i < merger->lane_count; i++)
		free(merger->lanes[i].events);
	free(merger->lanes);
	free(merger);
}

static void make_room(struct lane *lane)
{
	if (lane->first > lane->capacity / 2) {
		lane->end -= lane->first;
		memmove(lane->events, lane->events + lane->first,
			lane->end * sizeof(*lane->events));
		lane->first = 0;
		return;
	}
	lane->capacity = MAX(64, lane->capacity * 2);
	lane->events = xreallocarray(lane->events, lane->capacity, sizeof(*lane->events));
}

void merger_push(struct merger *merger, unsigned int lane_number, const struct event *event)
{
	while (lane_number >= merger->lane_count)
		(void)ARRAY_PUSH(merger->lanes, merger->lane_count);
	struct lane *lane = &merger->lanes[lane_number];
	uint64_t time = MAX(event->time, merger->horizon);

	merger->late += time != event->time && event_is_hit(event);
	if (lane->end == lane->capacity)
		make_room(lane);
	size_t at = lane->end++;
	for (; at > lane->first && lane->events[at - 1].time > time; at--)
		lane->events[at] = lane->events[at - 1];
	lane->events[at] = *event;
	lane->events[at].time = time;
}

static bool earlier(struct head a, struct head b)
{
	return a.time != b.time ? a.time < b.time : a.lane < b.lane;
}

static void sift_down(struct head *heap, size_t count, size_t at)
{
	struct head moving = heap[at];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && earlier(heap[child + 1], heap[child]);
		if (!earlier(heap[child], moving))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static bool has_due(const struct lane *lane, uint64_t horizon)
{
	return lane->first < lane->end && lane->events[lane->first].time <= horizon;
}

static struct head head_of(struct lane *lane)
{
	return (struct head){lane->events[lane->first].time, lane};
}

struct error *merger_flush(struct merger *merger, uint64_t horizon, struct sink *sink)
{
	AUTO_FREE struct head *heap = xcalloc(merger->lane_count, sizeof(*heap));
	struct event batch[BATCH];
	size_t count = 0, batched = 0;

	merger->horizon = horizon = MAX(horizon, merger->horizon);
	for (size_t i = 0; i < merger->lane_count; i++)
		if (has_due(&merger->lanes[i], horizon))
			heap[count++] = head_of(&merger->lanes[i]);
	for (size_t at = count / 2; at-- > 0;)
		sift_down(heap, count, at);

	while (count) {
		struct lane *lane = heap[0].lane;

		batch[batched++] = lane->events[lane->first++];
		heap[0] = has_due(lane, horizon) ? head_of(lane) : heap[--count];
		sift_down(heap, count, 0);
		if (batched == BATCH || !count) {
			TRY(sink->events(sink, batch, batched));
			batched = 0;
		}
	}
	return NULL;
}

uint64_t merger_take_late(struct merger *merger)
{
	uint64_t late = merger->late;

	merger->late = 0;
	return late;
}
