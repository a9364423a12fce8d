#include "recording/reader.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "recording/chunk.h"
#include "recording/decoder.h"
#include "recording/info.h"

#define BATCH 256
#define MAX_RUBBISH_MIB 256

struct recording_reader {
	struct stream_info *info;
	struct sink *sink;
	size_t preamble_read; /* of the magic and the version */
	struct chunk_scanner scanner;
	struct decoder *decoder; /* NULL until the description has been read */
	struct key_frame seen, stated;
	uint64_t sequence, time; /* of the chunk that is due, and of the last event */
	bool corrupt;		 /* something was passed over since the last good chunk */
	bool ended;
	uint64_t fed, fed_at_sound_chunk;
};

bool recording_recognise(const void *head, size_t size)
{
	return size && memcmp(head, RECORDING_MAGIC, MIN(size, RECORDING_MAGIC_SIZE)) == 0;
}

struct recording_reader *recording_reader_new(struct stream_info *info, struct sink *sink)
{
	struct recording_reader *reader = xcalloc(1, sizeof(*reader));

	reader->info = info;
	reader->sink = sink;
	return reader;
}

void recording_reader_free(struct recording_reader *reader)
{
	if (!reader)
		return;
	chunk_scanner_deinit(&reader->scanner);
	decoder_free(reader->decoder);
	key_frame_deinit(&reader->seen);
	key_frame_deinit(&reader->stated);
	free(reader);
}

static struct error *read_preamble(struct recording_reader *reader, struct cursor *in)
{
	for (; reader->preamble_read <= RECORDING_MAGIC_SIZE && cursor_left(in);
	     reader->preamble_read++) {
		uint8_t byte = cursor_byte(in);

		if (reader->preamble_read < RECORDING_MAGIC_SIZE) {
			if (byte != (uint8_t)RECORDING_MAGIC[reader->preamble_read])
				return error_new("it is not a recording");
		} else if (byte != RECORDING_VERSION) {
			return error_remedy(error_new("its format is version %u, and this cpudwell "
						      "reads version %u",
						      byte, RECORDING_VERSION),
					    "use a cpudwell as new as the one that made it");
		}
	}
	return NULL;
}

static struct error *read_info(struct recording_reader *reader, struct cursor *content)
{
	if (!info_read(content, reader->info)) {
		stream_info_deinit(reader->info);
		reader->corrupt = true;
		return NULL;
	}
	key_frame_init(&reader->seen, reader->info);
	key_frame_init(&reader->stated, reader->info);
	reader->decoder = decoder_new(reader->info, &reader->seen);
	return reader->sink->begin(reader->sink, reader->info);
}

static bool split_columns(struct cursor *content, struct cursor *columns)
{
	uint64_t count = cursor_varint(content);
	struct cursor sizes = *content;

	for (uint64_t i = 0; i < count && !content->failed; i++)
		cursor_varint(content);
	for (size_t i = 0; i < COLUMN_COUNT; i++)
		columns[i] = cursor_take(content, cursor_varint(&sizes));
	return count >= COLUMN_COUNT && !content->failed;
}

static struct error *read_events(struct recording_reader *reader, struct cursor *content)
{
	struct cursor columns[COLUMN_COUNT];
	struct event batch[BATCH];
	size_t count;

	reader->corrupt = !split_columns(content, columns);
	if (reader->corrupt)
		return NULL;
	decoder_start(reader->decoder, columns, reader->time);
	while ((count = decoder_next(reader->decoder, batch, BATCH))) {
		reader->time = batch[count - 1].time;
		TRY(reader->sink->events(reader->sink, batch, count));
	}
	reader->corrupt = decoder_failed(reader->decoder);
	return NULL;
}

/*
 * Sequence numbers tell what is missing. A chunk that cannot follow the last one is passed over
 * like any other damage, and a chunk that proves invalid does not use up its number.
 */
static struct error *read_numbered(struct recording_reader *reader, uint64_t type,
				   struct cursor *content)
{
	uint64_t sequence = cursor_varint(content), time = cursor_varint(content);
	struct cursor key_frame = cursor_take_sized(content);
	bool follows_damage = sequence > reader->sequence;

	if (content->failed || sequence < reader->sequence || sequence > UINT32_MAX ||
	    time < reader->time || time >= TIME_LIMIT ||
	    (follows_damage && !key_frame_read(key_frame, &reader->stated))) {
		reader->corrupt = true;
		return NULL;
	}
	if (follows_damage) {
		struct damage damage = {.to = time, .chunks = sequence - reader->sequence};

		/* With nothing read yet, start where the window does. */
		damage.from = reader->time ?: MIN(reader->stated.opened_at, time);
		TRY(key_frame_bridge(&reader->seen, &reader->stated, damage, reader->sink));
	}
	reader->time = time;
	reader->corrupt = false;
	if (type == CHUNK_END) {
		info_read_measures(content, reader->info);
		reader->ended = true;
	} else {
		TRY(read_events(reader, content));
	}
	reader->sequence = sequence + !reader->corrupt;
	return NULL;
}

static struct error *read_chunk(struct recording_reader *reader, struct cursor *content)
{
	uint64_t type = cursor_varint(content);

	if (reader->ended)
		return error_remedy(error_new("more chunks follow the end of the recording"),
				    "recordings cannot be joined; report on each by itself");
	if (type == CHUNK_INFO && !reader->decoder)
		return read_info(reader, content);
	if (type != CHUNK_EVENTS && type != CHUNK_END)
		return NULL;
	if (!reader->decoder)
		return error_new("its description of the machine is damaged");
	return read_numbered(reader, type, content);
}

struct error *recording_reader_feed(struct recording_reader *reader, const void *bytes, size_t size)
{
	struct cursor in = cursor_over(bytes, size), content;
	enum chunk_result result;

	TRY(read_preamble(reader, &in));
	chunk_scanner_feed(&reader->scanner, in.at, cursor_left(&in));
	reader->fed += size;
	while ((result = chunk_scan(&reader->scanner, &content)) != CHUNK_INCOMPLETE) {
		reader->corrupt |= result == CHUNK_CORRUPT;
		if (result == CHUNK_CORRUPT)
			continue;
		reader->fed_at_sound_chunk = reader->fed;
		TRY(read_chunk(reader, &content));
	}
	if (reader->fed - reader->fed_at_sound_chunk <= MAX_RUBBISH_MIB << 20)
		return NULL;
	return error_remedy(error_new("%d MiB in a row are damaged", MAX_RUBBISH_MIB),
			    "to read the part before: head -c %" PRIu64 " FILE | cpudwell report -",
			    reader->fed_at_sound_chunk);
}

struct error *recording_reader_finish(struct recording_reader *reader)
{
	if (!reader->seen.openings)
		return error_new("it %s before anything was measured",
				 reader->corrupt ? "is damaged" : "ends");
	if (!reader->seen.open)
		return NULL;
	struct event last[] = {
		event_total(reader->time, TOTAL_DAMAGED_CHUNKS, 0, 0, 1),
		event_at(reader->time, EVENT_WINDOW_CLOSE, 0, 0),
	};
	size_t skipped = reader->corrupt ? 0 : 1;

	last[1].cut_short = true;
	return reader->sink->events(reader->sink, last + skipped, ARRAY_SIZE(last) - skipped);
}
