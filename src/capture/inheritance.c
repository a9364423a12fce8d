#include "capture/inheritance.h"

#include <sys/signalfd.h>

#include "base/memory.h"

#define URGENT_NICENESS (-20)

int inheritance_take_over(struct inheritance *saved, bool urgent)
{
	static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH};
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++) {
		struct sigaction action;

		/* nohup means it. A shell also ignores SIGINT for any background job, and does not.
		 */
		sigaction(handled[i], NULL, &action);
		if (handled[i] != SIGHUP || action.sa_handler != SIG_IGN)
			sigaddset(&signals, handled[i]);
	}
	sigprocmask(SIG_BLOCK, &signals, &saved->mask);
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &saved->on_child);

	getrlimit(RLIMIT_NOFILE, &saved->files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){saved->files.rlim_max, saved->files.rlim_max});
	saved->niceness = getpriority(PRIO_PROCESS, 0);
	if (urgent)
		setpriority(PRIO_PROCESS, 0, URGENT_NICENESS);
	return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

void inheritance_restore(const struct inheritance *saved)
{
	setpriority(PRIO_PROCESS, 0, saved->niceness);
	setrlimit(RLIMIT_NOFILE, &saved->files);
	sigaction(SIGCHLD, &saved->on_child, NULL);
	sigprocmask(SIG_SETMASK, &saved->mask, NULL);
}
