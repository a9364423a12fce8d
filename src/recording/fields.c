#include "recording/fields.h"

#include <limits.h>

#include "base/memory.h"
#include "base/text.h"

static void write_text(struct buffer *out, const char *text, size_t length)
{
	buffer_varint(out, length);
	buffer_append(out, text, length);
}

static void write_cpus(struct buffer *out, const struct cpuset *cpus)
{
	char bitmap[MAX_CPUS / 8] = {0};
	size_t size = 0;

	FOR_EACH_CPU(cpu, cpus) {
		size = (size_t)cpu / 8 + 1;
		bitmap[size - 1] = (char)(bitmap[size - 1] | 1 << cpu % 8);
	}
	write_text(out, bitmap, size);
}

static void write_field(struct buffer *out, const struct field *field, const void *value)
{
	uint64_t bits;

	switch (field->type) {
	case FIELD_FLAG:
		buffer_varint(out, *(const bool *)value);
		break;
	case FIELD_INT:
		buffer_varint(out, zigzag((uint64_t)(*(const int *)value)));
		break;
	case FIELD_U32:
		buffer_varint(out, *(const uint32_t *)value);
		break;
	case FIELD_U64:
	case FIELD_REAL:
		memcpy(&bits, value, sizeof(bits));
		buffer_varint(out, bits);
		break;
	case FIELD_TEXT:
		write_text(out, value, strnlen(value, field->size - 1));
		break;
	case FIELD_STRING: {
		const char *string = *(char *const *)value;

		buffer_varint(out, string != NULL);
		if (string)
			write_text(out, string, strlen(string));
		break;
	}
	case FIELD_CPUS:
		write_cpus(out, value);
		break;
	case FIELD_END:
		break;
	}
}

void record_write(struct buffer *out, const struct field *fields, const void *object)
{
	size_t start = out->size;

	for (; fields->type != FIELD_END; fields++)
		write_field(out, fields, (const char *)object + fields->offset);
	buffer_prefix_size(out, start);
}

static uint32_t read_u32(struct cursor *in)
{
	uint64_t number = cursor_varint(in);

	in->failed |= number > UINT32_MAX;
	return (uint32_t)number;
}

static void read_text(struct cursor *in, char *array, size_t size)
{
	struct cursor text = cursor_take_sized(in);

	memset(array, 0, size);
	memcpy(array, text.at, MIN(cursor_left(&text), size - 1));
}

static void read_string(struct cursor *in, char **string)
{
	free(TAKE(*string));
	if (!cursor_varint(in))
		return;
	struct cursor text = cursor_take_sized(in);

	*string = xstrndup((const char *)text.at, cursor_left(&text));
}

static void read_cpus(struct cursor *in, struct cpuset *cpus)
{
	struct cursor bitmap = cursor_take_sized(in);

	*cpus = (struct cpuset){0};
	for (size_t i = 0; i < MAX_CPUS / 8 && cursor_left(&bitmap); i++)
		cpus->words[i / 8] |= (uint64_t)cursor_byte(&bitmap) << 8 * (i % 8);
	in->failed |= cursor_left(&bitmap) > 0;
}

static void read_field(struct cursor *in, const struct field *field, void *value)
{
	uint64_t bits;

	switch (field->type) {
	case FIELD_FLAG:
		*(bool *)value = cursor_varint(in) != 0;
		break;
	case FIELD_INT:
		*(int *)value = (int)unzigzag(read_u32(in));
		break;
	case FIELD_U32:
		*(uint32_t *)value = read_u32(in);
		break;
	case FIELD_U64:
	case FIELD_REAL:
		bits = cursor_varint(in);
		memcpy(value, &bits, sizeof(bits));
		break;
	case FIELD_TEXT:
		read_text(in, value, field->size);
		break;
	case FIELD_STRING:
		read_string(in, value);
		break;
	case FIELD_CPUS:
		read_cpus(in, value);
		break;
	case FIELD_END:
		break;
	}
}

void record_read(struct cursor *in, const struct field *fields, void *object)
{
	struct cursor record = cursor_take_sized(in);

	for (; fields->type != FIELD_END && cursor_left(&record); fields++)
		read_field(&record, fields, (char *)object + fields->offset);
	in->failed |= record.failed;
}

#define LIMITS_FIELDS FIELDS(FIELD(event, limits.lowest_khz), FIELD(event, limits.highest_khz))

static const struct field *const payloads[EVENT_KIND_COUNT] = {
	[EVENT_SWITCH] = FIELDS(FIELD(event, next_tid), FIELD(event, state)),
	[EVENT_MIGRATE] = FIELDS(FIELD(event, from_cpu)),
	[EVENT_IDLE] = FIELDS(FIELD(event, idle_state)),
	[EVENT_FREQUENCY] = FIELDS(FIELD(event, khz)),
	[EVENT_FREQUENCY_LIMITS] = LIMITS_FIELDS,
	[EVENT_FORK] = FIELDS(FIELD(event, fork.parent_tid), FIELD(event, fork.same_process)),
	[EVENT_EXEC] = FIELDS(FIELD(event, old_tid)),
	[EVENT_THREAD_NAME] = FIELDS(FIELD(event, name)),
	[EVENT_THREAD_PROCESS] = FIELDS(FIELD(event, pid)),
	[EVENT_STATE_FREQUENCY] = FIELDS(FIELD(event, khz)),
	[EVENT_STATE_LIMITS] = LIMITS_FIELDS,
	[EVENT_SNAPSHOT_END] = FIELDS(FIELD(event, lists_threads)),
	[EVENT_WINDOW_CLOSE] = FIELDS(FIELD(event, cut_short)),
	[EVENT_COUNT] = FIELDS(FIELD(event, count.value), FIELD(event, count.wanted_ns),
			       FIELD(event, count.running_ns)),
	[EVENT_TOTAL] = FIELDS(FIELD(event, total.kind), FIELD(event, total.key),
			       FIELD(event, total.value)),
};

const struct field *event_fields(uint64_t kind)
{
	static const struct field none = {.type = FIELD_END};

	return kind < EVENT_KIND_COUNT && payloads[kind] ? payloads[kind] : &none;
}
