/* The wrapped command: forked, held until everything is ready for it, then released. */
#pragma once

#include "capture/capture.h"
#include "capture/inheritance.h"

struct child {
	pid_t pid;	 /* 0 if there is none, or once it has been reaped */
	int channel;	 /* until it is released: our end of a socket pair */
	int exit_status; /* -1 until it has been reaped */
	struct rusage usage;
	struct last_words *last_words; /* shared with it until it runs exec */
	char *program;
};

#define NO_CHILD ((struct child){.channel = -1, .exit_status = -1})

struct error *child_fork(const struct launch *launch, const struct identity *identity,
			 const struct inheritance *inheritance, struct child *out);

/* Returns once it has run exec. If that failed, it has been reaped. */
struct error *child_release(struct child *child);

/* After it has been reaped. 0 if its own peak is hidden beneath what it inherited. */
uint64_t child_peak_bytes(const struct child *child);

/*
 * After it has been reaped: its CPU time beyond `followed_ns`, if that is more than starting and
 * exiting explain; else 0. The kernel takes counters off a process that gains privileges.
 */
uint64_t child_unfollowed_ns(const struct child *child, uint64_t followed_ns);

bool child_has_exited(const struct child *child);
void child_reap(struct child *child);

/* One that is still held exits without running anything. */
void child_deinit(struct child *child);
