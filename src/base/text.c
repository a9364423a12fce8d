#include "base/text.h"

#include <ctype.h>
#include <stdint.h>

#include "base/memory.h"

#define STRAY_BYTE UINT32_MAX

void text_copy(char *buffer, size_t size, const char *text)
{
	size_t length = strnlen(text, size - 1);

	memcpy(buffer, text, length);
	memset(buffer + length, 0, size - length);
}

void text_append(char **text, const char *format, ...)
{
	AUTO_FREE char *more = NULL;
	size_t length = *text ? strlen(*text) : 0;

	FORMAT_ARGUMENTS(more, format);
	*text = xreallocarray(*text, length + strlen(more) + 1, 1);
	memcpy(*text + length, more, strlen(more) + 1);
}

/* Reads one character and returns its length. Bare boards have no locale for mbrtowc to use. */
static size_t decode(const char *text, uint32_t *character)
{
	static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t code = bytes[0] & (0xffU >> (length + 1));

	*character = bytes[0] < 0x80 ? bytes[0] : STRAY_BYTE;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 1;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 1;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < lowest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 1;
	*character = code;
	return length;
}

static char *replace(const char *text, bool (*unwanted)(uint32_t), const char *replacement)
{
	char *copy = xcalloc(strlen(text) + 1, strlen(replacement));

	for (char *end = copy; *text;) {
		uint32_t character;
		size_t length = decode(text, &character);

		end = unwanted(character) ? stpcpy(end, replacement) : mempcpy(end, text, length);
		text += length;
	}
	return copy;
}

static bool is_stray(uint32_t character)
{
	return character == STRAY_BYTE;
}

/* Includes the marks that reverse the direction of the text after them. */
static bool is_control(uint32_t c)
{
	return is_stray(c) || c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069);
}

char *text_valid_utf8(const char *text)
{
	return replace(text, is_stray, "\xef\xbf\xbd");
}

char *text_printable(const char *text)
{
	return replace(text, is_control, "?");
}

static int columns_of(uint32_t c)
{
	if (c >= 0x300 && c < 0x370)
		return 0;
	bool wide = (c >= 0x2e80 && c < 0xd7a4) || (c >= 0xff01 && c <= 0xff60) ||
		    (c >= 0x1f300 && c < 0x40000);
	return wide ? 2 : 1;
}

int text_width(const char *text)
{
	int width = 0;

	for (uint32_t character; *text; width += columns_of(character))
		text += decode(text, &character);
	return width;
}

size_t text_fit(const char *text, int columns)
{
	size_t used = 0;

	while (text[used]) {
		uint32_t character;
		size_t length = decode(text + used, &character);

		columns -= columns_of(character);
		if (columns < 0)
			break;
		used += length;
	}
	return used;
}

static int edit_distance(const char *a, const char *b)
{
	size_t length = strlen(b);
	AUTO_FREE int *row = xcalloc(length + 1, sizeof(*row));

	for (size_t j = 0; j <= length; j++)
		row[j] = (int)j;
	for (; *a; a++) {
		int diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			bool differs =
				tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
			int substituted = diagonal + differs;
			int inserted = MIN(row[j], row[j - 1]) + 1;

			diagonal = row[j];
			row[j] = MIN(substituted, inserted);
		}
	}
	return row[length];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	int distance = edit_distance(nearest->typed, name);

	if (nearest->best[0] && distance >= nearest->distance)
		return;
	TEXT_COPY(nearest->best, name);
	nearest->distance = distance;
}
