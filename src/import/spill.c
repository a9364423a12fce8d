/*
 * Events that are a little out of order are put in place as they come. One that belongs much
 * further back, as where the buffers of several CPUs were joined end to end, begins a new sorted
 * run, and replay merges the runs.
 */
#include "import/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/memory.h"
#include "model/merger.h"

#define HELD 16384 /* records in memory */
#define REACH 1024 /* how far back a record may be put in place */
#define MAX_RUNS 1024
#define BATCH 128

/* An event without the tail that only a count uses. */
struct record {
	uint64_t time;
	char rest[offsetof(struct event, name) + THREAD_NAME_SIZE - sizeof(uint64_t)];
};

struct spill {
	int fd;
	uint64_t written; /* the records in the file; those held follow them */
	size_t held_count;
	uint64_t *run_starts;
	size_t run_count;
	struct record held[HELD];
};

struct run {
	uint64_t next, end;
	uint64_t time; /* of the last record read */
};

static const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

static struct error *temporary_failed(const char *action)
{
	int errnum = errno;

	return error_remedy(
		error_errno(errnum, "cannot %s a temporary file in %s", action, temporary_folder()),
		"set TMPDIR to a writable folder with room");
}

struct error *temporary_open(int *fd)
{
	AUTO_FREE char *path = xasprintf("%s/cpudwell-XXXXXX", temporary_folder());

	*fd = mkostemp(path, O_CLOEXEC);
	if (*fd < 0)
		return temporary_failed("make");
	unlink(path);
	return NULL;
}

struct error *temporary_write(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count =
			TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));

		if (count < 0)
			return temporary_failed("write");
		done += (size_t)count;
	}
	return NULL;
}

struct spill *spill_new(void)
{
	struct spill *spill = xcalloc(1, sizeof(*spill));

	spill->fd = -1;
	*ARRAY_PUSH(spill->run_starts, spill->run_count) = 0;
	return spill;
}

void spill_free(struct spill *spill)
{
	close_fd(&spill->fd);
	free(spill->run_starts);
	free(spill);
}

/* Keeps back the records that a late one may be compared with. */
static struct error *write_held(struct spill *spill)
{
	size_t kept = REACH + 1, count = HELD - kept;

	if (spill->fd < 0)
		TRY(temporary_open(&spill->fd));
	TRY(temporary_write(spill->fd, spill->held, count * sizeof(struct record)));
	memmove(spill->held, spill->held + count, kept * sizeof(struct record));
	spill->written += count;
	spill->held_count = kept;
	return NULL;
}

static struct error *begin_run(struct spill *spill)
{
	if (spill->run_count == MAX_RUNS)
		return error_remedy(error_new("its time jumps back more than %d times", MAX_RUNS),
				    "sort its lines by time");
	*ARRAY_PUSH(spill->run_starts, spill->run_count) = spill->written + spill->held_count;
	return NULL;
}

struct error *spill_add(struct spill *spill, const struct event *event)
{
	if (spill->held_count == HELD)
		TRY(write_held(spill));

	struct record *at = spill->held + spill->held_count;
	uint64_t in_run =
		spill->written + spill->held_count - spill->run_starts[spill->run_count - 1];

	if (in_run && at[-1].time > event->time) {
		if (in_run > REACH && at[-REACH - 1].time > event->time)
			TRY(begin_run(spill));
		else
			for (; in_run-- && at[-1].time > event->time; at--)
				at[0] = at[-1];
	}
	memcpy(at, event, sizeof(*at));
	spill->held_count++;
	return NULL;
}

static struct error *read_batch(const struct spill *spill, struct run *run, struct event *events,
				size_t *count)
{
	struct record buffer[BATCH];
	const struct record *records = buffer;

	*count = (size_t)MIN(run->end - run->next, BATCH);
	if (run->next >= spill->written) {
		records = spill->held + (run->next - spill->written);
	} else {
		*count = (size_t)MIN(*count, spill->written - run->next);
		size_t size = *count * sizeof(*buffer);
		if (pread(spill->fd, buffer, size, (off_t)(run->next * sizeof(*buffer))) !=
		    (ssize_t)size)
			return temporary_failed("read");
	}
	for (size_t i = 0; i < *count; i++) {
		memcpy(&events[i], &records[i], sizeof(*records));
		run->time = events[i].time;
	}
	run->next += *count;
	return NULL;
}

/* The run that has been read least far, or NULL when all have ended. */
static struct run *lagging_run(struct run *runs, size_t count)
{
	struct run *lagging = NULL;

	for (struct run *run = runs; run < runs + count; run++)
		if (run->next < run->end && (!lagging || run->time < lagging->time))
			lagging = run;
	return lagging;
}

static struct error *merge_runs(const struct spill *spill, struct run *runs, struct merger *merger,
				struct sink *sink)
{
	struct event events[BATCH] = {0};
	size_t count;

	for (struct run *run; (run = lagging_run(runs, spill->run_count));) {
		if (spill->run_count > 1 && run->time)
			TRY(merger_flush(merger, run->time - 1, sink));
		TRY(read_batch(spill, run, events, &count));
		if (spill->run_count == 1)
			TRY(sink->events(sink, events, count));
		else
			for (size_t i = 0; i < count; i++)
				merger_push(merger, (unsigned int)(run - runs), &events[i]);
	}
	return merger_flush(merger, UINT64_MAX, sink);
}

struct error *spill_replay(struct spill *spill, struct sink *sink)
{
	AUTO_FREE struct run *runs = xcalloc(spill->run_count, sizeof(*runs));
	struct merger *merger = merger_new();

	for (size_t i = 0; i < spill->run_count; i++) {
		runs[i].next = spill->run_starts[i];
		runs[i].end = i + 1 < spill->run_count ? spill->run_starts[i + 1]
						       : spill->written + spill->held_count;
	}
	struct error *err = merge_runs(spill, runs, merger, sink);
	merger_free(merger);
	return err;
}
