#include "base/error.h"

#include <string.h>

#include "base/memory.h"

struct error *error_new(const char *format, ...)
{
	struct error *err = xcalloc(1, sizeof(*err));

	FORMAT_ARGUMENTS(err->message, format);
	return err;
}

struct error *error_errno(int errnum, const char *format, ...)
{
	AUTO_FREE char *action = NULL;

	FORMAT_ARGUMENTS(action, format);
	struct error *err = error_new("%s: %s", action, strerror(errnum));
	err->errnum = errnum;
	return err;
}

struct error *error_wrap(struct error *err, const char *format, ...)
{
	if (!err)
		return NULL;
	AUTO_FREE char *cause = err->message;
	AUTO_FREE char *action = NULL;

	FORMAT_ARGUMENTS(action, format);
	err->message = xasprintf("%s: %s", action, cause);
	return err;
}

struct error *error_remedy(struct error *err, const char *format, ...)
{
	if (!err)
		return NULL;
	char *replaced = err->remedy; /* the new text may quote it */

	FORMAT_ARGUMENTS(err->remedy, format);
	free(replaced);
	return err;
}

struct error *error_first(struct error *first, struct error *second)
{
	if (!first)
		return second;
	error_free(second);
	return first;
}

void error_free(struct error *err)
{
	if (!err)
		return;
	free(err->message);
	free(err->remedy);
	free(err);
}
