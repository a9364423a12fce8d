/* A chunk on disk: a header that can be found again after damage, and a checksummed zstd frame. */
#pragma once

#include <zstd.h>

#include "base/cursor.h"
#include "base/error.h"
#include "recording/buffer.h"

/* A zeroed one is ready for use. */
struct chunk_packer {
	ZSTD_CCtx *zstd;
};

/* Appends a chunk whose content is the parts, one after another. */
struct error *chunk_pack(struct chunk_packer *packer, const struct buffer *head,
			 const struct buffer *parts, size_t part_count, struct buffer *out);
void chunk_packer_deinit(struct chunk_packer *packer);

/* A zeroed one is ready for use. */
struct chunk_scanner {
	ZSTD_DCtx *zstd;
	struct buffer input, content;
	size_t consumed;
};

enum chunk_result {
	CHUNK_SOUND,
	CHUNK_CORRUPT, /* bytes that are no sound chunk were passed over */
	CHUNK_INCOMPLETE,
};

void chunk_scanner_feed(struct chunk_scanner *scanner, const void *bytes, size_t size);

/* The content lasts until the next call, and has DELAY_BITS_SLACK readable bytes after it. */
enum chunk_result chunk_scan(struct chunk_scanner *scanner, struct cursor *content);
void chunk_scanner_deinit(struct chunk_scanner *scanner);
