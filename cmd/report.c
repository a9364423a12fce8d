#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "cli.h"
#include "commands.h"
#include "import/import.h"
#include "input.h"
#include "recording/clip.h"
#include "render/perfetto.h"
#include "results.h"

#define ROWS_IN_TEXT 10
#define ROWS_IN_HTML 100

struct report_command {
	struct input input;
	struct output output;
	struct results results;
	struct cpuset cpus;
	size_t rows; /* 0 for the format's usual number */
	bool strict;
};

enum {
	OPTION_FROM = 0x100,
	OPTION_TO,
	OPTION_COMM,
	OPTION_THREADS,
	OPTION_INTERVAL,
	OPTION_STRICT,
	OPTION_CLUSTERS,
	OPTION_EXACT,
};

static const struct argp_option options[] = {
	{.doc = "What to report on:", .group = 1},
	{.name = "from",
	 .key = OPTION_FROM,
	 .arg = "TIME",
	 .doc = "Start this far into the recording, such as 1.5s"},
	{.name = "to", .key = OPTION_TO, .arg = "TIME", .doc = "End this far into the recording"},
	{.name = "cpu", .key = 'C', .arg = "CPUS", .doc = "Only these CPUs, such as 0-3,6"},
	{.name = "pid",
	 .key = 'p',
	 .arg = "PID",
	 .doc = "Treat this process's threads as the command"},
	{.name = "comm",
	 .key = OPTION_COMM,
	 .arg = "GLOB",
	 .doc = "Treat threads with a matching name as the command"},
	{.name = "clusters",
	 .key = OPTION_CLUSTERS,
	 .arg = "LISTS",
	 .doc = "The clusters of another tool's trace, such as 0-3,4-7"},
	{.doc = "What to show:", .group = 2},
	{.name = "interval",
	 .key = OPTION_INTERVAL,
	 .arg = "DURATION",
	 .doc = "Add a series, with figures for each DURATION"},
	{.name = "threads",
	 .key = OPTION_THREADS,
	 .arg = "N",
	 .doc = "List N threads and processes, or 'all'"},
	{.name = "per-cpu", .key = 'A', .doc = "Give every CPU a row, even on a large machine"},
	{.name = "exact", .key = OPTION_EXACT, .doc = "Print counts in full"},
	{.name = "strict",
	 .key = OPTION_STRICT,
	 .doc = "Fail on lost events, damage or a failed self-check"},
	{.name = "quiet", .key = 'q', .doc = "Show no progress"},
	{0},
};

static void check_options(struct report_command *report)
{
	const struct analysis_options *chosen = &report->results.analysis_options;
	enum format format = report->output.format;

	if (chosen->to_ns && chosen->to_ns <= chosen->from_ns)
		cli_refuse(error_new("--to must be later than --from"));
	if (format == FORMAT_PERFETTO &&
	    (chosen->cpus || chosen->pid || chosen->name || chosen->step_ns || report->strict))
		cli_refuse(error_remedy(
			error_new("--cpu, --pid, --comm, --interval and --strict do not apply to "
				  "a Perfetto trace"),
			"--from and --to do; Perfetto's own interface can filter the rest"));
}

static void choose_rows(struct report_command *report)
{
	enum format format = report->output.format;
	size_t usual = format == FORMAT_TEXT   ? ROWS_IN_TEXT
		       : format == FORMAT_HTML ? ROWS_IN_HTML
					       : SIZE_MAX;

	report->results.report_options.usage_rows = report->rows ?: usual;
	report->results.text_options.thread_rows = report->rows ?: usual;
}

static error_t parse_selection(int key, char *arg, struct report_command *report)
{
	struct analysis_options *chosen = &report->results.analysis_options;

	switch (key) {
	case OPTION_FROM:
		cli_refuse(error_wrap(parse_duration(arg, &chosen->from_ns), "--from"));
		return 0;
	case OPTION_TO:
		chosen->to_ns = cli_duration("--to", arg);
		return 0;
	case 'C':
		report->cpus = cli_cpus("--cpu", arg);
		chosen->cpus = &report->cpus;
		return 0;
	case 'p':
		chosen->pid = (uint32_t)cli_integer("--pid", arg, 1, INT32_MAX);
		return 0;
	case OPTION_COMM:
		chosen->name = arg;
		return 0;
	case OPTION_CLUSTERS:
		cli_refuse(import_check_clusters(arg));
		report->input.clusters = arg;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct report_command *report = state->input;
	struct results *results = &report->results;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &report->output;
		return 0;
	case OPTION_INTERVAL:
		results->analysis_options.step_ns = cli_duration("--interval", arg);
		results->series = true;
		return 0;
	case OPTION_THREADS:
		report->rows = text_equal(arg, "all")
				       ? SIZE_MAX
				       : (size_t)cli_integer("--threads", arg, 1, INT32_MAX);
		return 0;
	case 'A':
		results->text_options.every_cpu = true;
		return 0;
	case OPTION_EXACT:
		results->text_options.exact_counts = true;
		return 0;
	case OPTION_STRICT:
		report->strict = true;
		return 0;
	case 'q':
		report->input.quiet = true;
		return 0;
	case ARGP_KEY_ARG:
		if (state->arg_num)
			return ARGP_ERR_UNKNOWN;
		report->input.path = arg;
		return 0;
	default:
		return parse_selection(key, arg, report);
	}
}

static const struct argp report_argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "[FILE]",
	.doc = "Analyse a recording (default: " DEFAULT_RECORDING
	       "; '-' is stdin), or a trace from "
	       "ftrace, atrace, trace-cmd or perf.\v"
	       "Examples:\n"
	       "  cpudwell report\n"
	       "  cpudwell report --from 2s --to 5s --comm 'Render*' game.dwell\n"
	       "  cpudwell report --interval 100ms -o series.csv\n"
	       "  cpudwell report --clusters 0-3,4-7 -o phone.html atrace.txt",
	.children = (const struct argp_child[]){{.argp = &output_argp}, {0}},
};

static struct error *check_destination(const struct report_command *report)
{
	const char *path = report->output.path;
	bool to_stdout = !path || text_equal(path, "-");
	struct stat in, out;

	if (to_stdout && report->output.format == FORMAT_PERFETTO && isatty(STDOUT_FILENO))
		return error_remedy(error_new("a Perfetto trace is not for a terminal"),
				    "name a file: -o trace.pftrace");
	if (to_stdout || stat(path, &out) || !S_ISREG(out.st_mode))
		return NULL;
	if (stat(report->input.path, &in) || in.st_dev != out.st_dev || in.st_ino != out.st_ino)
		return NULL;
	return error_remedy(error_new("the results would overwrite %s, which is the input", path),
			    "-o names where the results go; the file to read takes no option");
}

static struct error *from_is_too_late(uint64_t from_ns)
{
	return error_remedy(
		error_new("the trace ends before --from %s", format_duration(from_ns).text),
		"--from and --to count from its start; without them, the report gives "
		"its length");
}

/* Starts the trace, and so empties its file, only once the input has proved readable. */
struct exporter {
	struct sink sink;
	struct output *output;
	struct perfetto *perfetto;
	struct clip clip;
};

static struct error *begin_export(struct sink *sink, const struct stream_info *info)
{
	struct exporter *exporter = CONTAINER_OF(sink, struct exporter, sink);

	exporter->perfetto = perfetto_new(output_file(exporter->output));
	exporter->clip.next = perfetto_sink(exporter->perfetto);
	struct sink *clip = clip_sink(&exporter->clip);

	return clip->begin(clip, info);
}

static struct error *export_events(struct sink *sink, const struct event *events, size_t count)
{
	struct sink *clip = &CONTAINER_OF(sink, struct exporter, sink)->clip.sink;

	return clip->events(clip, events, count);
}

static struct error *write_perfetto(struct report_command *report, struct stream_info *info)
{
	const struct analysis_options *chosen = &report->results.analysis_options;
	struct exporter exporter = {
		.sink = {.begin = begin_export, .events = export_events},
		.output = &report->output,
		.clip = {.from_ns = chosen->from_ns, .to_ns = chosen->to_ns},
	};
	struct error *err = input_read(&report->input, info, &exporter.sink);

	if (!err)
		perfetto_finish(exporter.perfetto);
	if (exporter.perfetto)
		perfetto_free(exporter.perfetto);
	return err || exporter.clip.has_opened ? err : from_is_too_late(chosen->from_ns);
}

static bool command_wanted_a_cpu(const struct summary *summary)
{
	FOR_EACH_CPU(cpu, &summary->selected)
		if (summary->cpus[cpu].command_run_ns)
			return true;
	return summary->command_wait_ns > 0;
}

static struct error *check_selection(const struct analysis_options *chosen,
				     const struct summary *summary)
{
	if (chosen->from_ns && !summary->duration_ns)
		return from_is_too_late(chosen->from_ns);
	if (command_wanted_a_cpu(summary) || !(chosen->pid || chosen->name))
		return NULL;
	AUTO_FREE char *wanted = NULL;

	if (chosen->pid)
		text_append(&wanted, " belongs to process %u%s", chosen->pid,
			    chosen->name ? " and" : "");
	if (chosen->name)
		text_append(&wanted, " has a name that matches '%s'", chosen->name);
	return error_remedy(error_new("no thread that ran%s", wanted),
			    "--threads all lists those that ran%s",
			    chosen->name ? "; the kernel keeps the first 15 bytes of a name" : "");
}

static struct error *print_report(struct report_command *report, struct stream_info *info)
{
	struct results *results = &report->results;

	/* A series is printed as it is read, and progress would get in its way. */
	report->input.quiet |= results->series && isatty(fileno(report->output.file));
	TRY(input_read(&report->input, info, results_sink(results)));
	TRY(check_selection(&results->analysis_options,
			    analysis_findings(results->analysis).summary));
	AUTO_VALUE struct value *findings = results_report(results);

	results_print(results, findings);
	return report->strict ? report_strict(findings) : NULL;
}

int report_main(int argc, char **argv)
{
	struct report_command report = {
		.input.path = DEFAULT_RECORDING,
		.output = {.extra_formats = FORMAT_BIT(FORMAT_HTML) | FORMAT_BIT(FORMAT_PERFETTO),
			   .fallback = stdout},
		.results.output = &report.output,
	};
	struct stream_info info = {0};

	cli_parse(&report_argp, argc, argv, &report);
	check_options(&report);
	choose_rows(&report);
	cli_refuse(check_destination(&report));

	const char *path = report.output.path;
	struct stat status;
	bool is_new = path && !text_equal(path, "-") && lstat(path, &status) != 0;
	struct error *err = output_open(&report.output);

	if (!err)
		err = report.output.format == FORMAT_PERFETTO ? write_perfetto(&report, &info)
							      : print_report(&report, &info);
	err = error_first(output_close(&report.output), err);
	if (err && is_new && lstat(path, &status) == 0 && !status.st_size)
		unlink(path);
	results_deinit(&report.results);
	stream_info_deinit(&info);
	return cli_fail(err, EXIT_FAILURE);
}
