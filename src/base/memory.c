#include "base/memory.h"

#include <string.h>

static void *checked(void *allocation)
{
	if (!allocation)
		abort();
	return allocation;
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

char *xvasprintf(const char *format, va_list arguments)
{
	char *text;

	return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	char *text;

	FORMAT_ARGUMENTS(text, format);
	return text;
}

/* The capacity is the next power of two, so it need not be stored. */
void *array_make_room(void *array, size_t count, size_t size)
{
	if ((count & (count - 1)) == 0)
		array = xreallocarray(array, count * 2, size);
	memset((char *)array + count * size, 0, size);
	return array;
}

void strings_free(char **strings)
{
	for (char **each = strings; each && *each; each++)
		free(*each);
	free(strings);
}
