/* The terminal on stdin and stdout. It is put back as it was on closing, on Ctrl-Z and on a crash.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "base/error.h"

/* What terminal_key returns, apart from characters and the KEY_ codes of curses. */
enum {
	TERMINAL_NO_KEY = -1,
	TERMINAL_GONE = -2,
};

struct terminal {
	int fd; /* readable when terminal_key has news, or the screen must be drawn again */
	bool colour, unicode;

	int signal_fd;
	sigset_t old_mask;
	struct screen *screen;
	bool gone;
};

/* Whether there is one that can move its cursor, with this process in the foreground. */
bool terminal_is_available(void);

/* The caller must block SIGWINCH and the signals that ask it to stop, and act on them. */
struct error *terminal_open(struct terminal *terminal);
void terminal_close(struct terminal *terminal);

/* Call it until there is no key. After Ctrl-Z it returns only when the job is continued. */
int terminal_key(struct terminal *terminal);

/* Empties stdscr and fits it to the terminal. False if another job has the terminal. */
bool terminal_begin_frame(void);
