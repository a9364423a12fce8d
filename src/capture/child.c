#include "capture/child.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/memory.h"

#define STATUS_NOT_RUNNABLE 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128

static bool redirect(const int *stdio)
{
	for (int fd = 0; stdio && fd <= STDERR_FILENO; fd++)
		if (stdio[fd] >= 0 && (dup2(stdio[fd], fd) < 0 || fcntl(fd, F_SETFD, 0) != 0))
			return false;
	return true;
}

static bool become(const struct identity *identity)
{
	if (!identity)
		return true;
	if (identity->name) {
		setenv("USER", identity->name, 1);
		setenv("LOGNAME", identity->name, 1);
	}
	if (identity->home)
		setenv("HOME", identity->home, 1);
	return setgroups(identity->group_count, identity->groups) == 0 &&
	       setgid(identity->gid) == 0 && setuid(identity->uid) == 0;
}

static void __attribute__((noreturn))
run(int channel, const struct launch *launch, const struct identity *identity,
    const struct inheritance *inheritance)
{
	char go;

	inheritance_restore(inheritance);
	if (read(channel, &go, 1) != 1)
		_exit(STATUS_NOT_RUNNABLE);
	if (redirect(launch->stdio) && become(identity))
		execvp(launch->argv[0], launch->argv);

	int errnum = errno;

	send(channel, &errnum, sizeof(errnum), MSG_NOSIGNAL);
	_exit(errnum == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE);
}

struct error *child_fork(const struct launch *launch, const struct identity *identity,
			 const struct inheritance *inheritance, struct child *out)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return error_errno(errno, "cannot start %s", launch->argv[0]);
	AUTO_CLOSE int theirs = ends[1];
	pid_t pid = fork();

	if (pid == 0) {
		close(ends[0]);
		run(theirs, launch, identity, inheritance);
	}
	*out = NO_CHILD;
	out->channel = ends[0];
	out->pid = MAX(pid, 0);
	if (pid < 0)
		return error_errno(errno, "cannot start %s", launch->argv[0]);
	out->program = xstrdup(launch->argv[0]);
	return NULL;
}

struct error *child_release(struct child *child)
{
	int errnum = 0;

	/* exec closes the other end, so we read nothing unless it fails. */
	send(child->channel, "", 1, MSG_NOSIGNAL);
	ssize_t got = TEMP_FAILURE_RETRY(read(child->channel, &errnum, sizeof(errnum)));
	close_fd(&child->channel);
	if (got != sizeof(errnum))
		return NULL;
	child_reap(child);
	if (errnum == ENOENT)
		return error_remedy(error_new("cannot run %s: command not found", child->program),
				    "check the name and PATH; shell syntax needs sh -c '...'");
	return error_errno(errnum, "cannot run %s", child->program);
}

bool child_has_exited(const struct child *child)
{
	siginfo_t info = {0};

	return child->pid &&
	       waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
	       info.si_pid;
}

void child_reap(struct child *child)
{
	int status = 0;

	TEMP_FAILURE_RETRY(wait4(child->pid, &status, 0, &child->usage));
	child->pid = 0;
	child->exit_status =
		WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

void child_deinit(struct child *child)
{
	bool held = child->channel >= 0;

	if (held)
		shutdown(child->channel, SHUT_RDWR);
	close_fd(&child->channel);
	if (held && child->pid)
		child_reap(child);
	free(child->program);
	*child = NO_CHILD;
}
