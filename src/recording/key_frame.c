#include "recording/key_frame.h"

#include <string.h>

#include "base/memory.h"
#include "recording/fields.h"

/* A domain's frequency and limits stand on its first CPU. Zero is not known. */
struct key_cpu {
	bool offline, in_gap;
	uint32_t khz;
	struct frequency_limits limits;
};

static const struct field *const frame_fields =
	FIELDS(FIELD(key_frame, openings), FIELD(key_frame, opened_at), FIELD(key_frame, closed_at),
	       FIELD(key_frame, open), FIELD(key_frame, cut_short), FIELD(key_frame, suspended));
static const struct field *const cpu_fields =
	FIELDS(FIELD(key_cpu, offline), FIELD(key_cpu, in_gap), FIELD(key_cpu, khz),
	       FIELD(key_cpu, limits.lowest_khz), FIELD(key_cpu, limits.highest_khz));

void key_frame_init(struct key_frame *frame, const struct stream_info *info)
{
	*frame = (struct key_frame){
		.info = info,
		.cpus = xcalloc((size_t)info->machine.cpu_limit, sizeof(*frame->cpus)),
		.counts = xcalloc(info->counters.slot_count, sizeof(*frame->counts)),
	};
	FOR_EACH_CPU(cpu, &info->machine.present)
		frame->cpus[cpu].offline = !cpuset_has(&info->machine.online, cpu);
}

void key_frame_deinit(struct key_frame *frame)
{
	free(TAKE(frame->cpus));
	free(TAKE(frame->counts));
}

static void note_frequency(struct key_frame *frame, const struct event *event)
{
	const struct machine *machine = &frame->info->machine;
	int domain = machine->cpus[event->cpu].domain;
	int first =
		domain == NO_INDEX ? event->cpu : cpuset_next(&machine->domains[domain].cpus, 0);
	struct key_cpu *cpu = &frame->cpus[first];
	bool hit = event_is_hit(event);

	if (frame->gaps || (!hit && !frame->snapshot_valid))
		return;
	if (event->kind == EVENT_FREQUENCY || event->kind == EVENT_STATE_FREQUENCY)
		cpu->khz = hit || !cpu->khz ? event->khz : cpu->khz;
	else if (hit || !cpu->limits.highest_khz)
		cpu->limits = event->limits;
}

/* A gap on one CPU can hide a change of frequency on any. */
static void note_presence(struct key_frame *frame, const struct event *event)
{
	bool in_gap = event->kind == EVENT_GAP_BEGIN, offline = event->kind == EVENT_CPU_OFFLINE;
	bool changed = false;

	FOR_EACH_CPU(number, &frame->info->machine.present) {
		struct key_cpu *cpu = &frame->cpus[number];

		if (event->cpu != number && (event->cpu != EVERY_CPU || cpu->offline))
			continue;
		changed |= cpu->in_gap != in_gap || cpu->offline != offline;
		frame->gaps += in_gap - cpu->in_gap;
		cpu->in_gap = in_gap;
		cpu->offline = offline;
	}
	frame->snapshot_valid &= !changed;
	for (int number = 0; changed && number < frame->info->machine.cpu_limit; number++) {
		frame->cpus[number].khz = 0;
		frame->cpus[number].limits = (struct frequency_limits){0};
	}
}

void key_frame_note(struct key_frame *frame, const struct event *event)
{
	switch (event->kind) {
	case EVENT_FREQUENCY:
	case EVENT_FREQUENCY_LIMITS:
	case EVENT_STATE_FREQUENCY:
	case EVENT_STATE_LIMITS:
		note_frequency(frame, event);
		break;
	case EVENT_SNAPSHOT_BEGIN:
		frame->snapshot_valid = !frame->gaps;
		break;
	case EVENT_GAP_BEGIN:
	case EVENT_GAP_END:
	case EVENT_CPU_OFFLINE:
		note_presence(frame, event);
		break;
	case EVENT_SUSPEND:
	case EVENT_RESUME:
		frame->suspended = event->kind == EVENT_SUSPEND;
		break;
	case EVENT_WINDOW_OPEN:
		frame->openings++;
		frame->opened_at = event->time;
		frame->open = true;
		memset(frame->counts, 0, frame->info->counters.slot_count * sizeof(*frame->counts));
		break;
	case EVENT_WINDOW_CLOSE:
		frame->closed_at = event->time;
		frame->cut_short = event->cut_short;
		frame->open = false;
		break;
	case EVENT_COUNT:
		if (frame->open)
			count_add(&frame->counts[event->tid], &event->count);
		break;
	default:
		break;
	}
}

void key_frame_write(struct buffer *out, const struct key_frame *frame)
{
	uint64_t wanted_ns = 0;

	record_write(out, frame_fields, frame);
	FOR_EACH_CPU(cpu, &frame->info->machine.present)
		record_write(out, cpu_fields, &frame->cpus[cpu]);
	for (size_t slot = 0; slot < frame->info->counters.slot_count; slot++) {
		const struct count *count = &frame->counts[slot];

		buffer_varint(out, count->value);
		buffer_varint(out, zigzag(count->wanted_ns - wanted_ns));
		buffer_varint(out, zigzag(count->wanted_ns - count->running_ns));
		wanted_ns = count->wanted_ns;
	}
}

bool key_frame_read(struct cursor in, struct key_frame *frame)
{
	uint64_t wanted_ns = 0;

	record_read(&in, frame_fields, frame);
	FOR_EACH_CPU(cpu, &frame->info->machine.present)
		record_read(&in, cpu_fields, &frame->cpus[cpu]);
	for (size_t slot = 0; slot < frame->info->counters.slot_count; slot++) {
		struct count *count = &frame->counts[slot];

		count->value = cursor_varint(&in);
		count->wanted_ns = wanted_ns += unzigzag(cursor_varint(&in));
		count->running_ns = wanted_ns - unzigzag(cursor_varint(&in));
	}
	return !in.failed;
}

struct bridge {
	struct event *events;
	size_t count;
	uint64_t time;
	struct key_frame *seen;
};

static void add(struct bridge *bridge, struct event event)
{
	event.time = bridge->time;
	*ARRAY_PUSH(bridge->events, bridge->count) = event;
	key_frame_note(bridge->seen, &event);
}

static void add_mark(struct bridge *bridge, enum event_kind kind, int cpu)
{
	add(bridge, event_at(0, kind, cpu, 0));
}

static void advance(struct bridge *bridge, uint64_t time, uint64_t latest)
{
	bridge->time = MIN(MAX(time, bridge->time), latest);
}

/* What was counted during the damage is known in sum, so totals stay exact. */
static void add_missed_counts(struct bridge *bridge, const struct key_frame *after)
{
	const struct counter_layout *layout = &after->info->counters;

	for (uint32_t slot = 0; slot < layout->slot_count; slot++) {
		const struct count *seen = &bridge->seen->counts[slot], *all = &after->counts[slot];
		int cpu = layout->slots[slot].cpu;
		struct event event =
			event_at(0, EVENT_COUNT, cpu == NO_INDEX ? EVERY_CPU : cpu, slot);

		event.count =
			(struct count){all->value - seen->value, all->wanted_ns - seen->wanted_ns,
				       all->running_ns - seen->running_ns};
		if (event.count.value || event.count.wanted_ns || event.count.running_ns)
			add(bridge, event);
	}
}

static void add_window(struct bridge *bridge, const struct key_frame *after, struct damage damage)
{
	if (after->openings != bridge->seen->openings) {
		advance(bridge, after->opened_at, damage.to);
		add_mark(bridge, EVENT_WINDOW_OPEN, 0);
		bridge->seen->openings = after->openings;
	}
	add(bridge, event_total(0, TOTAL_DAMAGED_CHUNKS, 0, 0, damage.chunks));
	if (!bridge->seen->open)
		return;
	advance(bridge, after->open ? damage.to : after->closed_at, damage.to);
	add_missed_counts(bridge, after);
	if (!after->open) {
		struct event close = event_at(0, EVENT_WINDOW_CLOSE, 0, 0);

		close.cut_short = after->cut_short;
		add(bridge, close);
	}
}

static void add_snapshot(struct bridge *bridge, const struct key_frame *after)
{
	add_mark(bridge, EVENT_SNAPSHOT_BEGIN, 0);
	FOR_EACH_CPU(cpu, &after->info->machine.present) {
		struct event frequency = event_at(0, EVENT_STATE_FREQUENCY, cpu, 0);
		struct event limits = event_at(0, EVENT_STATE_LIMITS, cpu, 0);

		frequency.khz = after->cpus[cpu].khz;
		limits.limits = after->cpus[cpu].limits;
		if (frequency.khz)
			add(bridge, frequency);
		if (limits.limits.highest_khz)
			add(bridge, limits);
	}
	add_mark(bridge, EVENT_SNAPSHOT_END, 0);
}

struct error *key_frame_bridge(struct key_frame *seen, const struct key_frame *after,
			       struct damage damage, struct sink *sink)
{
	const struct cpuset *present = &seen->info->machine.present;
	struct bridge bridge = {.time = damage.from, .seen = seen};

	/* When a suspend or an offline spell ended is not known either. */
	if (seen->suspended)
		add_mark(&bridge, EVENT_RESUME, 0);
	add_mark(&bridge, EVENT_GAP_BEGIN, EVERY_CPU);
	FOR_EACH_CPU(cpu, present)
		if (seen->cpus[cpu].offline)
			add_mark(&bridge, EVENT_GAP_BEGIN, cpu);
	add_window(&bridge, after, damage);

	bridge.time = damage.to;
	FOR_EACH_CPU(cpu, present)
		if (after->cpus[cpu].offline)
			add_mark(&bridge, EVENT_CPU_OFFLINE, cpu);
	add_mark(&bridge, EVENT_GAP_END, EVERY_CPU);
	FOR_EACH_CPU(cpu, present)
		if (after->cpus[cpu].in_gap)
			add_mark(&bridge, EVENT_GAP_BEGIN, cpu);
	add_snapshot(&bridge, after);
	if (after->suspended)
		add_mark(&bridge, EVENT_SUSPEND, 0);

	struct error *err = sink->events(sink, bridge.events, bridge.count);

	free(bridge.events);
	return err;
}
