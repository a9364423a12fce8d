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
#include "status_line.h"

struct job {
	struct stat_options options;
	struct identity identity;
	struct control control;
	struct inheritance inheritance; /* as this process began, for --pre and --post */
	struct results results;
	struct counter_runs runs;
	struct status_line progress;
	struct capture *capture;
	bool measured, heading_written;
	int status; /* that of the first run that failed */
};

static void write_perf_format(struct job *job, const struct value *report)
{
	struct stat_options *options = &job->options;
	FILE *file = output_file(&options->output);
	time_t started = (time_t)(capture_info(job->capture)->started_at / NS_PER_S);

	if (options->output.path && file != stdout && !job->heading_written)
		fprintf(file, "# started on %s\n", ctime(&started));
	if (!job->heading_written && !options->plan.counters.system_wide &&
	    value_is(report, "counting.scope", "raw_cpus"))
		fputs("# whole-system counts: the raw-register module cannot tell threads apart\n",
		      file);
	job->heading_written = true;
	perf_stat_write(file, report,
			&(struct perf_stat_format){.separator = options->separator,
						   .intervals = options->interval_ns});
	fflush(file);
}

static struct error *write_perf_step(void *context, const struct findings *findings)
{
	struct job *job = context;
	AUTO_VALUE struct value *step = report_build_step(findings, &job->results.report_options);

	write_perf_format(job, step);
	return NULL;
}

static struct sink *make_sink(struct job *job)
{
	struct stat_options *options = &job->options;
	struct results *results = &job->results;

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
	results->analysis_options.context = job;
	results->analysis = analysis_new(&results->analysis_options);
	return analysis_sink(results->analysis);
}

static struct error *run_hook(struct job *job, const char *option, const char *script)
{
	if (!script)
		return NULL;
	AUTO_FREE char *copy = xstrdup(script);
	char *argv[] = {(char[]){"sh"}, (char[]){"-c"}, copy, NULL};
	struct child child = NO_CHILD;
	struct error *err =
		child_fork(&(struct launch){.argv = argv}, NULL, &job->inheritance, &child)
			?: child_release(&child);

	if (!err)
		child_reap(&child);
	if (!err && child.exit_status)
		err = error_new("'%s' ended with status %d", script, child.exit_status);
	child_deinit(&child);
	return error_wrap(err, "%s", option);
}

static void show_progress(struct job *job, uint64_t run)
{
	const struct stat_options *options = &job->options;

	if (wants_perf_format(options))
		return;
	job->progress.shares_terminal = options->command;
	if (options->runs > 1)
		status_line_show(&job->progress, "run %" PRIu64 "%s", run + 1,
				 options->runs == REPEAT_FOR_EVER
					 ? ""
					 : format_label(" of %" PRIu64, options->runs).text);
	else if (!options->command && !options->duration_ns && !options->interval_ns)
		status_line_show(&job->progress, "Measuring until Ctrl-C.");
	fflush(stderr);
}

/* A run that was interrupted is left out of the mean, unless there is no other. */
static void note_run(struct job *job)
{
	struct findings findings = analysis_findings(job->results.analysis);

	job->measured = true;
	job->status = job->status ?: MAX(capture_exit_status(job->capture), 0);
	if (job->options.runs == 1 || (job->runs.count && capture_interruption(job->capture)))
		return;
	counter_runs_add(&job->runs, findings.info, findings.summary, &job->options.view);
	job->results.report_options.counters.runs = &job->runs;
}

static struct error *repeat(struct job *job)
{
	const struct stat_options *options = &job->options;

	for (uint64_t run = 0; run < options->runs && !capture_interruption(job->capture); run++) {
		show_progress(job, run);
		if (run)
			TRY(run_hook(job, "--pre", options->pre));
		job->measured = false;
		TRY(stat_run(options, job->capture, &job->control));
		note_run(job);
		TRY(run_hook(job, "--post", options->post));
	}
	return NULL;
}

static struct error *print_results(struct job *job)
{
	AUTO_VALUE struct value *report = results_report(&job->results);

	if (!wants_perf_format(&job->options))
		results_print(&job->results, report);
	else if (!job->options.interval_ns)
		write_perf_format(job, report);
	return job->options.strict ? report_strict(report) : NULL;
}

static struct error *measure(struct job *job)
{
	struct stat_options *options = &job->options;

	TRY(output_open(&options->output));
	if (options->html.path)
		TRY(output_open(&options->html));
	if (options->pre || options->post) {
		close(inheritance_take_over(&job->inheritance, false));
		inheritance_restore(&job->inheritance);
	}
	/* The first comes before tracing starts, which then has nothing of it to throw away. */
	TRY(run_hook(job, "--pre", options->pre));
	TRY(capture_new(&options->plan, make_sink(job), &job->capture));

	struct error *err = repeat(job);

	status_line_clear(&job->progress);
	fflush(stderr);
	return error_first(err, job->measured ? print_results(job) : NULL);
}

/* Finds what the options name. What is missing is bad usage. */
static struct error *resolve(struct job *job)
{
	struct stat_options *options = &job->options;

	if (options->log_fd >= 0 && !(options->output.fallback = fdopen(options->log_fd, "a")))
		return error_errno(errno, "--log-fd: cannot write to descriptor %d",
				   options->log_fd);
	if (options->user) {
		TRY(identity_find(options->user, &job->identity));
		options->plan.identity = &job->identity;
	}
	return options->control ? control_open(options->control, &job->control) : NULL;
}

static int failure_status(const struct job *job, const struct error *err)
{
	int status = capture_failure_status(job->capture, err, job->options.command);

	/* A group that cannot fit, or a CPU that is not there, shows when counters are opened. */
	if (err->errnum == EINVAL && !job->measured &&
	    (status == EXIT_WRAPPER || status == EXIT_FAILURE))
		return EXIT_USAGE;
	return job->status ?: status;
}

int stat_main(int argc, char **argv)
{
	static char buffer[BUFSIZ];
	struct job job = {.control = NO_CONTROL};

	stat_options_parse(argc, argv, &job.options);
	/* Unbuffered, a page of results takes hundreds of writes. */
	setvbuf(stderr, buffer, _IOFBF, sizeof(buffer));

	struct error *err = resolve(&job);
	int status = EXIT_USAGE;

	if (!err) {
		err = measure(&job);
		err = error_first(err, output_close(&job.options.output));
		err = error_first(err, output_close(&job.options.html));
		status = err ? failure_status(&job, err) : job.status;
	}
	cli_fail(err, status);
	fflush(stderr);
	results_deinit(&job.results);
	counter_runs_deinit(&job.runs);
	capture_free(job.capture);
	control_close(&job.control);
	identity_deinit(&job.identity);
	stat_options_deinit(&job.options);
	return status;
}
