/* Allocation that aborts rather than fails, growable arrays, and scope-bound cleanup. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/error.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member)                                                        \
	((type *)(void *)((char *)(pointer)-offsetof(type, member)))
/* Three-way comparison for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define ALLOCATES __attribute__((returns_nonnull, warn_unused_result))
void *xcalloc(size_t count, size_t size) ALLOCATES;
void *xreallocarray(void *old, size_t count, size_t size) ALLOCATES;
char *xstrdup(const char *text) ALLOCATES;
char *xstrndup(const char *text, size_t length) ALLOCATES;
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) ALLOCATES;
char *xvasprintf(const char *format, va_list arguments) PRINTF_LIKE(1, 0) ALLOCATES;

/* In a printf-like function: sets `result` to its formatted, allocated text. */
#define FORMAT_ARGUMENTS(result, format)                                                           \
	do {                                                                                       \
		va_list arguments_;                                                                \
		va_start(arguments_, format);                                                      \
		(result) = xvasprintf(format, arguments_);                                         \
		va_end(arguments_);                                                                \
	} while (0)

void *array_make_room(void *array, size_t count, size_t size) ALLOCATES;

/* Adds a zeroed element to an array that only this macro grows, and returns its address. */
#define ARRAY_PUSH(array, count)                                                                   \
	((array) = array_make_room((array), (size_t)(count), sizeof(__typeof__(*(array)))),        \
	 &(array)[(count)++])

/* Frees a NULL-terminated list of allocated strings, and the list. */
void strings_free(char **strings);

static inline void free_cleanup(void *pointer)
{
	free(*(void **)pointer);
}

static inline void strings_cleanup(char ***strings)
{
	strings_free(*strings);
}

/* Closes a descriptor once: it is -1 afterwards. */
static inline void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

#define AUTO_FREE __attribute__((cleanup(free_cleanup)))
#define AUTO_STRINGS __attribute__((cleanup(strings_cleanup)))
#define AUTO_CLOSE __attribute__((cleanup(close_fd)))

/* Takes a pointer out of the care of an AUTO_ variable. */
#define TAKE(pointer)                                                                              \
	({                                                                                         \
		__typeof__(pointer) taken_ = (pointer);                                            \
		(pointer) = NULL;                                                                  \
		taken_;                                                                            \
	})
