/* Steps through text that ends in a zero. A step that fails leaves the position as it was. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline const char *skip_blanks(const char *at)
{
	while (*at == ' ' || *at == '\t')
		at++;
	return at;
}

static inline const char *skip_word(const char *at)
{
	while (*at && *at != ' ')
		at++;
	return at;
}

/* Goes back over a run of characters from `low` to `high`, but not past `start`. */
static inline const char *back_over(const char *start, const char *at, char low, char high)
{
	while (at > start && at[-1] >= low && at[-1] <= high)
		at--;
	return at;
}

static inline bool scan_text(const char **at, const char *text)
{
	size_t length = 0;

	for (; text[length]; length++)
		if ((*at)[length] != text[length])
			return false;
	*at += length;
	return true;
}

/* Decimal digits, at most 18 of them. */
static inline bool scan_number(const char **at, uint64_t *number)
{
	uint64_t value = 0;
	size_t length = 0;

	for (; is_digit((*at)[length]); length++)
		value = value * 10 + (uint64_t)((*at)[length] - '0');
	if (length == 0 || length > 18)
		return false;
	*at += length;
	*number = value;
	return true;
}

static inline bool scan_u32(const char **at, uint32_t *number)
{
	const char *after = *at;
	uint64_t value;

	if (!scan_number(&after, &value) || value > UINT32_MAX)
		return false;
	*at = after;
	*number = (uint32_t)value;
	return true;
}

/* A key and the number that follows it. */
static inline bool scan_field(const char **at, const char *key, uint32_t *number)
{
	const char *after = *at;

	if (!scan_text(&after, key) || !scan_u32(&after, number))
		return false;
	*at = after;
	return true;
}
