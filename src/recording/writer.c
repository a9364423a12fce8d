#include "recording/writer.h"

#include <errno.h>

#include "base/memory.h"
#include "recording/chunk.h"
#include "recording/encoder.h"
#include "recording/info.h"
#include "recording/key_frame.h"

struct recording_writer {
	struct sink sink;
	int fd;
	const struct stream_info *info;
	struct encoder *encoder;
	struct key_frame state;
	struct chunk_packer packer;
	struct buffer head, output;
	uint64_t sequence, time;
	size_t event_count; /* in the chunk that is being filled */
	struct recording_progress progress;
	bool stopped;
	struct error *failure;
};

static struct error *write_output(struct recording_writer *writer)
{
	for (size_t done = 0; done < writer->output.size;) {
		ssize_t written =
			write(writer->fd, writer->output.bytes + done, writer->output.size - done);

		if (written < 0)
			return error_errno(errno, "cannot write");
		done += (size_t)written;
		writer->progress.bytes += (size_t)written;
	}
	writer->output.size = 0;
	return NULL;
}

/* Writes the head and the parts as a chunk. */
static void write_chunk(struct recording_writer *writer, const struct buffer *parts, size_t count)
{
	if (writer->stopped)
		return;
	writer->failure = chunk_pack(&writer->packer, &writer->head, parts, count, &writer->output)
				  ?: write_output(writer);
	writer->stopped = writer->failure != NULL;
}

static void start_head(struct recording_writer *writer, enum chunk_type type)
{
	struct buffer *head = &writer->head;

	head->size = 0;
	buffer_varint(head, type);
	buffer_varint(head, writer->sequence++);
	buffer_varint(head, writer->time);
	size_t start = head->size;

	key_frame_write(head, &writer->state);
	buffer_prefix_size(head, start);
}

static void write_events(struct recording_writer *writer)
{
	if (!writer->event_count)
		return;
	const struct buffer *columns = encoder_finish(writer->encoder);

	buffer_varint(&writer->head, COLUMN_COUNT);
	for (size_t i = 0; i < COLUMN_COUNT; i++)
		buffer_varint(&writer->head, columns[i].size);
	write_chunk(writer, columns, COLUMN_COUNT);
	encoder_reset(writer->encoder);
	writer->event_count = 0;
}

static struct error *begin(struct sink *sink, const struct stream_info *info)
{
	struct recording_writer *writer = CONTAINER_OF(sink, struct recording_writer, sink);

	writer->info = info;
	writer->encoder = encoder_new(info->machine.cpu_limit);
	key_frame_init(&writer->state, info);
	writer->failure = info_check_limits(info);
	writer->stopped = writer->failure != NULL;
	if (writer->stopped)
		return NULL;

	buffer_append(&writer->output, RECORDING_MAGIC, RECORDING_MAGIC_SIZE);
	buffer_byte(&writer->output, RECORDING_VERSION);
	buffer_varint(&writer->head, CHUNK_INFO);
	info_write(&writer->head, info);
	/* Nothing else can be read without it, so it stands twice. */
	write_chunk(writer, NULL, 0);
	write_chunk(writer, NULL, 0);
	return NULL;
}

static struct error *add_events(struct sink *sink, const struct event *events, size_t count)
{
	struct recording_writer *writer = CONTAINER_OF(sink, struct recording_writer, sink);

	for (const struct event *event = events; event < events + count && !writer->stopped;
	     event++) {
		if (!writer->sequence)
			writer->time = event->time;
		if (!writer->event_count)
			start_head(writer, CHUNK_EVENTS);
		encoder_add(writer->encoder, event, event->time - writer->time);
		if (key_frame_needs(event))
			key_frame_note(&writer->state, event);
		writer->time = event->time;
		writer->progress.hits += event_is_hit(event) && writer->state.open;
		if (++writer->event_count == MAX_CHUNK_EVENTS)
			write_events(writer);
	}
	return NULL;
}

struct recording_writer *recording_writer_new(int fd)
{
	struct recording_writer *writer = xcalloc(1, sizeof(*writer));

	writer->sink = (struct sink){.begin = begin, .events = add_events};
	writer->fd = fd;
	return writer;
}

void recording_writer_free(struct recording_writer *writer)
{
	if (!writer)
		return;
	encoder_free(writer->encoder);
	key_frame_deinit(&writer->state);
	chunk_packer_deinit(&writer->packer);
	buffer_deinit(&writer->head);
	buffer_deinit(&writer->output);
	error_free(writer->failure);
	free(writer);
}

struct sink *recording_writer_sink(struct recording_writer *writer)
{
	return &writer->sink;
}

struct error *recording_writer_flush(struct recording_writer *writer)
{
	write_events(writer);
	return TAKE(writer->failure);
}

struct error *recording_writer_finish(struct recording_writer *writer)
{
	write_events(writer);
	start_head(writer, CHUNK_END);
	info_write_measures(&writer->head, writer->info);
	write_chunk(writer, NULL, 0);
	writer->stopped = true;
	return TAKE(writer->failure);
}

struct recording_progress recording_writer_progress(const struct recording_writer *writer)
{
	struct recording_progress progress = writer->progress;

	if (!writer->state.open)
		progress.window_ns = writer->state.closed_at - writer->state.opened_at;
	return progress;
}
