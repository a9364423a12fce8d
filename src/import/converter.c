#include "import/converter.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "base/text.h"
#include "import/spill.h"

#define PERF_SCRIPT                                                                                \
	{                                                                                          \
		"perf", "script", "--header", "--ns", "--show-lost-events", "--hide-call-graph",   \
			"-F", "+pid", "-i"                                                         \
	}

static const struct converter converters[] = {
	/* Without plugins, states are spelt as the traced kernel spells them. */
	{.format = "trace.dat",
	 .magic = "\x17\x08\x44tracing",
	 .package = "trace-cmd",
	 .argv = {"trace-cmd", "report", "-t", "-N", "-i"}},
	{.format = "perf.data", .magic = "PERFILE2", .package = "linux-perf", .argv = PERF_SCRIPT},
	{.format = "perf.data", .magic = "2ELIFREP", .package = "linux-perf", .argv = PERF_SCRIPT},
};

const struct converter *converter_for(const void *head, size_t size)
{
	for (size_t i = 0; i < ARRAY_SIZE(converters); i++) {
		size_t length = strlen(converters[i].magic);

		if (size >= length && memcmp(head, converters[i].magic, length) == 0)
			return &converters[i];
	}
	return NULL;
}

static struct error *copy_input(const struct import_request *request, int *copy)
{
	char buffer[65536];

	TRY(temporary_open(copy));
	TRY(temporary_write(*copy, request->head, request->head_size));
	for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(request->fd, buffer, sizeof(buffer))));) {
		if (got < 0)
			return error_errno(errno, "cannot read it");
		TRY(temporary_write(*copy, buffer, (size_t)got));
	}
	return NULL;
}

/* The program gets the file as its standard input, whatever the file's name or fate. */
static struct error *spawn(struct conversion *conversion, int input, int output)
{
	const struct converter *converter = conversion->converter;
	const char *argv[ARRAY_SIZE(converter->argv) + 2] = {0};
	posix_spawn_file_actions_t actions;
	size_t count = 0;

	for (; converter->argv[count]; count++)
		argv[count] = converter->argv[count];
	argv[count] = "/proc/self/fd/0";
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, conversion->complaints_fd, STDERR_FILENO);
	int errnum =
		posix_spawnp(&conversion->pid, argv[0], &actions, NULL, (char **)argv, environ);
	posix_spawn_file_actions_destroy(&actions);

	if (errnum == ENOENT)
		return error_remedy(
			error_new("reading a %s takes %s, which is not installed",
				  converter->format, argv[0]),
			"install it (Debian's package is %s), or give the text that '%s %s' prints",
			converter->package, argv[0], argv[1]);
	return errnum ? error_errno(errnum, "cannot run %s", argv[0]) : NULL;
}

struct error *conversion_start(const struct converter *converter,
			       const struct import_request *request, struct conversion *conversion)
{
	AUTO_CLOSE int copy = -1;
	struct stat status;
	int ends[2];

	/* Both programs seek. */
	if (fstat(request->fd, &status) < 0 || !S_ISREG(status.st_mode))
		TRY(copy_input(request, &copy));
	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(errno, "cannot make a pipe");
	AUTO_CLOSE int output = ends[1];

	*conversion = (struct conversion){.converter = converter,
					  .text_fd = ends[0],
					  .complaints_fd = memfd_create("complaints", MFD_CLOEXEC)};
	struct error *err = conversion->complaints_fd < 0
				    ? error_errno(errno, "cannot make a file in memory")
				    : spawn(conversion, copy >= 0 ? copy : request->fd, output);
	if (err) {
		close_fd(&conversion->text_fd);
		close_fd(&conversion->complaints_fd);
	}
	return err;
}

/* The start of what the program wrote to its standard error, on one line. */
static char *complaints(int fd)
{
	char text[400] = "", *joined = xstrdup(""), *position;

	if (pread(fd, text, sizeof(text) - 1, 0) <= 0)
		return joined;
	for (char *line = strtok_r(text, "\n", &position); line;
	     line = strtok_r(NULL, "\n", &position)) {
		AUTO_FREE char *printable = text_printable(line + strspn(line, " \t"));

		text_append(&joined, "%s%s", *joined ? "; " : ": ", printable);
	}
	return joined;
}

struct error *conversion_end(struct conversion *conversion, bool abandon)
{
	const char *const *argv = conversion->converter->argv;
	AUTO_CLOSE int complaints_fd = conversion->complaints_fd;
	int status;

	close_fd(&conversion->text_fd);
	if (abandon)
		kill(conversion->pid, SIGKILL);
	if (TEMP_FAILURE_RETRY(waitpid(conversion->pid, &status, 0)) < 0)
		return error_errno(errno, "cannot wait for %s", argv[0]);
	if (abandon || status == 0)
		return NULL;

	AUTO_FREE char *said = complaints(complaints_fd);
	if (WIFSIGNALED(status))
		return error_new("%s %s was killed by signal %d%s", argv[0], argv[1],
				 WTERMSIG(status), said);
	return error_new("%s %s failed with status %d%s", argv[0], argv[1], WEXITSTATUS(status),
			 said);
}
