#include "perf/counter_targets.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>

#include "base/memory.h"
#include "base/text.h"

static int compare_tids(const void *a, const void *b)
{
	return COMPARE(*(const pid_t *)a, *(const pid_t *)b);
}

/* A thread that was named twice would be counted twice. */
static void sort_unique(struct thread_list *list)
{
	size_t kept = 0;

	qsort(list->tids, list->count, sizeof(*list->tids), compare_tids);
	for (size_t i = 0; i < list->count; i++)
		if (!kept || list->tids[kept - 1] != list->tids[i])
			list->tids[kept++] = list->tids[i];
	list->count = kept;
}

struct error *attached_threads(const struct sysroot *root, const struct counter_options *options,
			       struct thread_list *out)
{
	for (size_t i = 0; i < options->attached_count; i++) {
		pid_t id = options->attached[i];

		if (!sysroot_exists(root, "proc/%d/task", id))
			return error_errno(ESRCH, "cannot attach to %d", id);
		if (options->attached_threads) {
			*ARRAY_PUSH(out->tids, out->count) = id;
			continue;
		}
		AUTO_STRINGS char **names = sysroot_list(root, "proc/%d/task", id);

		for (char **name = names; *name; name++)
			*ARRAY_PUSH(out->tids, out->count) = (pid_t)strtol(*name, NULL, 10);
	}
	if (!out->count)
		return error_errno(ESRCH, "cannot attach to %d", options->attached[0]);
	sort_unique(out);
	return NULL;
}

bool thread_list_includes(const struct thread_list *list, const struct thread_list *other)
{
	for (size_t i = 0; i < other->count; i++)
		if (!bsearch(&other->tids[i], list->tids, list->count, sizeof(pid_t), compare_tids))
			return false;
	return true;
}

char *thread_label(const struct sysroot *root, pid_t tid)
{
	char name[THREAD_NAME_SIZE];

	sysroot_text(root, name, sizeof(name), "proc/%d/comm", tid);
	return xasprintf("%s-%d", name, tid);
}

/* The controller is in cgroup2 unless a version 1 hierarchy has claimed it. */
static char *find_hierarchy(const struct sysroot *root)
{
	AUTO_FREE char *table = sysroot_read(root, "proc/self/mounts");
	FILE *mounts = table ? fmemopen(table, strlen(table), "r") : NULL;
	char *path = NULL;

	for (struct mntent *mount; mounts && (mount = getmntent(mounts));) {
		bool claimed =
			text_equal(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event");

		if (claimed || (!path && text_equal(mount->mnt_type, "cgroup2"))) {
			free(path);
			path = xstrdup(mount->mnt_dir);
		}
	}
	if (mounts)
		fclose(mounts);
	return path;
}

struct error *cgroup_open(const struct sysroot *root, const char *name, int *fd)
{
	AUTO_FREE char *hierarchy = find_hierarchy(root);

	if (!hierarchy)
		return error_remedy(
			error_new("cannot count cgroup '%s': no cgroups are mounted", name),
			"mount -t cgroup2 none /sys/fs/cgroup");
	AUTO_FREE char *path = text_starts_with(name, hierarchy)
				       ? xasprintf(".%s", name)
				       : xasprintf(".%s/%s", hierarchy, name);

	*fd = openat(root->fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (*fd >= 0)
		return NULL;
	return error_remedy(error_errno(errno, "cannot count cgroup '%s'", name),
			    "name a directory below %s; /proc/PID/cgroup gives a process's",
			    hierarchy);
}
