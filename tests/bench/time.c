/*
 * bench-time [-t] PREFIX COMMAND...: runs the command, and appends a line to each of PREFIX.ms,
 * PREFIX.cpu_ms and PREFIX.mb: its wall time, its CPU time and its peak memory.
 *   -t  give it a terminal, and interrupt it when our standard input ends
 */
#include <err.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

static void append(const char *prefix, const char *unit, double value)
{
	AUTO_FREE char *path = xasprintf("%s.%s", prefix, unit);
	FILE *file = fopen(path, "ae");

	if (!file || fprintf(file, "%.3f\n", value) < 0 || fclose(file) != 0)
		err(1, "%s", path);
}

static double milliseconds(struct timeval time)
{
	return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

static void discard_screen(int terminal, pid_t child)
{
	struct pollfd fds[] = {{.fd = terminal, .events = POLLIN},
			       {.fd = STDIN_FILENO, .events = POLLIN}};
	char bytes[4096];

	while (poll(fds, ARRAY_SIZE(fds), -1) > 0) {
		if (fds[0].revents && read(terminal, bytes, sizeof(bytes)) <= 0)
			return;
		if (fds[1].revents && read(STDIN_FILENO, bytes, sizeof(bytes)) <= 0) {
			kill(child, SIGINT);
			fds[1].fd = -1;
		}
	}
}

int main(int argc, char **argv)
{
	bool on_terminal = argc > 1 && text_equal(argv[1], "-t");
	int terminal = -1, status;
	struct rusage usage;

	if (argc < 3 + on_terminal)
		errx(64, "usage: bench-time [-t] PREFIX COMMAND...");
	argv += 1 + on_terminal;
	uint64_t began = monotonic_ns();
	pid_t child = on_terminal ? forkpty(&terminal, NULL, NULL,
					    &(struct winsize){.ws_row = 40, .ws_col = 120})
				  : fork();

	if (child == 0) {
		execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}
	if (on_terminal && child > 0)
		discard_screen(terminal, child);
	if (child < 0 || wait4(child, &status, 0, &usage) != child)
		err(1, "%s", argv[1]);
	uint64_t took = monotonic_ns() - began;
	int code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);

	if (code && !(on_terminal && code == 128 + SIGINT))
		return code;
	append(argv[0], "ms", (double)took / NS_PER_MS);
	append(argv[0], "cpu_ms", milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime));
	append(argv[0], "mb", (double)usage.ru_maxrss / 1024);
	return 0;
}
