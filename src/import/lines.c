#include "import/lines.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "base/memory.h"

#define BUFFER_SIZE (128 * 1024)

struct lines {
	int fd;
	const char *head;
	size_t head_size;
	uint64_t offset;
	bool started, ended;
	char terminator;

	iconv_t utf16; /* NULL for text that is bytes already */
	char *wide;    /* UTF-16 that awaits conversion */
	size_t wide_size;

	char *at, *end;
	char buffer[BUFFER_SIZE + 1];
};

struct lines *lines_new(int fd, const void *head, size_t head_size)
{
	struct lines *lines = xcalloc(1, sizeof(*lines));

	lines->fd = fd;
	lines->head = head;
	lines->head_size = head_size;
	lines->terminator = '\n';
	lines->at = lines->end = lines->buffer;
	return lines;
}

void lines_free(struct lines *lines)
{
	if (lines->utf16)
		iconv_close(lines->utf16);
	free(lines->wide);
	free(lines);
}

uint64_t lines_offset(const struct lines *lines)
{
	return lines->offset;
}

/* Reads `size` bytes unless the input ends first. */
static struct error *read_input(struct lines *lines, char *into, size_t size, size_t *filled)
{
	*filled = MIN(size, lines->head_size);
	if (*filled) {
		memcpy(into, lines->head, *filled);
		lines->head += *filled;
		lines->head_size -= *filled;
	}
	while (*filled < size && !lines->ended) {
		ssize_t got = TEMP_FAILURE_RETRY(read(lines->fd, into + *filled, size - *filled));

		if (got < 0)
			return error_errno(errno, "cannot read it");
		lines->ended = got == 0;
		*filled += (size_t)got;
	}
	lines->offset += *filled;
	return NULL;
}

static struct error *convert(struct lines *lines)
{
	size_t room = (size_t)(lines->buffer + BUFFER_SIZE - lines->end);
	char *from = lines->wide;

	if (iconv(lines->utf16, &from, &lines->wide_size, &lines->end, &room) == (size_t)-1 &&
	    errno != EINVAL)
		return error_errno(errno, "cannot read it as UTF-16");
	memmove(lines->wide, from, lines->wide_size);
	return NULL;
}

/* Half a buffer at a time, which leaves room for a line's start and for UTF-16 to grow. */
static struct error *fill(struct lines *lines)
{
	size_t filled;

	if (!lines->utf16) {
		TRY(read_input(lines, lines->end, BUFFER_SIZE / 2, &filled));
		lines->end += filled;
		return NULL;
	}
	TRY(read_input(lines, lines->wide + lines->wide_size, BUFFER_SIZE / 2 - lines->wide_size,
		       &filled));
	lines->wide_size += filled;
	return convert(lines);
}

static struct error *start_utf16(struct lines *lines)
{
	iconv_t utf16 = iconv_open("UTF-8", "UTF-16");

	if ((intptr_t)utf16 == -1)
		return error_remedy(error_errno(errno, "cannot read it as UTF-16"),
				    "save it as UTF-8");
	lines->utf16 = utf16;
	lines->wide = xcalloc(BUFFER_SIZE / 2, 1);
	lines->wide_size = (size_t)(lines->end - lines->buffer);
	memcpy(lines->wide, lines->buffer, lines->wide_size);
	lines->end = lines->buffer;
	return convert(lines);
}

static struct error *start(struct lines *lines)
{
	lines->started = true;
	TRY(fill(lines));
	if (!memcmp(lines->buffer, "\xff\xfe", 2) || !memcmp(lines->buffer, "\xfe\xff", 2))
		TRY(start_utf16(lines));
	else if (!memcmp(lines->buffer, "\xef\xbb\xbf", 3))
		lines->at += 3;

	size_t size = (size_t)(lines->end - lines->at);
	if (!memchr(lines->at, '\n', size) && memchr(lines->at, '\r', size))
		lines->terminator = '\r';
	return NULL;
}

static char *trim(char *line, char *end)
{
	end = MIN(end, line + MAX_LINE);
	while (end > line && (end[-1] == '\r' || end[-1] == ' ' || end[-1] == '\t'))
		end--;
	*end = '\0';
	return line;
}

struct error *lines_next(struct lines *lines, uint64_t limit, const char **line)
{
	if (!lines->started)
		TRY(start(lines));
	for (;;) {
		size_t left = (size_t)(lines->end - lines->at);
		char *first = lines->at, *end = memchr(first, lines->terminator, left);

		if (end || lines->ended) {
			lines->at = end ? end + 1 : lines->end;
			*line = left ? trim(first, end ? end : lines->end) : NULL;
			return NULL;
		}
		if (lines->offset > limit) {
			*line = NULL;
			return NULL;
		}
		left = MIN(left, MAX_LINE);
		lines->at = memmove(lines->buffer, first, left);
		lines->end = lines->at + left;
		TRY(fill(lines));
	}
}
