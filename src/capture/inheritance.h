/* What a capture changes about this process, so that it can be undone, for us and for the command.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

struct inheritance {
	sigset_t mask;
	struct sigaction on_child;
	struct rlimit files;
	int niceness;
};

/*
 * Blocks the signals that a capture handles, and returns a descriptor that delivers them. Raises
 * the limit on descriptors and, if `urgent` and allowed, our priority: a reader that waits its turn
 * behind the load that it measures loses events.
 */
int inheritance_take_over(struct inheritance *saved, bool urgent);

/* Safe between fork and exec. */
void inheritance_restore(const struct inheritance *saved);
