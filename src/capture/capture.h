/*
 * The one live driver. The order of calls:
 *
 *	capture_new
 *	for each window:
 *		capture_prepare		(forks the command, if there is one, and holds it)
 *		capture_open_window	(releases it)
 *		capture_wait and capture_step, as often as needed
 *		capture_close_window
 *	capture_free
 *
 * From capture_new to capture_free, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH and SIGCHLD are
 * blocked and reported by capture_wait. The command gets the signals, limits and priority that
 * this process started with.
 */
#pragma once

#include "catalog/catalog.h"
#include "model/stream.h"
#include "perf/counters.h"

enum transport_choice {
	TRANSPORT_AUTO,
	TRANSPORT_PERF,
	TRANSPORT_BPF
};

/* Who the command runs as. */
struct identity {
	uid_t uid;
	gid_t gid;
	gid_t *groups;
	size_t group_count;
	char *name, *home; /* for USER, LOGNAME and HOME */
};

/* Zeroed, it traces the system and counts the default events for the command. */
struct capture_plan {
	struct event_request events;
	struct counter_options counters; /* its attached threads are also followed as the command */
	bool counters_only;
	enum transport_choice transport;
	size_t ring_size;		 /* bytes for each CPU; 0 picks a size */
	const struct identity *identity; /* NULL: as this process */
};

struct launch {
	char *const *argv;
	/* If set, three descriptors for the command's stdin, stdout and stderr; -1 keeps ours. */
	const int *stdio;
};

enum wake_reason {
	WAKE_DEADLINE,
	WAKE_ENDED,	  /* the command has exited, or all that was attached to has */
	WAKE_INTERRUPTED, /* a signal asked us to stop, and no command is running to pass it to */
	WAKE_RESIZED,	  /* SIGWINCH */
	WAKE_INPUT,	  /* the caller's descriptor is readable */
};

struct capture;

/*
 * The plan and the sink outlive the capture. What cannot be traced is no error: the stream's
 * info says why. The error's errnum is EINVAL if the plan itself is wrong, as with an unknown
 * event.
 */
struct error *capture_new(const struct capture_plan *plan, struct sink *sink, struct capture **out);

/* A command that is still running is left to run. */
void capture_free(struct capture *capture);

/* `launch` may be NULL. The first call begins the sink. */
struct error *capture_prepare(struct capture *capture, const struct launch *launch);

/* If the command cannot be run, that is the error, and capture_exit_status is 126 or 127. */
struct error *capture_open_window(struct capture *capture);

/*
 * Feeds the sink, at least once a second, until something happens. `deadline` is on
 * monotonic_ns(), or NEVER. `input_fd` may be -1.
 */
struct error *capture_wait(struct capture *capture, uint64_t deadline, int input_fd,
			   enum wake_reason *why);

/* When these return, the sink has seen the end of the interval, or of the window. */
struct error *capture_step(struct capture *capture);
struct error *capture_close_window(struct capture *capture);

/* Drops what the window holds so far and opens it again now, for a delayed start. */
struct error *capture_restart_window(struct capture *capture);

void capture_enable_counters(struct capture *capture, bool enabled);
void capture_signal_command(struct capture *capture, int signal);

/* Valid from capture_new on; its counters and argv from the first capture_prepare. */
const struct stream_info *capture_info(const struct capture *capture);

/* The last command's: 128 + signal if it was killed. -1 while it runs, or if there was none. */
int capture_exit_status(const struct capture *capture);

/* The last signal that asked us to stop, or 0. */
int capture_interruption(const struct capture *capture);

/* So far. Events lost at the very end are known only when the window closes. */
uint64_t capture_lost_events(const struct capture *capture);
