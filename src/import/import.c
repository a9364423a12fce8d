#include "import/import.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"
#include "import/converter.h"
#include "import/lines.h"
#include "import/trace.h"

#define MAGIC_SIZE 16
#define MAX_PREAMBLE (32U << 20) /* systrace's viewer takes a few megabytes */

static void report_progress(const struct import_request *request, uint64_t done, uint64_t total)
{
	if (request->on_progress)
		request->on_progress(request->context, done, total);
}

static struct error *read_lines(const struct import_request *request, struct lines *lines,
				uint64_t size, struct trace *trace)
{
	for (uint64_t reported = 0;;) {
		const char *line;

		TRY(lines_next(lines, trace->event_lines ? UINT64_MAX : MAX_PREAMBLE, &line));
		if (!line) {
			trace->abandoned =
				!trace->event_lines && lines_offset(lines) > MAX_PREAMBLE;
			return NULL;
		}
		TRY(trace_add_line(trace, line));

		uint64_t offset = lines_offset(lines);
		if (offset - reported < 1U << 20)
			continue;
		reported = offset;
		/* Replay takes the last eighth. */
		report_progress(request, offset, offset <= size ? size + size / 8 : 0);
	}
}

static struct error *read_text(const struct import_request *request, struct trace *trace)
{
	struct lines *lines = lines_new(request->fd, request->head, request->head_size);
	struct stat status;
	bool sized = fstat(request->fd, &status) == 0 && S_ISREG(status.st_mode);
	struct error *err = read_lines(request, lines, sized ? (uint64_t)status.st_size : 0, trace);

	lines_free(lines);
	return err;
}

static struct error *read_converted(const struct import_request *request,
				    const struct converter *converter, struct trace *trace)
{
	struct import_request text = {.on_progress = request->on_progress,
				      .context = request->context};
	struct conversion conversion;

	TRY(conversion_start(converter, request, &conversion));
	text.fd = conversion.text_fd;
	struct error *err = read_text(&text, trace);
	trace->format = converter->format;
	return error_first(err, conversion_end(&conversion, err || trace->abandoned));
}

static const char *unpacker_for(const struct import_request *request)
{
	static const struct {
		const char *magic, *program;
	} packers[] = {
		{"\x1f\x8b", "zcat"},
		{"\xfd\x37zXZ", "xzcat"},
		{"\x28\xb5\x2f\xfd", "zstdcat"},
		{"BZh", "bzcat"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(packers); i++)
		if (text_starts_with(request->head, packers[i].magic))
			return packers[i].program;
	return NULL;
}

static struct error *check_useful(const struct import_request *request, const struct trace *trace,
				  bool converted)
{
	if (trace->counts[EVENT_SWITCH] || trace->counts[EVENT_IDLE] ||
	    trace->counts[EVENT_FREQUENCY] || trace->counts[EVENT_FREQUENCY_MARKER])
		return NULL;
	if (trace->first_unreadable_line)
		return error_remedy(
			error_new("the event on line %" PRIu64
				  "%s is in a layout that cannot be read",
				  trace->first_unreadable_line, converted ? " of its text" : ""),
			"each needs a thread id, a [CPU], a time in seconds and its fields: use "
			"the "
			"tool's default layout, and a trace clock such as local or mono");
	if (trace->event_lines || trace->cpu_count || trace->online_cpu_count || converted)
		return error_new("the trace has no sched_switch, cpu_idle or cpu_frequency events");
	if (!request->head_size)
		return error_new("it is empty");
	if (unpacker_for(request))
		return error_new("it is compressed; use %s FILE | cpudwell report -",
				 unpacker_for(request));
	return error_new("not a recording, nor a trace from ftrace, atrace, trace-cmd or perf");
}

/* Makes the request's head long enough to hold a magic number, and ends it with a zero. */
static struct error *extend_head(struct import_request *request, char **head)
{
	*head = xcalloc(request->head_size + MAGIC_SIZE + 1, 1);
	if (request->head_size)
		memcpy(*head, request->head, request->head_size);
	request->head = *head;
	for (ssize_t got = 1; got && request->head_size < MAGIC_SIZE;) {
		got = TEMP_FAILURE_RETRY(read(request->fd, *head + request->head_size,
					      MAGIC_SIZE - request->head_size));
		if (got < 0)
			return error_errno(errno, "cannot read it");
		request->head_size += (size_t)got;
	}
	return NULL;
}

static struct error *read_trace(struct import_request request, struct trace *trace,
				struct stream_info *info)
{
	AUTO_FREE char *head = NULL;

	TRY(extend_head(&request, &head));
	const struct converter *converter = converter_for(head, request.head_size);

	TRY(converter ? read_converted(&request, converter, trace) : read_text(&request, trace));
	TRY(check_useful(&request, trace, converter != NULL));
	TRY(trace_finish(trace));
	return trace_describe(trace, request.clusters, info);
}

struct error *import_trace(const struct import_request *request, struct stream_info *info,
			   struct sink *sink)
{
	AUTO_FREE char *name = text_printable(request->path ? request->path : "standard input");
	struct trace *trace = trace_new();
	struct error *err = error_wrap(read_trace(*request, trace, info), "%s", name);

	if (!err)
		err = sink->begin(sink, info);
	if (!err)
		err = trace_replay(trace, info, sink);
	report_progress(request, 1, 1);
	trace_free(trace);
	return err;
}
