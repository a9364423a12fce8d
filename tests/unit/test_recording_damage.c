/* Recordings that are cut, damaged, invalid or from a later version. */
#include "analysis/analysis.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "recording/chunk.h"
#include "recording/clip.h"
#include "recording/format.h"
#include "recording/info.h"
#include "support/rota.h"
#include "support/tape.h"
#include "support/unit.h"

#define MILLISECONDS 40
#define PER_CHUNK 150
#define PREAMBLE_SIZE (RECORDING_MAGIC_SIZE + 1)
#define INFO_CHUNKS 2

static struct stream_info rota;
static struct tape original;
static struct buffer file;
static size_t chunk_at[64], chunk_count; /* the last entry is the file's size */

static int record_rota(void **state)
{
	struct sink *sink = tape_sink(&original);

	(void)state;
	rota_describe(&rota);
	assert_ok(sink->begin(sink, &rota) ?: rota_open(sink));
	for (uint64_t millisecond = 0; millisecond < MILLISECONDS; millisecond++)
		assert_ok(rota_work(sink, millisecond));
	assert_ok(rota_close(sink, MILLISECONDS));
	file = write_recording(&rota, original.events, original.count, PER_CHUNK);

	for (chunk_at[0] = PREAMBLE_SIZE; chunk_at[chunk_count] < file.size; chunk_count++) {
		struct cursor size =
			cursor_over(file.bytes + chunk_at[chunk_count] + CHUNK_MARKER_SIZE, 4);

		chunk_at[chunk_count + 1] =
			chunk_at[chunk_count] + CHUNK_HEADER_SIZE + cursor_u32(&size);
	}
	return 0;
}

struct replay {
	struct stream_info info;
	struct tape tape;
	struct error *err;
	struct analysis *analysis;
	const struct summary *summary;
};

static void replay_deinit(struct replay *replay)
{
	analysis_free(replay->analysis);
	error_free(replay->err);
	tape_deinit(&replay->tape);
	stream_info_deinit(&replay->info);
}
#define AUTO_REPLAY __attribute__((cleanup(replay_deinit)))

static void play(struct replay *replay, const void *bytes, size_t size)
{
	replay->err = read_recording(bytes, size, 97, &replay->info, tape_sink(&replay->tape));
	if (replay->err)
		return;
	replay->analysis = analysis_new(&(struct analysis_options){0});
	struct sink *sink = analysis_sink(replay->analysis);

	assert_ok(sink->begin(sink, &replay->info));
	assert_ok(sink->events(sink, replay->tape.events, replay->tape.count));
	replay->summary = analysis_findings(replay->analysis).summary;
}

static void a_cut_keeps_every_whole_chunk(void **state)
{
	(void)state;
	for (size_t size = 0, whole = 0; size <= file.size; size++) {
		AUTO_REPLAY struct replay replay = {0};

		whole += size == chunk_at[whole + 1];
		play(&replay, file.bytes, size);
		if (whole <= INFO_CHUNKS) {
			assert_string_equal(replay.err->message,
					    "it ends before anything was measured");
			continue;
		}
		size_t kept = MIN((whole - INFO_CHUNKS) * PER_CHUNK, original.count);

		assert_ok(replay.err);
		assert_int_equal(replay.summary->cut_short, kept < original.count);
		assert_int_equal(replay.tape.count, kept + replay.summary->cut_short);
		assert_memory_equal(replay.tape.events, original.events,
				    kept * sizeof(struct event));
		assert_int_equal(replay.summary->totals[TOTAL_DAMAGED_CHUNKS], 0);
	}
}

static uint64_t time_of_event(size_t count)
{
	return count ? original.events[MIN(count, original.count) - 1].time : ROTA_START;
}

/* `first` and `count` are of the chunks of events that were lost. */
static void assert_bridged(const struct summary *summary, size_t first, size_t count)
{
	uint64_t gap =
		time_of_event((first + count) * PER_CHUNK) - time_of_event(first * PER_CHUNK);
	const struct histogram *steady = &summary->cpus[0].time[CPU_FREQUENCY];

	assert_int_equal(summary->duration_ns, MILLISECONDS * NS_PER_MS);
	assert_false(summary->cut_short);
	assert_int_equal(summary->totals[TOTAL_DAMAGED_CHUNKS], count);
	assert_int_equal(summary->repairs, 0);
	assert_int_equal(histogram_get(steady, LEVEL_UNKNOWN), gap);
	assert_int_equal(histogram_from(steady, 0), summary->duration_ns - gap);
	assert_int_equal(histogram_get(&summary->cpus[3].time[CPU_IDLE], LEVEL_OFFLINE),
			 summary->duration_ns - gap);
	assert_in_range(histogram_get(&summary->cpus[1].time[CPU_DEPTH], LEVEL_UNKNOWN), gap,
			gap + 2 * NS_PER_MS);
	assert_int_equal(summary->counts[2].count.value, 1000 * MILLISECONDS);
}

static void a_changed_byte_costs_one_chunk_at_most(void **state)
{
	(void)state;
	for (size_t at = PREAMBLE_SIZE, chunk = 0; at < file.size; at++) {
		AUTO_REPLAY struct replay replay = {0};

		chunk += at == chunk_at[chunk + 1];
		file.bytes[at] ^= 0x5a;
		play(&replay, file.bytes, file.size);
		file.bytes[at] ^= 0x5a;
		assert_ok(replay.err);
		if (replay.summary->totals[TOTAL_DAMAGED_CHUNKS]) {
			assert_in_range(chunk, INFO_CHUNKS, chunk_count - 2);
			assert_bridged(replay.summary, chunk - INFO_CHUNKS, 1);
			continue;
		}
		/* A copy, the closing chunk, or bits of zstd's that mean nothing. */
		assert_int_equal(replay.tape.count, original.count);
		assert_memory_equal(replay.tape.events, original.events,
				    original.count * sizeof(struct event));
	}
}

static void append_chunks(struct buffer *out, size_t first, size_t end)
{
	size_t from = first ? chunk_at[first] : 0;

	buffer_append(out, file.bytes + from, chunk_at[end] - from);
}

static void missing_and_repeated_chunks_are_noticed(void **state)
{
	AUTO_BUFFER struct buffer edited = {0};
	AUTO_REPLAY struct replay replay = {0};

	(void)state;
	append_chunks(&edited, 0, INFO_CHUNKS + 1);
	append_chunks(&edited, INFO_CHUNKS, INFO_CHUNKS + 1);
	append_chunks(&edited, INFO_CHUNKS + 3, chunk_count);
	play(&replay, edited.bytes, edited.size);
	assert_ok(replay.err);
	assert_bridged(replay.summary, 1, 2);
}

static void joined_recordings_are_refused(void **state)
{
	AUTO_BUFFER struct buffer edited = {0};
	AUTO_REPLAY struct replay replay = {0};

	(void)state;
	append_chunks(&edited, 0, chunk_count);
	append_chunks(&edited, 0, chunk_count);
	play(&replay, edited.bytes, edited.size);
	assert_non_null(strstr(replay.err->remedy, "cannot be joined"));
}

/* Records the rota with one more event in its second chunk. */
static void play_with(struct replay *replay, struct event extra)
{
	AUTO_FREE struct event *events = xcalloc(original.count + 1, sizeof(*events));
	size_t at = PER_CHUNK + 5;

	memcpy(events, original.events, at * sizeof(*events));
	memcpy(events + at + 1, original.events + at, (original.count - at) * sizeof(*events));
	events[at] = extra;
	events[at].time = events[at - 1].time;
	AUTO_BUFFER struct buffer edited =
		write_recording(&rota, events, original.count + 1, PER_CHUNK);

	play(replay, edited.bytes, edited.size);
	assert_ok(replay->err);
}

static void events_out_of_range_are_damage(void **state)
{
	const struct event invalid[] = {
		{.kind = EVENT_WAKEUP, .cpu = 4, .tid = 1},
		{.kind = EVENT_SWITCH, .cpu = EVERY_CPU},
		{.kind = EVENT_SWITCH, .state = LEAVES_DEAD + 1},
		{.kind = EVENT_MIGRATE, .from_cpu = 4},
		{.kind = EVENT_IDLE, .idle_state = MAX_IDLE_STATES},
		{.kind = EVENT_IDLE, .idle_state = -2},
		{.kind = EVENT_GAP_END, .cpu = 4},
		{.kind = EVENT_TOTAL, .total = {.kind = TOTAL_IDLE_NS, .key = MAX_IDLE_STATES}},
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(invalid); i++) {
		AUTO_REPLAY struct replay replay = {0};

		play_with(&replay, invalid[i]);
		assert_int_equal(replay.summary->totals[TOTAL_DAMAGED_CHUNKS], 1);
		assert_int_equal(replay.summary->duration_ns, MILLISECONDS * NS_PER_MS);
	}
}

static void events_of_a_later_version_are_skipped(void **state)
{
	const struct event later[] = {
		{.kind = EVENT_KIND_COUNT, .tid = 9},
		{.kind = EVENT_TOTAL, .total.kind = TOTAL_KIND_COUNT},
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(later); i++) {
		AUTO_REPLAY struct replay replay = {0};

		play_with(&replay, later[i]);
		assert_int_equal(replay.tape.count, original.count);
	}
}

static void records_and_chunks_of_a_later_version_are_skipped(void **state)
{
	/* A record with tag 99, and the target "t" with a second field. */
	static const char more[] = "\x63\x02??\x09\x04\x01\x01t\x07";
	AUTO_BUFFER struct buffer edited = {0}, info = {0}, unknown = {0};
	AUTO_REPLAY struct replay replay = {0};
	struct chunk_packer packer = {0};

	(void)state;
	buffer_varint(&info, CHUNK_INFO);
	info_write(&info, &rota);
	buffer_append(&info, more, sizeof(more) - 1);
	buffer_varint(&unknown, 99);
	append_chunks(&edited, 0, 0);
	assert_ok(chunk_pack(&packer, &info, NULL, 0, &edited));
	assert_ok(chunk_pack(&packer, &unknown, NULL, 0, &edited));
	append_chunks(&edited, INFO_CHUNKS, chunk_count);
	chunk_packer_deinit(&packer);

	play(&replay, edited.bytes, edited.size);
	assert_ok(replay.err);
	assert_int_equal(replay.tape.count, original.count);
	assert_string_equal(replay.info.counters.targets[0], "t");
}

static void a_clip_moves_the_window_and_keeps_the_rest(void **state)
{
	struct tape tape;
	struct clip clip = {.next = tape_sink(&tape), .from_ns = 12345678, .to_ns = 23456789};
	struct sink *sink = clip_sink(&clip);

	(void)state;
	assert_ok(sink->begin(sink, &rota) ?: sink->events(sink, original.events, original.count));
	assert_int_equal(tape.count, original.count);
	assert_int_equal(tape_last(&tape, EVENT_WINDOW_OPEN)->time, ROTA_START + clip.from_ns);
	assert_int_equal(tape_last(&tape, EVENT_WINDOW_CLOSE)->time, ROTA_START + clip.to_ns);
	tape_deinit(&tape);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cut_keeps_every_whole_chunk),
		cmocka_unit_test(a_changed_byte_costs_one_chunk_at_most),
		cmocka_unit_test(missing_and_repeated_chunks_are_noticed),
		cmocka_unit_test(joined_recordings_are_refused),
		cmocka_unit_test(events_out_of_range_are_damage),
		cmocka_unit_test(events_of_a_later_version_are_skipped),
		cmocka_unit_test(records_and_chunks_of_a_later_version_are_skipped),
		cmocka_unit_test(a_clip_moves_the_window_and_keeps_the_rest),
	};

	return cmocka_run_group_tests(tests, record_rota, NULL);
}
