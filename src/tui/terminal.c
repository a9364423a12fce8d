#include "tui/terminal.h"

#include <curses.h>
#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>

#include "base/memory.h"
#include "base/text.h"
#include "render/page.h"
#include "tui/pen.h"

/* While curses waits for the rest of an escape sequence, nothing drains the rings. */
#define ESCAPE_DELAY_MS 25

static const int fatal_signals[] = {SIGABRT, SIGALRM, SIGBUS,  SIGFPE,	SIGILL,	 SIGPIPE,
				    SIGSEGV, SIGSYS,  SIGTRAP, SIGUSR1, SIGUSR2, SIGXCPU};
static struct sigaction old_actions[ARRAY_SIZE(fatal_signals)];

/* A serial console may be nobody's controlling terminal, and then has no foreground. */
static bool in_foreground(void)
{
	pid_t group = tcgetpgrp(STDOUT_FILENO);

	return group <= 0 || group == getpgrp();
}

bool terminal_is_available(void)
{
	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && in_foreground() &&
	       !text_equal(getenv("TERM") ?: "", "dumb");
}

static void restore(void)
{
	if (!isendwin() && in_foreground())
		endwin();
}

static void restore_and_die(int signal)
{
	restore();
	raise(signal);
}

static void guard_against_death(void)
{
	const struct sigaction guard = {.sa_handler = restore_and_die,
					.sa_flags = (int)SA_RESETHAND};

	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++) {
		sigaction(fatal_signals[i], NULL, &old_actions[i]);
		if (old_actions[i].sa_handler == SIG_DFL)
			sigaction(fatal_signals[i], &guard, NULL);
	}
}

/* The locale that ssh passes on is often not installed. */
static bool use_utf8(void)
{
	return (setlocale(LC_CTYPE, "") || setlocale(LC_CTYPE, "C.UTF-8")) &&
	       text_equal(nl_langinfo(CODESET), "UTF-8");
}

static SCREEN *new_screen(void)
{
	SCREEN *screen = newterm(NULL, stdout, stdin);

	if (screen)
		return screen;
	setenv("TERMINFO", SPARE_TERMINFO, 1);
	return newterm("cpudwell-spare", stdout, stdin);
}

/* Job control arrives between frames, where curses can safely be left and entered. */
static struct error *listen_for_news(struct terminal *terminal)
{
	struct epoll_event wanted = {.events = EPOLLIN | EPOLLET};
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGTSTP);
	sigaddset(&signals, SIGCONT);
	sigprocmask(SIG_BLOCK, &signals, &terminal->old_mask);
	terminal->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	terminal->fd = epoll_create1(EPOLL_CLOEXEC);
	if (terminal->signal_fd < 0 || terminal->fd < 0 ||
	    epoll_ctl(terminal->fd, EPOLL_CTL_ADD, terminal->signal_fd, &wanted) != 0 ||
	    epoll_ctl(terminal->fd, EPOLL_CTL_ADD, STDIN_FILENO, &wanted) != 0)
		return error_errno(errno, "cannot wait for keys");
	return NULL;
}

static struct error *start_curses(struct terminal *terminal)
{
	struct page page = page_on(stdout);

	terminal->unicode = page.unicode && use_utf8();
	terminal->screen = new_screen();
	if (!terminal->screen)
		return error_remedy(error_new("cannot draw on this terminal"),
				    "set TERM, or use --format text for plain intervals");
	guard_against_death();
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	typeahead(-1);
	curs_set(0);
	terminal->colour = page.colour && has_colors() && pen_start_colours();
	return NULL;
}

struct error *terminal_open(struct terminal *terminal)
{
	*terminal = (struct terminal){0};
	struct error *err = listen_for_news(terminal) ?: start_curses(terminal);

	if (err)
		terminal_close(terminal);
	return err;
}

void terminal_close(struct terminal *terminal)
{
	if (terminal->screen) {
		restore();
		for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
			sigaction(fatal_signals[i], &old_actions[i], NULL);
		signal(SIGTSTP, SIG_DFL); /* curses leaves its handler behind */
		delscreen(TAKE(terminal->screen));
	}
	close_fd(&terminal->fd);
	close_fd(&terminal->signal_fd);
	sigprocmask(SIG_SETMASK, &terminal->old_mask, NULL);
}

static void suspend(void)
{
	struct sigaction old;
	sigset_t stop;

	restore();
	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &old);
	raise(SIGTSTP);
	sigprocmask(SIG_UNBLOCK, &stop, NULL);
	sigprocmask(SIG_BLOCK, &stop, NULL);
	sigaction(SIGTSTP, &old, NULL);
}

static void follow_job_control(const struct terminal *terminal)
{
	for (struct signalfd_siginfo info;
	     read(terminal->signal_fd, &info, sizeof(info)) == sizeof(info);) {
		if (info.ssi_signo == SIGTSTP)
			suspend();
		else
			restore(); /* after SIGSTOP too, the next frame must set everything up again
				    */
	}
}

int terminal_key(struct terminal *terminal)
{
	struct epoll_event news[2];

	for (int i = epoll_wait(terminal->fd, news, ARRAY_SIZE(news), 0); i-- > 0;)
		terminal->gone |= (news[i].events & (EPOLLHUP | EPOLLERR)) != 0;
	if (terminal->gone)
		return TERMINAL_GONE;
	follow_job_control(terminal);
	if (!in_foreground())
		return TERMINAL_NO_KEY;
	if (isendwin())
		doupdate();
	int key = getch();

	return key == ERR ? TERMINAL_NO_KEY : key;
}

bool terminal_begin_frame(void)
{
	struct winsize size = {0};

	if (!in_foreground())
		return false;
	if (isendwin())
		doupdate();
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	if (size.ws_row && size.ws_col && is_term_resized(size.ws_row, size.ws_col)) {
		resize_term(size.ws_row, size.ws_col);
		clearok(curscr, true);
	}
	erase();
	return true;
}
