#include "stat_control.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "cli.h"

/* Open at both ends, a FIFO neither blocks here nor ends when one writer leaves. */
static struct error *open_fifo(const char *path, int *fd)
{
	struct stat status;

	if (stat(path, &status) == 0 && !S_ISFIFO(status.st_mode))
		return error_remedy(error_new("--control: %s is not a FIFO", path),
				    "make one with mkfifo");
	*fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (*fd >= 0)
		return NULL;
	return error_remedy(error_errno(errno, "--control: cannot open %s", path),
			    "make it first, with mkfifo");
}

static struct error *open_descriptor(const char *text, int *fd)
{
	int64_t number = 0;

	TRY(error_wrap(parse_integer(text, 0, INT_MAX, &number), "--control"));
	*fd = fcntl((int)number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return *fd >= 0 ? NULL : error_errno(errno, "--control: cannot use descriptor %s", text);
}

struct error *control_open(const char *text, struct control *out)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;
	const char *kind = strsep(&rest, ":");
	bool fifo = text_equal(kind, "fifo");

	if (!rest || !(fifo || text_equal(kind, "fd")))
		return error_remedy(error_new("--control cannot be '%s'", text),
				    "write fifo:CTL[,ACK] or fd:N[,M]");
	struct error *(*open_end)(const char *, int *) = fifo ? open_fifo : open_descriptor;

	TRY(open_end(strsep(&rest, ","), &out->commands));
	return rest && *rest ? open_end(rest, &out->acknowledgements) : NULL;
}

void control_close(struct control *control)
{
	close_fd(&control->commands);
	close_fd(&control->acknowledgements);
}

/* perf sends the string's final zero too, and clients read five bytes. */
static void acknowledge(struct control *control)
{
	static const char answer[] = "ack\n";
	struct sigaction before;

	if (control->acknowledgements < 0)
		return;
	sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &before);
	if (write(control->acknowledgements, answer, sizeof(answer)) < 0 && errno == EPIPE)
		close_fd(&control->acknowledgements);
	sigaction(SIGPIPE, &before, NULL);
}

static void obey(struct control *control, struct capture *capture, const char *command)
{
	if (text_equal(command, "enable") || text_equal(command, "disable"))
		capture_enable_counters(capture, text_equal(command, "enable"));
	else if (!text_equal(command, "ping"))
		cli_fail(error_remedy(error_new("--control: ignoring '%s'", command),
				      "send enable, disable or ping"),
			 0);
	fflush(stderr);
	acknowledge(control);
}

/* A command ends at a newline, at a zero, or with what was written. */
void control_serve(struct control *control, struct capture *capture)
{
	char text[PIPE_BUF + 1];
	ssize_t length = read(control->commands, text, PIPE_BUF);

	if (length == 0 || (length < 0 && errno != EAGAIN && errno != EINTR))
		close_fd(&control->commands);
	text[MAX(length, 0)] = '\0';
	for (char *command = text; command < text + length; command += strlen(command) + 1) {
		command[strcspn(command, "\r\n")] = '\0';
		if (*command)
			obey(control, capture, command);
	}
}
