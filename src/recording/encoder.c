#include "recording/encoder.h"

#include <string.h>

#include "base/memory.h"
#include "model/machine.h"
#include "recording/delays.h"
#include "recording/fields.h"

#define NUMBER_BUCKET_BITS 13

struct encoder {
	struct buffer columns[COLUMN_COUNT];
	int cpu_limit;
	struct cpu_context *contexts;

	struct history {
		unsigned int op_class;
		uint16_t cpu, earlier_cpu;
		uint32_t slot;
		uint64_t wanted_ns;
		uint32_t number_count;
		/* A collision only means that a number is listed twice. */
		struct known_number {
			uint32_t number, reference;
		} numbers[1 << NUMBER_BUCKET_BITS];
		size_t event_count, column_sizes[DELAY_COLUMNS];
	} history;

	uint64_t delays[MAX_CHUNK_EVENTS], by_column[MAX_CHUNK_EVENTS];
	uint8_t delay_columns[MAX_CHUNK_EVENTS];
};

struct encoder *encoder_new(int cpu_limit)
{
	struct encoder *encoder = xcalloc(1, sizeof(*encoder));

	encoder->cpu_limit = cpu_limit;
	encoder->contexts = xcalloc((size_t)cpu_limit, sizeof(*encoder->contexts));
	return encoder;
}

void encoder_free(struct encoder *encoder)
{
	if (!encoder)
		return;
	for (size_t i = 0; i < COLUMN_COUNT; i++)
		buffer_deinit(&encoder->columns[i]);
	free(encoder->contexts);
	free(encoder);
}

/* Thread ids and frequencies are spelled out once in a chunk, and then referred to. */
static void write_number(struct encoder *encoder, uint32_t number)
{
	struct known_number *known =
		&encoder->history.numbers[number * 0x9e3779b1U >> (32 - NUMBER_BUCKET_BITS)];

	if (known->reference && known->number == number) {
		buffer_varint(&encoder->columns[COLUMN_NUMBERS], known->reference);
		return;
	}
	*known = (struct known_number){number, ++encoder->history.number_count};
	buffer_varint(&encoder->columns[COLUMN_NUMBERS], 0);
	buffer_varint(&encoder->columns[COLUMN_GENERAL], number);
}

static unsigned int write_thread(struct encoder *encoder, const struct cpu_context *context,
				 uint32_t tid)
{
	for (unsigned int source = 0; source < THREAD_LISTED; source++)
		if (context->guesses[source] == tid)
			return source;
	write_number(encoder, tid);
	return THREAD_LISTED;
}

static unsigned int write_cpu(struct encoder *encoder, uint16_t cpu)
{
	struct history *history = &encoder->history;
	bool listed = cpu != history->earlier_cpu;

	if (cpu == history->cpu)
		return CPU_SAME;
	if (listed)
		buffer_varint(&encoder->columns[COLUMN_CPUS], cpu);
	history->earlier_cpu = history->cpu;
	history->cpu = cpu;
	return listed ? CPU_LISTED : CPU_EARLIER;
}

/* Counts come in runs of slots that were read together. */
static unsigned int write_count(struct encoder *encoder, const struct event *event)
{
	struct buffer *out = &encoder->columns[COLUMN_COUNTS];
	struct history *history = &encoder->history;

	buffer_varint(out, zigzag((uint64_t)event->tid - history->slot));
	buffer_varint(out, event->count.value);
	buffer_varint(out, zigzag(event->count.wanted_ns - history->wanted_ns));
	buffer_varint(out, zigzag(event->count.wanted_ns - event->count.running_ns));
	history->slot = event->tid;
	history->wanted_ns = event->count.wanted_ns;
	return OP_COUNT;
}

static unsigned int write_general(struct encoder *encoder, const struct event *event)
{
	struct buffer *out = &encoder->columns[COLUMN_GENERAL];
	struct event stored = *event;

	if (event->kind == EVENT_TOTAL)
		stored.total.kind = total_kind_stored(event->total.kind);
	write_number(encoder, event->tid);
	buffer_varint(out, event->kind);
	record_write(out, event_fields(event->kind), &stored);
	return OP_GENERAL;
}

static unsigned int write_switch(struct encoder *encoder, struct cpu_context *context,
				 const struct event *event)
{
	unsigned int op;

	if (event->tid == context->running && event->state <= LEAVES_DEAD)
		op = OP_SWITCH + 4 * event->state + write_thread(encoder, context, event->next_tid);
	else
		op = write_general(encoder, event);
	context_switch(context, event->next_tid);
	return op;
}

/* Writes all but the time and the CPU, and returns the operation. */
static unsigned int write_action(struct encoder *encoder, const struct event *event)
{
	if (event->kind == EVENT_COUNT)
		return write_count(encoder, event);
	if (event->cpu >= encoder->cpu_limit)
		return write_general(encoder, event);
	struct cpu_context *context = &encoder->contexts[event->cpu];
	unsigned int source;

	switch (event->kind) {
	case EVENT_SWITCH:
		return write_switch(encoder, context, event);
	case EVENT_WAKEUP:
		source = write_thread(encoder, context, event->tid);
		context->guesses[THREAD_ARRIVED] = event->tid;
		return OP_WAKEUP + source;
	case EVENT_MIGRATE:
		if (event->from_cpu >= (uint32_t)encoder->cpu_limit)
			break;
		buffer_varint(&encoder->columns[COLUMN_CPUS], event->from_cpu);
		source = write_thread(encoder, &encoder->contexts[event->from_cpu], event->tid);
		context->guesses[THREAD_ARRIVED] = event->tid;
		return OP_MIGRATE + source;
	case EVENT_IDLE:
		if (event->tid || event->idle_state < IDLE_EXIT ||
		    event->idle_state >= MAX_IDLE_STATES)
			break;
		return (unsigned int)(OP_IDLE_ENTER + event->idle_state);
	case EVENT_FREQUENCY:
		if (event->tid)
			break;
		write_number(encoder, event->khz);
		return OP_FREQUENCY;
	default:
		break;
	}
	return write_general(encoder, event);
}

void encoder_add(struct encoder *encoder, const struct event *event, uint64_t delay)
{
	struct history *history = &encoder->history;
	unsigned int op = write_cpu(encoder, event->cpu);

	op |= write_action(encoder, event);
	buffer_byte(&encoder->columns[COLUMN_OPS], op);

	unsigned int column = delay_column(op, op_class(op), history->op_class);

	history->op_class = op_class(op);
	history->column_sizes[column]++;
	encoder->delay_columns[history->event_count] = (uint8_t)column;
	encoder->delays[history->event_count++] = delay;
}

const struct buffer *encoder_finish(struct encoder *encoder)
{
	const size_t *sizes = encoder->history.column_sizes;
	uint64_t *ends[DELAY_COLUMNS] = {encoder->by_column};
	struct delay_writer writer = {
		.tables = &encoder->columns[COLUMN_DELAY_TABLES],
		.bits = &encoder->columns[COLUMN_DELAY_BITS],
	};

	for (size_t i = 1; i < DELAY_COLUMNS; i++)
		ends[i] = ends[i - 1] + sizes[i - 1];
	for (size_t i = 0; i < encoder->history.event_count; i++)
		*ends[encoder->delay_columns[i]]++ = encoder->delays[i];
	for (size_t i = 0; i < DELAY_COLUMNS; i++)
		delays_write(&writer, ends[i] - sizes[i], sizes[i],
			     &encoder->columns[COLUMN_DELAY_CODES + i]);
	delays_finish(&writer);
	return encoder->columns;
}

void encoder_reset(struct encoder *encoder)
{
	for (size_t i = 0; i < COLUMN_COUNT; i++)
		encoder->columns[i].size = 0;
	memset(encoder->contexts, 0, (size_t)encoder->cpu_limit * sizeof(*encoder->contexts));
	memset(&encoder->history, 0, sizeof(encoder->history));
}
