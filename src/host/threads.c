#include "host/threads.h"

#include <ctype.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"

#define INITIAL_PID_NAMESPACE_INODE 0xeffffffcU

enum stat_field {
	FIELD_STATE = 3,
	FIELD_PARENT = 4,
	FIELD_CPU = 39
};

bool thread_stat_parse(const char *text, struct listed_thread *out)
{
	/* The name may itself hold brackets and spaces. */
	const char *name = strchr(text, '('), *at = strrchr(text, ')');

	if (!name || !at || at < name)
		return false;
	out->tid = (pid_t)strtol(text, NULL, 10);
	memset(out->name, 0, sizeof(out->name));
	memcpy(out->name, name + 1, MIN((size_t)(at - name - 1), sizeof(out->name) - 1));
	for (int field = FIELD_STATE; field <= FIELD_CPU; field++) {
		at = strchr(at, ' ');
		if (!at)
			return false;
		at++;
		if (field == FIELD_STATE)
			out->state = *at;
		else if (field == FIELD_PARENT)
			out->parent_pid = (pid_t)strtol(at, NULL, 10);
	}
	out->cpu = (int)strtol(at, NULL, 10);
	return true;
}

static bool read_live(const struct sysroot *root, pid_t pid, pid_t tid, struct listed_thread *out)
{
	AUTO_FREE char *text = sysroot_read(root, "proc/%d/task/%d/stat", pid, tid);

	out->pid = pid;
	return text && thread_stat_parse(text, out) && out->state != 'Z' && out->state != 'X';
}

bool thread_is_alive(const struct sysroot *root, pid_t tid)
{
	struct listed_thread thread;

	return read_live(root, tid, tid, &thread);
}

struct listed_thread *threads_scan(const struct sysroot *root, size_t *count)
{
	AUTO_STRINGS char **processes = sysroot_list(root, "proc");
	struct listed_thread *threads = NULL, thread;

	*count = 0;
	for (char **process = processes; *process; process++) {
		if (!isdigit((unsigned char)**process))
			continue;
		pid_t pid = (pid_t)strtol(*process, NULL, 10);
		AUTO_STRINGS char **tids = sysroot_list(root, "proc/%d/task", pid);

		for (char **tid = tids; *tid; tid++)
			if (read_live(root, pid, (pid_t)strtol(*tid, NULL, 10), &thread))
				*ARRAY_PUSH(threads, *count) = thread;
	}
	return threads;
}

bool thread_ids_are_global(const struct sysroot *root)
{
	struct stat status;

	if (fstatat(root->fd, "proc/self/ns/pid", &status, 0) == 0)
		return status.st_ino == INITIAL_PID_NAMESPACE_INODE;
	return sysroot_exists(root, "proc/self"); /* a kernel without PID namespaces */
}
