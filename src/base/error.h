/* Errors are values: NULL is success, and whoever ends up with one prints or frees it. */
#pragma once

struct error {
	int errnum;    /* the errno behind it, or 0 */
	char *message; /* what failed and why, on one line */
	char *remedy;  /* what to do about it, or NULL; may span lines */
};

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

struct error *error_new(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));

/* The message is "<format>: <description of errnum>". */
struct error *error_errno(int errnum, const char *format, ...) PRINTF_LIKE(2, 3)
	__attribute__((returns_nonnull));

/* Puts "<format>: " before the message. Returns err; NULL stays NULL. */
struct error *error_wrap(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets the remedy. Returns err; NULL stays NULL. */
struct error *error_remedy(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Returns the first error that is not NULL and frees the other. */
struct error *error_first(struct error *first, struct error *second);

void error_free(struct error *err);

static inline void error_cleanup(struct error **err)
{
	error_free(*err);
}
#define AUTO_ERROR __attribute__((cleanup(error_cleanup)))

/* Returns from the calling function if the call fails. */
#define TRY(call)                                                                                  \
	do {                                                                                       \
		struct error *tried_ = (call);                                                     \
		if (tried_)                                                                        \
			return tried_;                                                             \
	} while (0)
