#include "recording/decoder.h"

#include <string.h>

#include "base/memory.h"
#include "recording/delays.h"
#include "recording/fields.h"

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* For the rarer operations, which would take registers from the loop. */
#define OUT_OF_LINE __attribute__((noinline))

struct decoded_cpu {
	struct cpu_context context;
	bool present;
};

/* What changes with every event. The loop works on a copy, which stays in registers. */
struct position {
	const uint8_t *next_op;
	uint64_t time;
	unsigned int previous_class;
	uint32_t cpu, earlier_cpu;
};

struct decoder {
	const struct stream_info *info;
	struct key_frame *seen;
	struct decoded_cpu *cpus; /* one more than cpu_limit, which stands for all beyond it */
	uint32_t cpu_limit;

	uint8_t op_classes[OP_MASK + 1];

	struct position position;
	const uint8_t *ops_end;
	struct cursor listed_cpus, references, counts, general;
	struct delay_span {
		const uint64_t *at, *end;
	} delay_spans[DELAY_COLUMNS];
	bool failed;

	uint64_t wanted_ns;
	uint32_t slot, number_count;
	uint32_t numbers[MAX_CHUNK_EVENTS]; /* an event adds at most one */
	uint64_t delays[MAX_CHUNK_EVENTS];
};

enum outcome {
	DECODED,
	SKIPPED, /* a later version knows it */
	INVALID
};

struct decoder *decoder_new(const struct stream_info *info, struct key_frame *seen)
{
	struct decoder *decoder = xcalloc(1, sizeof(*decoder));

	decoder->info = info;
	decoder->seen = seen;
	decoder->cpu_limit = (uint32_t)info->machine.cpu_limit;
	decoder->cpus = xcalloc(decoder->cpu_limit + 1, sizeof(*decoder->cpus));
	FOR_EACH_CPU(cpu, &info->machine.present)
		decoder->cpus[cpu].present = true;
	for (unsigned int action = 0; action <= OP_MASK; action++)
		decoder->op_classes[action] = (uint8_t)op_class(action);
	return decoder;
}

void decoder_free(struct decoder *decoder)
{
	if (decoder)
		free(decoder->cpus);
	free(decoder);
}

static bool read_delays(struct decoder *decoder, const struct cursor *columns)
{
	struct delay_reader reader = {
		.tables = columns[COLUMN_DELAY_TABLES],
		.bits = columns[COLUMN_DELAY_BITS],
	};
	size_t count = 0;

	for (size_t i = 0; i < DELAY_COLUMNS; i++) {
		struct cursor codes = columns[COLUMN_DELAY_CODES + i];
		uint64_t *first = &decoder->delays[count];

		count += cursor_left(&codes);
		if (count > MAX_CHUNK_EVENTS || !delays_read(&reader, codes, first))
			return false;
		decoder->delay_spans[i] = (struct delay_span){first, &decoder->delays[count]};
	}
	return count == cursor_left(&columns[COLUMN_OPS]);
}

void decoder_start(struct decoder *decoder, const struct cursor *columns, uint64_t start_time)
{
	decoder->position =
		(struct position){.next_op = columns[COLUMN_OPS].at, .time = start_time};
	decoder->ops_end = columns[COLUMN_OPS].end;
	decoder->listed_cpus = columns[COLUMN_CPUS];
	decoder->references = columns[COLUMN_NUMBERS];
	decoder->counts = columns[COLUMN_COUNTS];
	decoder->general = columns[COLUMN_GENERAL];
	decoder->failed = !read_delays(decoder, columns);
	decoder->wanted_ns = decoder->slot = decoder->number_count = 0;
	for (size_t cpu = 0; cpu < decoder->cpu_limit; cpu++)
		decoder->cpus[cpu].context = (struct cpu_context){0};
}

static struct decoded_cpu *cpu_at(struct decoder *decoder, uint64_t cpu)
{
	return &decoder->cpus[MIN(cpu, decoder->cpu_limit)];
}

static inline uint32_t read_number(struct decoder *decoder)
{
	uint64_t reference = cursor_varint(&decoder->references);

	if (reference - 1 < decoder->number_count && !decoder->references.failed)
		return decoder->numbers[reference - 1];
	uint64_t number = cursor_varint(&decoder->general);

	decoder->failed |= reference || number > UINT32_MAX || decoder->references.failed ||
			   decoder->general.failed;
	return decoder->numbers[decoder->number_count++] = (uint32_t)number;
}

static inline uint32_t read_thread(struct decoder *decoder, const struct cpu_context *context,
				   unsigned int op)
{
	unsigned int source = op % 4;

	return source == THREAD_LISTED ? read_number(decoder) : context->guesses[source];
}

static bool is_about_a_cpu(const struct event *event)
{
	if (event->kind == EVENT_TOTAL)
		return event->total.kind >= TOTAL_FREQUENCY_NS;
	return event->kind <= EVENT_FREQUENCY_LIMITS || event->kind == EVENT_STATE_RUNNABLE ||
	       event->kind == EVENT_STATE_FREQUENCY || event->kind == EVENT_STATE_LIMITS ||
	       event->kind == EVENT_CPU_OFFLINE;
}

static bool has_valid_cpu(struct decoder *decoder, const struct event *event)
{
	bool is_gap = event->kind == EVENT_GAP_BEGIN || event->kind == EVENT_GAP_END;

	if (cpu_at(decoder, event->cpu)->present)
		return true;
	return !is_about_a_cpu(event) && (event->cpu == EVERY_CPU || (!event->cpu && !is_gap));
}

static bool has_valid_payload(struct decoder *decoder, const struct event *event)
{
	switch (event->kind) {
	case EVENT_SWITCH:
		return event->state <= LEAVES_DEAD;
	case EVENT_MIGRATE:
		return cpu_at(decoder, event->from_cpu)->present;
	case EVENT_IDLE:
		return event->idle_state >= IDLE_EXIT && event->idle_state < MAX_IDLE_STATES;
	case EVENT_COUNT:
		return event->tid < decoder->info->counters.slot_count;
	case EVENT_TOTAL:
		return event->total.kind < TOTAL_IDLE_NS ||
		       event->total.kind > TOTAL_IDLE_REJECTIONS ||
		       event->total.key < MAX_IDLE_STATES;
	default:
		return true;
	}
}

static enum outcome accept_event(struct decoder *decoder, const struct event *event)
{
	if (decoder->failed || !has_valid_cpu(decoder, event) || !has_valid_payload(decoder, event))
		return INVALID;
	key_frame_note(decoder->seen, event);
	return DECODED;
}

static OUT_OF_LINE enum outcome read_count(struct decoder *decoder, struct event *event)
{
	struct cursor *in = &decoder->counts;

	event->kind = EVENT_COUNT;
	event->tid = decoder->slot += (uint32_t)unzigzag(cursor_varint(in));
	event->count.value = cursor_varint(in);
	event->count.wanted_ns = decoder->wanted_ns += unzigzag(cursor_varint(in));
	event->count.running_ns = event->count.wanted_ns - unzigzag(cursor_varint(in));
	return in->failed ? INVALID : accept_event(decoder, event);
}

static OUT_OF_LINE enum outcome read_general(struct decoder *decoder, struct event *event)
{
	event->tid = read_number(decoder);
	uint64_t kind = cursor_varint(&decoder->general);

	event->kind = (uint16_t)kind;
	record_read(&decoder->general, event_fields(kind), event);
	if (decoder->general.failed)
		return INVALID;
	if (kind == EVENT_TOTAL)
		event->total.kind = total_kind_loaded(event->total.kind);
	if (kind >= EVENT_KIND_COUNT ||
	    (kind == EVENT_TOTAL && event->total.kind >= TOTAL_KIND_COUNT))
		return SKIPPED;
	if (kind == EVENT_SWITCH)
		context_switch(&cpu_at(decoder, event->cpu)->context, event->next_tid);
	return accept_event(decoder, event);
}

static OUT_OF_LINE enum outcome read_migration(struct decoder *decoder, struct cpu_context *context,
					       unsigned int action, struct event *event)
{
	uint64_t from_cpu = cursor_varint(&decoder->listed_cpus);
	const struct decoded_cpu *from = cpu_at(decoder, from_cpu);

	event->kind = EVENT_MIGRATE;
	event->from_cpu = (uint32_t)from_cpu;
	event->tid = context->guesses[THREAD_ARRIVED] =
		read_thread(decoder, &from->context, action);
	return from->present && !decoder->listed_cpus.failed ? DECODED : INVALID;
}

/* Fills in an event that has its time and CPU. */
static inline enum outcome read_action(struct decoder *decoder, struct decoded_cpu *cpu,
				       unsigned int action, struct event *event)
{
	struct cpu_context *context = &cpu->context;

	if (action < OP_WAKEUP) {
		event->kind = EVENT_SWITCH;
		event->tid = context->running;
		event->state = action / 4;
		event->next_tid = read_thread(decoder, context, action);
		context_switch(context, event->next_tid);
	} else if (action < OP_IDLE_EXIT) {
		event->kind = EVENT_WAKEUP;
		event->tid = context->guesses[THREAD_ARRIVED] =
			read_thread(decoder, context, action);
	} else if (action < OP_IDLE_ENTER + MAX_IDLE_STATES) {
		event->kind = EVENT_IDLE;
		event->idle_state = (int32_t)action - OP_IDLE_ENTER;
	} else if (action == OP_FREQUENCY) {
		event->kind = EVENT_FREQUENCY;
		event->khz = read_number(decoder);
	} else if (action == OP_COUNT) {
		return read_count(decoder, event);
	} else if (action == OP_GENERAL) {
		return read_general(decoder, event);
	} else if (action / 4 != OP_MIGRATE / 4 ||
		   read_migration(decoder, context, action, event) == INVALID) {
		return INVALID;
	}
	return cpu->present && !decoder->failed ? DECODED : INVALID;
}

static inline bool read_cpu(struct decoder *decoder, struct position *at, unsigned int op)
{
	uint32_t cpu = at->cpu;

	at->cpu = op < CPU_EARLIER ? cpu : at->earlier_cpu;
	at->earlier_cpu = op < CPU_EARLIER ? at->earlier_cpu : cpu;
	if (op < CPU_LISTED)
		return true;
	uint64_t listed = cursor_varint(&decoder->listed_cpus);

	at->cpu = (uint32_t)listed;
	return !(op & CPU_EARLIER) && listed <= EVERY_CPU && !decoder->listed_cpus.failed;
}

static inline enum outcome read_event(struct decoder *decoder, struct position *at,
				      struct event *event)
{
	unsigned int op = *at->next_op++, class = decoder->op_classes[op & OP_MASK];
	struct delay_span *delays =
		&decoder->delay_spans[delay_column(op, class, at->previous_class)];

	if (UNLIKELY(delays->at == delays->end || !read_cpu(decoder, at, op)))
		return INVALID;
	uint64_t delay = *delays->at++;

	at->previous_class = class;
	at->time += delay;
	if (UNLIKELY((delay | at->time) >= TIME_LIMIT))
		return INVALID;
	event->time = at->time;
	event->cpu = (uint16_t)at->cpu;
	return read_action(decoder, cpu_at(decoder, at->cpu), op & OP_MASK, event);
}

size_t decoder_next(struct decoder *decoder, struct event *restrict events, size_t room)
{
	struct position at = decoder->position;
	struct event *event = events;

	while (event == events && at.next_op < decoder->ops_end && !decoder->failed) {
		const uint8_t *end =
			at.next_op + MIN(room, (size_t)(decoder->ops_end - at.next_op));

		while (at.next_op < end) {
			event->tid = 0;
			event->count = (struct count){0};
			enum outcome outcome = read_event(decoder, &at, event);

			if (UNLIKELY(outcome == INVALID)) {
				decoder->failed = true;
				break;
			}
			if (outcome == DECODED)
				event++;
		}
	}
	decoder->position = at;
	return (size_t)(event - events);
}

bool decoder_failed(const struct decoder *decoder)
{
	return decoder->failed;
}
