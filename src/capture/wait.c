/* Sleeps between drains, and sorts out what woke us. */
#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>

#include "base/memory.h"
#include "base/units.h"
#include "capture/driver.h"
#include "capture/notifications.h"
#include "host/threads.h"

/* A recording loses at most its last second, and an idle machine is woken as little as that allows.
 */
#define DRAIN_PERIOD_NS (950 * NS_PER_MS)

/* Only a parent hears of an exit, so what we attached to is looked for. */
#define ATTACHED_PERIOD_NS (100 * NS_PER_MS)

enum {
	WAIT_SIGNALS,
	WAIT_RINGS,
	WAIT_HOTPLUG,
	WAIT_RESUME,
	WAIT_INPUT,
	WAIT_COUNT
};

void capture_signal_command(struct capture *capture, int signal)
{
	if (capture->child.pid)
		kill(capture->child.pid, signal);
}

static void read_signals(struct capture *capture)
{
	for (struct signalfd_siginfo info;
	     read(capture->signal_fd, &info, sizeof(info)) == sizeof(info);) {
		capture->resized |= info.ssi_signo == SIGWINCH;
		if (info.ssi_signo == SIGCHLD || info.ssi_signo == SIGWINCH)
			continue;
		capture->interruption = (int)info.ssi_signo;
		capture->interrupted = !capture->child.pid;
		/* A terminal signals the command too, but tells only a session's leader of a
		 * hang-up. */
		if (info.ssi_code != SI_KERNEL ||
		    (info.ssi_signo == SIGHUP && getsid(0) == getpid()))
			capture_signal_command(capture, capture->interruption);
	}
}

static bool attached_have_ended(const struct capture *capture)
{
	const struct counter_options *options = &capture->plan->counters;

	for (size_t i = 0; i < options->attached_count; i++) {
		pid_t id = options->attached[i];
		AUTO_STRINGS char **threads =
			options->attached_threads
				? NULL
				: sysroot_list(&capture->root, "proc/%d/task", id);

		/* A process outlives its leader while it has other threads. */
		if (thread_is_alive(&capture->root, id) || (threads && threads[0] && threads[1]))
			return false;
	}
	return options->attached_count > 0;
}

static bool has_ended(struct capture *capture)
{
	if (!capture->child.pid)
		return attached_have_ended(capture);
	if (capture->throttling && !capture->plan->counters.attached_count)
		throttling_locate(capture->throttling, capture->child.pid);
	if (!child_has_exited(&capture->child))
		return false;
	child_reap(&capture->child);
	return true;
}

static bool take_flag(bool *flag)
{
	bool was_set = *flag;

	*flag = false;
	return was_set;
}

static bool has_news(struct capture *capture, bool overdue, bool has_input, enum wake_reason *why)
{
	if (take_flag(&capture->interrupted))
		*why = WAKE_INTERRUPTED;
	else if (take_flag(&capture->resized))
		*why = WAKE_RESIZED;
	else if (overdue || has_input)
		*why = overdue ? WAKE_DEADLINE : WAKE_INPUT;
	else
		return false;
	return true;
}

static uint64_t next_wakeup(const struct capture *capture, uint64_t now, uint64_t deadline)
{
	bool attached = capture->plan->counters.attached_count && !capture->child.pid;
	uint64_t period = attached ? ATTACHED_PERIOD_NS : DRAIN_PERIOD_NS;

	/* A deadline just after the next drain will do for both. */
	uint64_t wakeup = deadline <= now + period + period / 16 ? deadline : now + period;

	if (capture->watch.needs_snapshot)
		wakeup = MIN(wakeup, capture->next_snapshot);
	return cpuset_next(&capture->watch.to_check, 0) >= 0 ? now : MAX(wakeup, now);
}

struct error *capture_wait(struct capture *capture, uint64_t deadline, int input_fd,
			   enum wake_reason *why)
{
	struct pollfd fds[WAIT_COUNT] = {
		[WAIT_SIGNALS] = {.fd = capture->signal_fd, .events = POLLIN},
		[WAIT_RINGS] = {.fd = capture->transport ? capture->transport->fd : -1,
				.events = POLLIN},
		[WAIT_HOTPLUG] = {.fd = capture->hotplug_fd, .events = POLLIN},
		[WAIT_RESUME] = {.fd = capture->resume_fd, .events = POLLIN},
		[WAIT_INPUT] = {.fd = input_fd, .events = POLLIN},
	};

	/* It sleeps first, to leave the CPU to a command that has just been released. */
	while (capture->child.exit_status < 0) {
		uint64_t now = monotonic_ns();
		struct timespec timeout =
			timespec_from_ns(next_wakeup(capture, now, deadline) - now);

		if (ppoll(fds, WAIT_COUNT, &timeout, NULL) < 0 && errno != EINTR)
			return error_errno(errno, "cannot wait for events");
		if (fds[WAIT_RESUME].revents)
			resume_read(capture->resume_fd);
		read_signals(capture);
		/* Before the rings are drained, so that the window ends with the command. */
		if (has_ended(capture))
			break;
		TRY(upkeep_run(capture));
		if (has_news(capture, monotonic_ns() >= deadline, fds[WAIT_INPUT].revents, why))
			return NULL;
	}
	*why = WAKE_ENDED;
	return NULL;
}
