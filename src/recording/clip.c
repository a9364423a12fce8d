#include "recording/clip.h"

#include "base/memory.h"
#include "base/units.h"

static struct error *begin(struct sink *sink, const struct stream_info *info)
{
	struct clip *clip = CONTAINER_OF(sink, struct clip, sink);

	return clip->next->begin(clip->next, info);
}

static struct error *pass(struct clip *clip, const struct event *events, size_t count)
{
	return count ? clip->next->events(clip->next, events, count) : NULL;
}

static struct error *mark(struct clip *clip, struct event event)
{
	clip->open = event.kind == EVENT_WINDOW_OPEN;
	clip->has_opened |= clip->open;
	clip->open_at = NEVER;
	if (!clip->open)
		clip->close_at = NEVER;
	return pass(clip, &event, 1);
}

static uint64_t later_by(uint64_t time, uint64_t ns)
{
	return ns < NEVER - time ? time + ns : NEVER;
}

/* For an event that opens or closes a window, or that lies beyond one of the span's ends. */
static struct error *on_boundary(struct clip *clip, const struct event *event)
{
	if (event->time > clip->open_at)
		TRY(mark(clip, event_at(clip->open_at, EVENT_WINDOW_OPEN, 0, 0)));
	if (event->time > clip->close_at)
		TRY(mark(clip, event_at(clip->close_at, EVENT_WINDOW_CLOSE, 0, 0)));
	if (event->kind == EVENT_WINDOW_OPEN) {
		clip->open_at = later_by(event->time, clip->from_ns);
		clip->close_at = clip->to_ns ? later_by(event->time, clip->to_ns) : NEVER;
		return clip->from_ns ? NULL : mark(clip, *event);
	}
	if (event->kind != EVENT_WINDOW_CLOSE)
		return pass(clip, event, 1);
	clip->open_at = clip->close_at = NEVER;
	return clip->open ? mark(clip, *event) : NULL;
}

static struct error *on_events(struct sink *sink, const struct event *events, size_t count)
{
	struct clip *clip = CONTAINER_OF(sink, struct clip, sink);
	size_t passed = 0;

	for (size_t i = 0; i < count; i++) {
		if (events[i].time <= MIN(clip->open_at, clip->close_at) &&
		    events[i].kind != EVENT_WINDOW_OPEN && events[i].kind != EVENT_WINDOW_CLOSE)
			continue;
		TRY(pass(clip, events + passed, i - passed));
		TRY(on_boundary(clip, &events[i]));
		passed = i + 1;
	}
	return pass(clip, events + passed, count - passed);
}

struct sink *clip_sink(struct clip *clip)
{
	clip->sink = (struct sink){.begin = begin, .events = on_events};
	clip->open_at = clip->close_at = NEVER;
	return &clip->sink;
}
