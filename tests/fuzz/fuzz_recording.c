/* Reads a recording, and takes what comes out through analysis to a printed report. */
#include <string.h>

#include "base/memory.h"
#include "recording/chunk.h"
#include "recording/format.h"
#include "render/json.h"
#include "render/text.h"
#include "report/report.h"
#include "support/random.h"
#include "support/tape.h"

#define PREAMBLE_SIZE (RECORDING_MAGIC_SIZE + 1)
#define ROOM_TO_GROW 64

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static void print_report(const struct analysis *analysis)
{
	static FILE *nowhere;
	struct findings findings = analysis_findings(analysis);
	AUTO_VALUE struct value *report = report_build(&findings, &(struct report_options){0});

	nowhere = nowhere ?: fopen("/dev/null", "w");
	json_write(nowhere, report, JSON_COMPACT);
	text_report(&(struct page){.file = nowhere}, report,
		    &(struct text_options){.thread_rows = 10});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct analysis *analysis = analysis_new(&(struct analysis_options){0});
	struct sink *sink = analysis_sink(analysis);
	struct stream_info info = {0};
	struct tape tape;
	AUTO_ERROR struct error *err = read_recording(data, size, 1000, &info, tape_sink(&tape));

	err = err ?: sink->begin(sink, &info);
	err = err ?: sink->events(sink, tape.events, tape.count);
	if (!err)
		print_report(analysis);
	analysis_free(analysis);
	tape_deinit(&tape);
	stream_info_deinit(&info);
	return 0;
}

/* Packs the sound chunks again, with one of them mutated. Returns false if there was none such. */
static bool mutate_a_chunk(struct chunk_scanner *scanner, uint64_t chosen, struct buffer *out)
{
	static struct chunk_packer packer;
	struct cursor content;
	uint64_t count = 0;

	while (chunk_scan(scanner, &content) == CHUNK_SOUND) {
		AUTO_BUFFER struct buffer copy = {0};

		buffer_append(&copy, content.at, cursor_left(&content));
		buffer_reserve(&copy, ROOM_TO_GROW);
		if (count++ == chosen)
			copy.size =
				LLVMFuzzerMutate(copy.bytes, copy.size, copy.size + ROOM_TO_GROW);
		error_free(chunk_pack(&packer, &copy, NULL, 0, out));
	}
	return count > chosen;
}

/* Checksums would stop nearly every plain mutation before it reached the parsers behind them. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	AUTO_BUFFER struct buffer out = {0};
	struct chunk_scanner scanner = {0};
	size_t preamble = MIN(size, PREAMBLE_SIZE);
	uint64_t state = seed;

	buffer_append(&out, data, preamble);
	chunk_scanner_feed(&scanner, data + preamble, size - preamble);
	bool mutated = mutate_a_chunk(&scanner, random_below(&state, 6), &out);

	chunk_scanner_deinit(&scanner);
	if (!mutated || out.size > max_size)
		return LLVMFuzzerMutate(data, size, max_size);
	memcpy(data, out.bytes, out.size);
	return out.size;
}
