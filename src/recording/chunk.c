#include "recording/chunk.h"

#include <string.h>

#include "base/memory.h"
#include "recording/delays.h"
#include "recording/format.h"

#define COMPRESSION_LEVEL 1

/* A part this large gets a zstd block, and so a Huffman table, of its own. */
#define OWN_BLOCK_FROM 128

static struct error *compress(ZSTD_CCtx *zstd, const struct buffer *part, ZSTD_EndDirective then,
			      struct buffer *out)
{
	ZSTD_inBuffer input = {.src = part->bytes, .size = part->size};
	size_t left;

	do {
		ZSTD_outBuffer output = {.size = ZSTD_CStreamOutSize()};

		output.dst = buffer_reserve(out, output.size);
		left = ZSTD_compressStream2(zstd, &output, &input, then);
		if (ZSTD_isError(left))
			return error_new("cannot compress: %s", ZSTD_getErrorName(left));
		out->size += output.pos;
	} while (input.pos < input.size || (left && then != ZSTD_e_continue));
	return NULL;
}

static struct error *compress_parts(ZSTD_CCtx *zstd, const struct buffer *head,
				    const struct buffer *parts, size_t part_count,
				    struct buffer *out)
{
	const struct buffer *part = head;

	for (size_t i = 0; i < part_count; part = &parts[i++]) {
		bool apart = part->size >= OWN_BLOCK_FROM || parts[i].size >= OWN_BLOCK_FROM;

		TRY(compress(zstd, part, apart ? ZSTD_e_flush : ZSTD_e_continue, out));
	}
	return compress(zstd, part, ZSTD_e_end, out);
}

struct error *chunk_pack(struct chunk_packer *packer, const struct buffer *head,
			 const struct buffer *parts, size_t part_count, struct buffer *out)
{
	size_t content_size = head->size, start = out->size;

	for (size_t i = 0; i < part_count; i++)
		content_size += parts[i].size;
	if (ZSTD_compressBound(content_size) > MAX_CHUNK_BYTES)
		return error_new("a chunk of %zu bytes is more than the format allows",
				 content_size);
	if (!packer->zstd && !(packer->zstd = ZSTD_createCCtx()))
		abort();
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_checksumFlag, 1);
	ZSTD_CCtx_setPledgedSrcSize(packer->zstd, content_size);

	buffer_reserve(out, CHUNK_HEADER_SIZE);
	out->size += CHUNK_HEADER_SIZE;
	TRY(compress_parts(packer->zstd, head, parts, part_count, out));

	uint32_t frame_size = (uint32_t)(out->size - start - CHUNK_HEADER_SIZE);

	out->size = start;
	buffer_append(out, CHUNK_MARKER, CHUNK_MARKER_SIZE);
	buffer_u32(out, frame_size);
	buffer_u32(out, ~frame_size);
	out->size += frame_size;
	return NULL;
}

void chunk_packer_deinit(struct chunk_packer *packer)
{
	ZSTD_freeCCtx(TAKE(packer->zstd));
}

void chunk_scanner_feed(struct chunk_scanner *scanner, const void *bytes, size_t size)
{
	struct buffer *input = &scanner->input;

	if (scanner->consumed) {
		input->size -= scanner->consumed;
		memmove(input->bytes, input->bytes + scanner->consumed, input->size);
		scanner->consumed = 0;
	}
	buffer_append(input, bytes, size);
}

static bool decompress(struct chunk_scanner *scanner, struct cursor frame, struct cursor *content)
{
	unsigned long long claimed = ZSTD_getFrameContentSize(frame.at, cursor_left(&frame));

	if (claimed > MAX_CHUNK_BYTES)
		return false;
	if (!scanner->zstd && !(scanner->zstd = ZSTD_createDCtx()))
		abort();
	size_t size = (size_t)claimed;
	uint8_t *bytes = buffer_reserve(&scanner->content, size + DELAY_BITS_SLACK);

	memset(bytes + size, 0, DELAY_BITS_SLACK);
	*content = cursor_over(bytes, size);
	return ZSTD_decompressDCtx(scanner->zstd, bytes, size, frame.at, cursor_left(&frame)) ==
	       size;
}

enum chunk_result chunk_scan(struct chunk_scanner *scanner, struct cursor *content)
{
	size_t size = scanner->input.size - scanner->consumed;

	if (size < CHUNK_HEADER_SIZE)
		return CHUNK_INCOMPLETE;
	const uint8_t *start = scanner->input.bytes + scanner->consumed;
	struct cursor in = cursor_over(start + CHUNK_MARKER_SIZE, size - CHUNK_MARKER_SIZE);
	uint32_t frame_size = cursor_u32(&in);

	if (memcmp(start, CHUNK_MARKER, CHUNK_MARKER_SIZE) != 0 || cursor_u32(&in) != ~frame_size ||
	    frame_size > MAX_CHUNK_BYTES) {
		const uint8_t *next = memmem(start + 1, size - 1, CHUNK_MARKER, CHUNK_MARKER_SIZE);

		/* The last bytes may be the first of a marker. */
		scanner->consumed += next ? (size_t)(next - start) : size - (CHUNK_MARKER_SIZE - 1);
		return CHUNK_CORRUPT;
	}
	struct cursor frame = cursor_take(&in, frame_size);

	if (frame.failed)
		return CHUNK_INCOMPLETE;
	/* A corrupt frame is passed over whole, so that no byte is decompressed twice. */
	scanner->consumed += CHUNK_HEADER_SIZE + frame_size;
	return decompress(scanner, frame, content) ? CHUNK_SOUND : CHUNK_CORRUPT;
}

void chunk_scanner_deinit(struct chunk_scanner *scanner)
{
	ZSTD_freeDCtx(TAKE(scanner->zstd));
	buffer_deinit(&scanner->input);
	buffer_deinit(&scanner->content);
}
