/*
 * record-and-analyse FILE COMMAND...: feeds one live capture both to a recording and to the
 * analysis, and prints the report that never went through a file.
 */
#include <err.h>
#include <fcntl.h>

#include "base/memory.h"
#include "base/units.h"
#include "capture/capture.h"
#include "recording/writer.h"
#include "render/json.h"
#include "report/report.h"

static struct recording_writer *writer;
static struct analysis *analysis;

static struct error *begin(struct sink *sink, const struct stream_info *info)
{
	sink = recording_writer_sink(writer);
	TRY(sink->begin(sink, info));
	sink = analysis_sink(analysis);
	return sink->begin(sink, info);
}

static struct error *events(struct sink *sink, const struct event *batch, size_t count)
{
	sink = recording_writer_sink(writer);
	TRY(sink->events(sink, batch, count));
	sink = analysis_sink(analysis);
	return sink->events(sink, batch, count);
}

static struct error *measure(struct capture *capture, char **command)
{
	enum wake_reason why = WAKE_DEADLINE;

	TRY(capture_prepare(capture, &(struct launch){.argv = command}));
	TRY(capture_open_window(capture));
	while (why != WAKE_ENDED) {
		TRY(capture_wait(capture, monotonic_ns() + 100 * NS_PER_MS, -1, &why));
		TRY(recording_writer_flush(writer));
	}
	TRY(capture_close_window(capture));

	struct findings findings = analysis_findings(analysis);
	AUTO_VALUE struct value *report =
		report_build(&findings, &(struct report_options){.usage_rows = SIZE_MAX});

	json_write(stdout, report, JSON_INDENTED);
	putchar('\n');
	return recording_writer_finish(writer);
}

int main(int argc, char **argv)
{
	struct capture_plan plan = {.counters = {.system_wide = true, .over_time = true}};
	struct sink both = {.begin = begin, .events = events};
	struct capture *capture;

	if (argc < 3)
		errx(1, "usage: record-and-analyse FILE COMMAND...");
	writer = recording_writer_new(open(argv[1], O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
	analysis = analysis_new(&(struct analysis_options){0});

	struct error *err = capture_new(&plan, &both, &capture) ?: measure(capture, argv + 2);

	if (err)
		errx(1, "%s", err->message);
	analysis_free(analysis);
	recording_writer_free(writer);
	capture_free(capture);
	return 0;
}
