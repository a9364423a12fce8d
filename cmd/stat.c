/* cpudwell stat: repeats the runs, and prints what they found. */
#include <errno.h>
#include <inttypes.h>

#include "base/memory.h"
#include "base/units.h"
#include "capture/child.h"
#include "capture_options.h"
#include "cli.h"
#include "commands.h"
#include "render/perf_stat.h"
#include "report/counter_runs.h"
#include "results.h"
#include "stat_run.h"
#include "stat_user.h"

struct session {
	struct stat_options options;
	struct identity identity;
	struct control control;
	struct inheritance inheritance; /* as this process began, for --pre and --post */
	struct results results;
	struct counter_runs runs;
	struct capture *capture;
	bool measured, heading_written;
	int status; /* that of the first run that failed */
};

static void write_perf_format(struct session *session, const struct value *report)
{
	struct stat_options *options = &session->options;
	FILE *file = output_file(&options->output);
	time_t started = (time_t)(capture_info(session->capture)->started_at / NS_PER_S);

	if (options->output.path && file != stdout && !session->heading_written)
		fprintf(file, "# started on %s\n", ctime(&started));
	if (!session->heading_written && !options->plan.counters.system_wide &&
	    value_is(report, "counting.scope", "raw_cpus"))
		fputs("# whole-system counts: the raw-register module cannot tell threads apart\n",
		      file);
	session->heading_written = true;
	perf_stat_write(file, report,
			&(struct perf_stat_format){.separator = options->separator,
						   .intervals = options->interval_ns});
	fflush(file);
}

static struct error *write_perf_step(void *context, const struct findings *findings)
{
	struct session *session = context;
	AUTO_VALUE struct value *step =
		report_build_step(findings, &session->results.report_options);

	write_perf_format(session, step);
	return NULL;
}

static struct sink *make_sink(struct session *session)
{
	struct stat_options *options = &session->options;
	struct results *results = &session->results;

	*results = (struct results){
		.output = &options->output,
		.html = options->html.path ? &options->html : NULL,
		.analysis_options = {.cpus = options->plan.counters.cpus},
		.report_options = {.counters = options->view},
		.text_options = {.every_cpu = options->view.split == SPLIT_CPU,
				 .exact_counts = options->exact_counts},
		.series = options->interval_ns,
	};
	if (!wants_perf_format(options))
		return results_sink(results);
	results->analysis_options.on_step = options->interval_ns ? write_perf_step : NULL;
	results->analysis_options.context = session;
	results->analysis = analysis_new(&results->analysis_options);
	return analysis_sink(results->analysis);
}

static struct error *run_hook(struct session *session, const char *option, const char *script)
{
	if (!script)
		return NULL;
	AUTO_FREE char *copy = xstrdup(script);
	char *argv[] = {(char[]){"sh"}, (char[]){"-c"}, copy, NULL};
	struct child child = NO_CHILD;
	struct error *err =
		child_fork(&(struct launch){.argv = argv}, NULL, &session->inheritance, &child)
			?: child_release(&child);

	if (!err)
		child_reap(&child);
	if (!err && child.exit_status)
		err = error_new("'%s' ended with status %d", script, child.exit_status);
	child_deinit(&child);
	return error_wrap(err, "%s", option);
}

/* The cursor returns to the start of the line, so whatever the command prints covers it. */
static void show_progress(const struct session *session, uint64_t run)
{
	const struct stat_options *options = &session->options;

	if (!isatty(STDERR_FILENO) || wants_perf_format(options))
		return;
	if (options->runs > 1) {
		fprintf(stderr, "\033[Krun %" PRIu64 "%s\r", run + 1,
			options->runs == REPEAT_FOR_EVER
				? ""
				: format_label(" of %" PRIu64, options->runs).text);
	} else if (!options->command && !options->duration_ns && !options->interval_ns) {
		fputs("Measuring until Ctrl-C.\n", stderr);
	}
	fflush(stderr);
}

static void clear_progress(const struct session *session)
{
	if (session->options.runs > 1 && isatty(STDERR_FILENO) &&
	    !wants_perf_format(&session->options))
		fputs("\033[K", stderr);
	fflush(stderr);
}

/* A run that was interrupted is left out of the mean, unless there is no other. */
static void note_run(struct session *session)
{
	struct findings findings = analysis_findings(session->results.analysis);

	session->measured = true;
	session->status = session->status ?: MAX(capture_exit_status(session->capture), 0);
	if (session->options.runs == 1 ||
	    (session->runs.count && capture_interruption(session->capture)))
		return;
	counter_runs_add(&session->runs, findings.info, findings.summary, &session->options.view);
	session->results.report_options.counters.runs = &session->runs;
}

static struct error *repeat(struct session *session)
{
	const struct stat_options *options = &session->options;

	for (uint64_t run = 0; run < options->runs && !capture_interruption(session->capture);
	     run++) {
		show_progress(session, run);
		if (run)
			TRY(run_hook(session, "--pre", options->pre));
		session->measured = false;
		TRY(stat_run(options, session->capture, &session->control));
		note_run(session);
		TRY(run_hook(session, "--post", options->post));
	}
	return NULL;
}

static struct error *print_results(struct session *session)
{
	AUTO_VALUE struct value *report = results_report(&session->results);

	if (!wants_perf_format(&session->options))
		results_print(&session->results, report);
	else if (!session->options.interval_ns)
		write_perf_format(session, report);
	return session->options.strict ? report_strict(report) : NULL;
}

static struct error *measure(struct session *session)
{
	struct stat_options *options = &session->options;

	TRY(output_open(&options->output));
	if (options->html.path)
		TRY(output_open(&options->html));
	if (options->pre || options->post) {
		close(inheritance_take_over(&session->inheritance, false));
		inheritance_restore(&session->inheritance);
	}
	/* The first comes before tracing starts, which then has nothing of it to throw away. */
	TRY(run_hook(session, "--pre", options->pre));
	TRY(capture_new(&options->plan, make_sink(session), &session->capture));

	struct error *err = repeat(session);

	clear_progress(session);
	return error_first(err, session->measured ? print_results(session) : NULL);
}

/* Finds what the options name. What is missing is bad usage. */
static struct error *resolve(struct session *session)
{
	struct stat_options *options = &session->options;

	if (options->log_fd >= 0 && !(options->output.fallback = fdopen(options->log_fd, "a")))
		return error_errno(errno, "--log-fd: cannot write to descriptor %d",
				   options->log_fd);
	if (options->user) {
		TRY(identity_find(options->user, &session->identity));
		options->plan.identity = &session->identity;
	}
	return options->control ? control_open(options->control, &session->control) : NULL;
}

static int failure_status(const struct session *session, const struct error *err)
{
	int status = capture_failure_status(session->capture, err, session->options.command);

	/* A group that cannot fit, or a CPU that is not there, shows when counters are opened. */
	if (err->errnum == EINVAL && !session->measured &&
	    (status == EXIT_WRAPPER || status == EXIT_FAILURE))
		return EXIT_USAGE;
	return session->status ?: status;
}

int stat_main(int argc, char **argv)
{
	static char buffer[BUFSIZ];
	struct session session = {.control = NO_CONTROL};

	stat_options_parse(argc, argv, &session.options);
	/* Unbuffered, a page of results takes hundreds of writes. */
	setvbuf(stderr, buffer, _IOFBF, sizeof(buffer));

	struct error *err = resolve(&session);
	int status = EXIT_USAGE;

	if (!err) {
		err = measure(&session);
		err = error_first(err, output_close(&session.options.output));
		err = error_first(err, output_close(&session.options.html));
		status = err ? failure_status(&session, err) : session.status;
	}
	cli_fail(err, status);
	fflush(stderr);
	results_deinit(&session.results);
	counter_runs_deinit(&session.runs);
	capture_free(session.capture);
	control_close(&session.control);
	identity_deinit(&session.identity);
	stat_options_deinit(&session.options);
	return status;
}
