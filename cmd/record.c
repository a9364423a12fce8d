#include <errno.h>
#include <signal.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "capture_options.h"
#include "cli.h"
#include "commands.h"
#include "input.h"
#include "recording/destination.h"
#include "recording/writer.h"
#include "status_line.h"

/* Under a second, so that what a crash loses, with the time to write it, is no more than that. */
#define FLUSH_EVERY_NS (900 * NS_PER_MS)

struct record_command {
	struct capture_plan plan;
	const char *path;
	char **argv; /* NULL without a command */
	uint64_t duration_ns;
	bool quiet;

	struct destination destination;
	struct recording_writer *writer;
	struct capture *capture;
	struct status_line line;
	uint64_t started_at, elapsed_ns;
};

enum {
	OPTION_DURATION = 0x100
};

static const struct argp_option options[] = {
	{.name = "output",
	 .key = 'o',
	 .arg = "FILE",
	 .doc = "Record to FILE (default: " DEFAULT_RECORDING "); '-' is stdout"},
	{.name = "duration",
	 .key = OPTION_DURATION,
	 .arg = "DURATION",
	 .doc = "Stop after this long, such as 10s or 24h"},
	{.name = "all-cpus",
	 .key = 'a',
	 .flags = OPTION_HIDDEN,
	 .doc = "Accepted out of habit: a recording is always of the whole system"},
	{.name = "quiet", .key = 'q', .doc = "Show no progress and no summary"},
	{0},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct record_command *record = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &record->plan;
		return 0;
	case 'o':
		if (!*arg)
			cli_refuse(error_new("-o needs a file name"));
		record->path = arg;
		return 0;
	case OPTION_DURATION:
		record->duration_ns = cli_duration("--duration", arg);
		return 0;
	case 'a':
		return 0;
	case 'q':
		record->quiet = true;
		return 0;
	case ARGP_KEY_ARG:
		record->argv = cli_take_rest(state);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp record_argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "[[--] COMMAND [ARGUMENT...]]",
	.doc = "Record the whole system until Ctrl-C, for a duration, or while a command runs.\v"
	       "Examples:\n"
	       "  sudo cpudwell record --duration 10s\n"
	       "  sudo cpudwell record -o build.dwell -- make -j8\n"
	       "  ssh board cpudwell record -o - --duration 5s | cpudwell report -",
	.children = (const struct argp_child[]){{.argp = &capture_argp}, {0}},
};

static void do_nothing(int signal)
{
	(void)signal;
}

/* So that write() returns the error. The command would inherit SIG_IGN, but not a handler. */
static void survive(int signal)
{
	struct sigaction before;

	if (sigaction(signal, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
		sigaction(signal, &(struct sigaction){.sa_handler = do_nothing}, NULL);
}

static const char *destination_name(const struct record_command *record)
{
	return record->destination.is_stdout ? "stdout" : record->path;
}

static struct error *naming_file(const struct record_command *record, struct error *err)
{
	return error_wrap(err, "%s", destination_name(record));
}

/* A recording without tracepoints would hold next to nothing of what was asked for. */
static struct error *check_tracing(const struct stream_info *info)
{
	const struct provenance *depth = &info->measures[MEASURE_DEPTH];

	if (info->transport[0])
		return NULL;
	return error_remedy(error_new("cannot record: %s", depth->reason),
			    "%s%s'cpudwell stat' measures what it can without tracepoints",
			    info->remedy, info->remedy[0] ? "\n" : "");
}

static struct error *start(struct record_command *record)
{
	/* The command's output must not land in the recording. */
	const int beside_recording[] = {-1, STDERR_FILENO, -1};
	const struct launch launch = {
		.argv = record->argv,
		.stdio = record->destination.is_stdout ? beside_recording : NULL,
	};

	TRY(capture_new(&record->plan, recording_writer_sink(record->writer), &record->capture));
	TRY(check_tracing(capture_info(record->capture)));
	TRY(capture_prepare(record->capture, record->argv ? &launch : NULL));
	TRY(naming_file(record, recording_writer_flush(record->writer)));
	TRY(capture_open_window(record->capture));
	record->started_at = monotonic_ns();
	return NULL;
}

static void show_progress(struct record_command *record)
{
	struct recording_progress progress = recording_writer_progress(record->writer);
	uint64_t seconds = (record->elapsed_ns + NS_PER_S / 2) / NS_PER_S;

	if (record->quiet)
		return;
	status_line_show(&record->line, "Recording %u:%02u:%02u  %s events  %s  %s lost%s",
			 (unsigned int)(seconds / 3600), (unsigned int)(seconds / 60 % 60),
			 (unsigned int)(seconds % 60), format_count((double)progress.hits).text,
			 format_bytes(progress.bytes).text,
			 format_count((double)capture_lost_events(record->capture)).text,
			 record->argv ? "" : "  (Ctrl-C stops)");
}

static struct error *record_until_end(struct record_command *record)
{
	uint64_t duration_ns = record->duration_ns ?: NEVER;
	enum wake_reason why;

	for (;;) {
		uint64_t due_ns = MIN(record->elapsed_ns + FLUSH_EVERY_NS, duration_ns);

		show_progress(record);
		TRY(capture_wait(record->capture, record->started_at + due_ns, -1, &why));
		record->elapsed_ns = monotonic_ns() - record->started_at;
		if (why == WAKE_ENDED || why == WAKE_INTERRUPTED ||
		    record->elapsed_ns >= duration_ns)
			return NULL;
		TRY(naming_file(record, recording_writer_flush(record->writer)));
		TRY(destination_sync(&record->destination));
	}
}

static struct error *record_window(struct record_command *record)
{
	TRY(destination_commit(&record->destination));

	struct error *err = record_until_end(record);

	status_line_clear(&record->line);
	err = err ?: capture_close_window(record->capture);
	err = err ?: naming_file(record, recording_writer_finish(record->writer));
	err = error_first(err, destination_close(&record->destination));
	if (!err || err->remedy || !record->destination.is_file)
		return err;
	return error_remedy(err,
			    "recording stopped after %s; 'cpudwell report' reads what was written",
			    format_duration(record->elapsed_ns).text);
}

static void print_summary(const struct record_command *record)
{
	struct recording_progress progress = recording_writer_progress(record->writer);
	uint64_t lost = capture_lost_events(record->capture);
	AUTO_FREE char *name = text_printable(destination_name(record));

	if (!record->quiet)
		fprintf(stderr, "Recorded %s and %s events to %s (%s).\n",
			format_duration(progress.window_ns).text,
			format_count((double)progress.hits).text, name,
			format_bytes(progress.bytes).text);
	if (!record->quiet && record->destination.kept_old)
		fprintf(stderr, "The earlier file is now %s.old.\n", name);
	if (lost)
		fprintf(stderr,
			"%s events were lost, and that time will read as unknown. A larger "
			"--ring-size may help.\n",
			format_count((double)lost).text);
}

static void await_command(struct capture *capture)
{
	AUTO_ERROR struct error *err = NULL;
	enum wake_reason why;

	while (!err && capture_exit_status(capture) < 0)
		err = capture_wait(capture, NEVER, -1, &why);
}

static int run(struct record_command *record)
{
	struct error *err = start(record);

	if (err)
		return cli_fail(err, capture_failure_status(record->capture, err, record->argv));
	err = record_window(record);
	if (!err)
		print_summary(record);
	int status = cli_fail(err, record->argv ? EXIT_WRAPPER : EXIT_FAILURE);

	if (!record->argv)
		return status;
	/* --duration ends the command too. A full disk is no reason to: it runs on, unrecorded. */
	if (!status && capture_exit_status(record->capture) < 0)
		capture_signal_command(record->capture, SIGTERM);
	await_command(record->capture);
	return status ?: capture_exit_status(record->capture);
}

int record_main(int argc, char **argv)
{
	struct record_command record = {
		.plan.counters = {.system_wide = true, .per_cpu = true, .over_time = true},
		.path = DEFAULT_RECORDING,
	};

	cli_parse(&record_argp, argc, argv, &record);
	survive(SIGPIPE);
	survive(SIGXFSZ);
	record.line.shares_terminal = record.argv;

	int status = cli_fail(destination_open(record.path, &record.destination),
			      record.argv ? EXIT_WRAPPER : EXIT_FAILURE);

	if (!status && isatty(record.destination.fd))
		status = cli_fail(
			error_remedy(error_new("a recording is not for a terminal"),
				     "pipe it, name a file with -o, or use ssh without -t"),
			EXIT_USAGE);
	record.writer = recording_writer_new(record.destination.fd);
	status = status ?: run(&record);

	capture_free(record.capture);
	recording_writer_free(record.writer);
	error_free(destination_close(&record.destination));
	capture_options_deinit(&record.plan);
	return status;
}
