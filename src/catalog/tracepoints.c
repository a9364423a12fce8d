/* SUBSYSTEM:EVENT, where either part may be a glob. */
#include <errno.h>
#include <fnmatch.h>

#include "base/memory.h"
#include "base/text.h"
#include "catalog/resolver.h"
#include "host/tracefs.h"

struct error *catalog_open_tracefs(struct catalog *catalog)
{
	if (catalog->tracefs.fd >= 0)
		return NULL;
	struct error *err = tracefs_open(catalog->root, &catalog->tracefs);

	if (err)
		catalog->tracefs.fd = -1;
	return err;
}

/* A plain name is taken as it is, which spares reading the folder. */
static char **matching_entries(const struct sysroot *tracefs, const char *folder,
			       const char *pattern)
{
	if (!strpbrk(pattern, "*?[")) {
		char **names = xcalloc(2, sizeof(*names));

		names[0] = *pattern && *pattern != '.' ? xstrdup(pattern) : NULL;
		return names;
	}
	char **names = sysroot_list(tracefs, "events/%s", folder), **kept = names;

	for (char **name = names; *name; name++) {
		if (fnmatch(pattern, *name, 0) == 0)
			*kept++ = *name;
		else
			free(*name);
	}
	*kept = NULL;
	return names;
}

static struct error *add_tracepoint(struct catalog *catalog, const char *subsystem,
				    const char *event, const char *modifiers,
				    struct event_list *list)
{
	errno = 0;
	int64_t id = sysroot_number(&catalog->tracefs, -1, "events/%s/%s/id", subsystem, event);

	if (id < 0 && (errno == EACCES || errno == EPERM))
		return error_errno(errno, "cannot read its id in tracefs");
	if (id < 0)
		return NULL;
	AUTO_FREE char *name =
		xasprintf("%s:%s%s%s", subsystem, event, *modifiers ? ":" : "", modifiers);
	struct event_spec *spec = spec_add(list, name);

	spec_add_kernel_event(catalog, spec, "tracepoint", PERF_TYPE_TRACEPOINT, (uint64_t)id);
	/* Narrowed to user mode, it would open and count nothing. */
	spec->levels_given = true;
	return NULL;
}

struct error *resolve_tracepoints(struct catalog *catalog, const struct parsed_event *event,
				  struct event_list *list)
{
	const char *name = event->name.text, *colon = strchr(name, ':');

	if (!colon || strchr(colon + 1, ':'))
		return NULL;
	TRY(catalog_open_tracefs(catalog));
	AUTO_FREE char *pattern = xstrndup(name, (size_t)(colon - name));
	AUTO_STRINGS char **subsystems = matching_entries(&catalog->tracefs, "", pattern);

	for (char **subsystem = subsystems; *subsystem; subsystem++) {
		AUTO_STRINGS char **events =
			matching_entries(&catalog->tracefs, *subsystem, colon + 1);

		/* The tracer's own records have ids too, but are no tracepoints. */
		if (text_equal(*subsystem, "ftrace") && !text_equal(pattern, "ftrace"))
			continue;
		for (char **found = events; *found; found++)
			TRY(add_tracepoint(catalog, *subsystem, *found, event->modifiers, list));
	}
	return NULL;
}
