#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "import/import.h"
#include "recording/reader.h"
#include "status_line.h"

#define READ_SIZE ((size_t)64 * 1024)
#define PROGRESS_AFTER_NS (500 * NS_PER_MS)
#define PROGRESS_EVERY_NS (200 * NS_PER_MS)

struct reading {
	const char *name;
	int fd;
	char head[RECORDING_PROBE_SIZE];
	size_t head_size;
	struct status_line line;
	uint64_t progress_due;
};

static void show_progress(void *context, uint64_t done, uint64_t total)
{
	struct reading *reading = context;
	uint64_t now = monotonic_ns();

	if (now < reading->progress_due)
		return;
	reading->progress_due = now + PROGRESS_EVERY_NS;
	if (total)
		status_line_show(&reading->line, "Reading: %.0f%%",
				 100 * (double)MIN(done, total) / (double)total);
	else
		status_line_show(&reading->line, "Reading: %s", format_bytes(done).text);
}

static struct error *read_head(struct reading *reading)
{
	while (reading->head_size < sizeof(reading->head)) {
		ssize_t size = read(reading->fd, reading->head + reading->head_size,
				    sizeof(reading->head) - reading->head_size);

		if (size <= 0)
			return size ? error_errno(errno, "cannot read %s", reading->name) : NULL;
		reading->head_size += (size_t)size;
	}
	return NULL;
}

static struct error *feed_reader(struct reading *reading, struct recording_reader *reader)
{
	AUTO_FREE char *block = xreallocarray(NULL, READ_SIZE, 1);
	struct stat status;
	bool has_size = fstat(reading->fd, &status) == 0 && S_ISREG(status.st_mode);
	uint64_t done = reading->head_size;
	ssize_t size;

	TRY(recording_reader_feed(reader, reading->head, reading->head_size));
	while ((size = read(reading->fd, block, READ_SIZE)) > 0) {
		TRY(recording_reader_feed(reader, block, (size_t)size));
		done += (size_t)size;
		show_progress(reading, done, has_size ? (uint64_t)status.st_size : 0);
	}
	return size ? error_errno(errno, "cannot read") : recording_reader_finish(reader);
}

static struct error *read_recording(struct reading *reading, struct stream_info *info,
				    struct sink *sink)
{
	struct recording_reader *reader = recording_reader_new(info, sink);
	struct error *err = feed_reader(reading, reader);

	recording_reader_free(reader);
	return error_wrap(err, "%s", reading->name);
}

static struct error *open_failure(const char *path)
{
	struct error *err = error_errno(errno, "cannot open %s", path);

	if (err->errnum == ENOENT && text_equal(path, DEFAULT_RECORDING))
		return error_remedy(err, "make it with 'cpudwell record', or name another file");
	if (err->errnum == EACCES)
		return error_remedy(err, "a recording is private to the user who made it; "
					 "use sudo, or chown it to yourself");
	return err;
}

struct error *input_read(const struct input *input, struct stream_info *info, struct sink *sink)
{
	bool is_stdin = text_equal(input->path, "-");
	AUTO_CLOSE int own_fd = is_stdin ? -1 : open(input->path, O_RDONLY | O_CLOEXEC);
	struct reading reading = {
		.name = is_stdin ? "standard input" : input->path,
		.fd = is_stdin ? STDIN_FILENO : own_fd,
		.progress_due = input->quiet ? NEVER : monotonic_ns() + PROGRESS_AFTER_NS,
	};
	struct error *err;

	if (reading.fd < 0)
		return open_failure(input->path);
	if (isatty(reading.fd))
		return error_remedy(error_new("%s is a terminal", reading.name),
				    "name a file, or pipe one in");
	TRY(read_head(&reading));
	if (!recording_recognise(reading.head, reading.head_size))
		err = import_trace(&(struct import_request){.fd = reading.fd,
							    .head = reading.head,
							    .head_size = reading.head_size,
							    .path = is_stdin ? NULL : input->path,
							    .clusters = input->clusters,
							    .on_progress = show_progress,
							    .context = &reading},
				   info, sink);
	else if (input->clusters)
		err = error_remedy(
			error_new("%s is a recording, which knows its own clusters", reading.name),
			"leave out --clusters; --cpu reports on chosen CPUs");
	else
		err = read_recording(&reading, info, sink);
	status_line_clear(&reading.line);
	return err;
}

bool input_is_recording(const char *path)
{
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	char head[RECORDING_PROBE_SIZE];

	return read(fd, head, sizeof(head)) == sizeof(head) &&
	       recording_recognise(head, sizeof(head));
}
