#include "capture/child.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "base/units.h"
#include "host/programs.h"

#define STATUS_NOT_RUNNABLE 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128

/* The pages that the child may touch between being measured and running exec. */
#define EXEC_GROWTH_KB 512

/* Counters never see the end of an exit, which can be half the time of a command that forks. */
#define LEAST_FOLLOWED_PART 3
#define BRIEF_NS (100 * NS_PER_MS)

struct last_words {
	struct rusage usage; /* the kernel carries the peak of our copy's memory over exec */
	int errnum;
};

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
run(int channel, struct last_words *last_words, const struct launch *launch,
    const struct identity *identity, const struct inheritance *inheritance)
{

	char go;

	inheritance_restore(inheritance);
	send(channel, "", 1, MSG_NOSIGNAL);
	if (read(channel, &go, 1) != 1)
		_exit(STATUS_NOT_RUNNABLE);
	if (redirect(launch->stdio) && become(identity) &&
	    getrusage(RUSAGE_SELF, &last_words->usage) == 0)
		execvp(launch->argv[0], launch->argv);
	last_words->errnum = errno;
	_exit(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE);
}

struct error *child_fork(const struct launch *launch, const struct identity *identity,
			 const struct inheritance *inheritance, struct child *out)
{
	void *shared = mmap(NULL, sizeof(struct last_words), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int ends[2];
	char ready;

	*out = NO_CHILD;
	out->last_words = shared == MAP_FAILED ? NULL : shared;
	if (!out->last_words || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return error_errno(errno, "cannot start %s", launch->argv[0]);
	AUTO_CLOSE int theirs = ends[1];
	pid_t pid = fork();

	if (pid == 0) {
		close(ends[0]);
		run(theirs, shared, launch, identity, inheritance);
	}
	out->channel = ends[0];
	out->pid = MAX(pid, 0);
	if (pid < 0)
		return error_errno(errno, "cannot start %s", launch->argv[0]);
	out->program = xstrdup(launch->argv[0]);
	/* Waiting for this also keeps the child's own start-up out of the window. */
	close_fd(&theirs);
	if (TEMP_FAILURE_RETRY(read(out->channel, &ready, 1)) <= 0)
		return error_new("cannot start %s: it was killed", launch->argv[0]);
	return NULL;
}

struct error *child_release(struct child *child)
{
	char nothing;

	/* The read ends when the other end closes, on exec or on exit. */
	send(child->channel, "", 1, MSG_NOSIGNAL);
	TEMP_FAILURE_RETRY(read(child->channel, &nothing, 1));
	close_fd(&child->channel);

	int errnum = child->last_words->errnum;

	if (!errnum)
		return NULL;
	child_reap(child);
	if (errnum == ENOENT)
		return error_remedy(error_new("cannot run %s: command not found", child->program),
				    "check the name and PATH; shell syntax needs sh -c '...'");
	return error_errno(errnum, "cannot run %s", child->program);
}

uint64_t child_peak_bytes(const struct child *child)
{
	bool own = child->usage.ru_maxrss > child->last_words->usage.ru_maxrss + EXEC_GROWTH_KB;

	return own ? (uint64_t)child->usage.ru_maxrss * 1024 : 0;
}

uint64_t child_unfollowed_ns(const struct child *child, uint64_t followed_ns)
{
	uint64_t all_ns =
		ns_from_timeval(child->usage.ru_utime) + ns_from_timeval(child->usage.ru_stime);

	if (followed_ns >= all_ns / LEAST_FOLLOWED_PART)
		return 0;
	if (all_ns > BRIEF_NS)
		return all_ns - followed_ns;
	/* A brief command's time may be mostly ours, from before exec, so its file must tell. */
	AUTO_FREE char *path = program_find(child->program);

	return path && program_is_privileged(path) ? all_ns - followed_ns : 0;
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
	if (child->last_words)
		munmap(child->last_words, sizeof(*child->last_words));
	free(child->program);
	*child = NO_CHILD;
}
