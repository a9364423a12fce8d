#include "tape.h"

#include <sys/mman.h>

#include "base/memory.h"
#include "recording/reader.h"

static void require(bool promise)
{
	if (!promise)
		abort();
}

static struct error *begin(struct sink *sink, const struct stream_info *info)
{
	struct tape *tape = CONTAINER_OF(sink, struct tape, sink);

	require(!tape->info);
	tape->info = info;
	return NULL;
}

static struct error *keep(struct sink *sink, const struct event *events, size_t count)
{
	struct tape *tape = CONTAINER_OF(sink, struct tape, sink);

	for (const struct event *event = events; event < events + count; event++) {
		require(tape->info && event->kind < EVENT_KIND_COUNT);
		require(!tape->count || event->time >= tape->events[tape->count - 1].time);
		require(event->cpu < tape->info->machine.cpu_limit || event->cpu == EVERY_CPU);
		require(event->kind != EVENT_COUNT || event->tid < tape->info->counters.slot_count);
		require(event->kind != EVENT_THREAD_NAME || !event->name[THREAD_NAME_SIZE - 1]);
		*ARRAY_PUSH(tape->events, tape->count) = *event;
	}
	return NULL;
}

struct sink *tape_sink(struct tape *tape)
{
	*tape = (struct tape){.sink = {.begin = begin, .events = keep}};
	return &tape->sink;
}

void tape_deinit(struct tape *tape)
{
	free(TAKE(tape->events));
}

const struct event *tape_last(const struct tape *tape, enum event_kind kind)
{
	for (size_t i = tape->count; i-- > 0;)
		if (tape->events[i].kind == kind)
			return &tape->events[i];
	return NULL;
}

struct error *read_recording(const void *bytes, size_t size, size_t piece, struct stream_info *info,
			     struct sink *sink)
{
	struct recording_reader *reader = recording_reader_new(info, sink);
	struct error *err = NULL;

	for (size_t at = 0; at < size && !err; at += piece)
		err = recording_reader_feed(reader, (const char *)bytes + at,
					    MIN(piece, size - at));
	err = err ?: recording_reader_finish(reader);
	recording_reader_free(reader);
	return err;
}

struct buffer write_recording(const struct stream_info *info, const struct event *events,
			      size_t count, size_t per_chunk)
{
	AUTO_CLOSE int fd = memfd_create("recording", MFD_CLOEXEC);
	struct recording_writer *writer = recording_writer_new(fd);
	struct sink *sink = recording_writer_sink(writer);
	struct buffer file = {0};

	require(!sink->begin(sink, info));
	for (size_t at = 0; at < count; at += per_chunk)
		require(!sink->events(sink, events + at, MIN(per_chunk, count - at)) &&
			!recording_writer_flush(writer));
	require(!recording_writer_finish(writer));
	size_t size = (size_t)recording_writer_progress(writer).bytes;

	require(pread(fd, buffer_reserve(&file, size), size, 0) == (ssize_t)size);
	file.size = size;
	recording_writer_free(writer);
	return file;
}
