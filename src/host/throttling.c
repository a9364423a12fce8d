#include "host/throttling.h"

#include <dirent.h>
#include <fcntl.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#define MAX_CGROUPS 256 /* to bound start-up; our own cgroups are always noted */

struct throttling {
	const struct sysroot *root;
	const char *mount;
	bool version1;
	char *location;
	struct baseline {
		char *path;
		uint64_t ns;
	} * baselines;
	size_t count;
	bool incomplete;
};

/* Returns false where the CPU controller is not enabled. */
static bool read_stat(const struct throttling *throttling, const char *path, uint64_t *ns,
		      bool *limited)
{
	AUTO_FREE char *text =
		sysroot_read(throttling->root, "%s%s/cpu.stat", throttling->mount, path);
	const char *time =
		keyed_value(text, throttling->version1 ? "throttled_time" : "throttled_usec");
	const char *periods = keyed_value(text, "nr_periods");

	*ns = time ? strtoull(time, NULL, 10) * (throttling->version1 ? 1 : NS_PER_US) : 0;
	*limited = periods && *periods != '0';
	return time;
}

static bool note(struct throttling *throttling, const char *path)
{
	struct baseline *baseline = ARRAY_PUSH(throttling->baselines, throttling->count);
	bool limited;

	baseline->path = xstrdup(path);
	return read_stat(throttling, path, &baseline->ns, &limited);
}

static int is_cgroup(const struct dirent *entry)
{
	return entry->d_type == DT_DIR && !text_equal(entry->d_name, ".") &&
	       !text_equal(entry->d_name, "..");
}

static void note_children(struct throttling *throttling, const char *path)
{
	AUTO_FREE char *folder = xasprintf("%s%s", throttling->mount, path);
	AUTO_FREE struct dirent **entries = NULL;
	int count = scandirat(throttling->root->fd, folder, &entries, is_cgroup, NULL);

	for (int i = 0; i < count; i++) {
		AUTO_FREE char *child = xasprintf("%s/%s", path, entries[i]->d_name);

		throttling->incomplete |= throttling->count >= MAX_CGROUPS;
		if (!throttling->incomplete && note(throttling, child))
			note_children(throttling, child);
		free(entries[i]);
	}
}

/* Turns "/a/b" into "/a", and that into "", the root. Returns false at the root. */
static bool go_up(char *path)
{
	char *slash = strrchr(path, '/');

	if (slash)
		*slash = '\0';
	return slash;
}

void throttling_locate(struct throttling *throttling, pid_t pid)
{
	AUTO_FREE char *text = sysroot_read(throttling->root, "proc/%d/cgroup", pid);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		strsep(&line, ":");
		AUTO_FREE char *controllers = xasprintf(",%s,", line ? strsep(&line, ":") : "?");

		/* Version 1 shows an exiting process in the root, so that is no news. */
		if (!line || !strstr(controllers, throttling->version1 ? ",cpu," : ",,") ||
		    text_equal(line, "/"))
			continue;
		free(throttling->location);
		throttling->location = xstrdup(line);
	}
}

struct throttling *throttling_begin(const struct sysroot *root)
{
	struct throttling *throttling = xcalloc(1, sizeof(*throttling));

	throttling->root = root;
	throttling->version1 = sysroot_exists(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us");
	throttling->mount = throttling->version1 ? "sys/fs/cgroup/cpu" : "sys/fs/cgroup";
	throttling->location = xstrdup("");
	throttling_locate(throttling, getpid());

	AUTO_FREE char *path = xstrdup(throttling->location);
	do
		note(throttling, path);
	while (go_up(path));
	note_children(throttling, "");
	return throttling;
}

bool throttling_since(const struct throttling *throttling, uint64_t *ns)
{
	AUTO_FREE char *path = xstrdup(throttling->location);
	bool any_limit = false;

	*ns = 0;
	do {
		uint64_t now, before = 0; /* for a cgroup made since */
		bool limited, noted = false;

		if (!read_stat(throttling, path, &now, &limited) || !limited)
			continue;
		for (size_t i = 0; i < throttling->count && !noted; i++) {
			noted = text_equal(throttling->baselines[i].path, path);
			before = noted ? throttling->baselines[i].ns : 0;
		}
		if ((!noted && throttling->incomplete) || now < before)
			return false;
		*ns += now - before;
		any_limit = true;
	} while (go_up(path));
	return any_limit;
}

void throttling_free(struct throttling *throttling)
{
	if (!throttling)
		return;
	for (size_t i = 0; i < throttling->count; i++)
		free(throttling->baselines[i].path);
	free(throttling->baselines);
	free(throttling->location);
	free(throttling);
}
