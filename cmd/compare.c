/* cpudwell compare: its options, its gates, and the choice between commands and recordings. */
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "capture_options.h"
#include "cli.h"
#include "commands.h"
#include "compare_runs.h"
#include "input.h"
#include "output.h"
#include "render/comparison.h"
#include "report/report.h"
#include "report/side_by_side.h"

#define USUAL_RUNS 10
#define USUAL_BUDGET_NS (3 * NS_PER_S)
#define LEAST_RUNS 2 /* one has no spread */
#define LEAST_BUDGETED_RUNS 3
#define MAX_RUNS 1000000

enum {
	OPTION_DURATION = 256,
	OPTION_PREPARE,
	OPTION_FAIL_ABOVE,
	OPTION_COUNTERS_ONLY,
	OPTION_TRACES
};

struct gate {
	const char *metric;
	double percent;
};

struct options {
	struct contest contest;
	struct output output;
	struct gate *gates;
	size_t gate_count;
	uint64_t runs, duration_ns;
	bool traces, running_option;
};

static struct gate parse_gate(char *text)
{
	char *equals = strrchr(text, '='), *end = NULL;
	double percent = equals ? strtod(equals + 1, &end) : NAN;

	if (!(percent >= 0) || !isfinite(percent) || equals == text || end == equals + 1 ||
	    !text_equal(end, "%"))
		cli_refuse(error_remedy(error_new("--fail-above cannot be '%s'", text),
					"write it like instructions=2%% or wall=10%%"));
	*strrchr(text, '=') = '\0';
	return (struct gate){text, percent};
}

static void settle(struct options *options)
{
	struct contest *contest = &options->contest;

	if (contest->count < 2 || contest->count > MAX_COMPARED)
		cli_refuse(error_remedy(
			error_new("compare needs 2 to %d commands or recordings", MAX_COMPARED),
			"quote each command: cpudwell compare 'gzip -1 -c file' 'gzip -9 -c "
			"file'"));
	if (contest->prepare_count > 1 && contest->prepare_count != contest->count)
		cli_refuse(error_new("give --prepare once, or once for each command"));
	if (options->runs && options->duration_ns)
		cli_refuse(error_new("give --runs or --duration, not both"));
	contest->least_runs = options->runs
				      ?: options->duration_ns ? LEAST_BUDGETED_RUNS
							      : USUAL_RUNS;
	contest->most_runs = options->runs ?: MAX_RUNS;
	contest->budget_ns = options->runs ? 0 : options->duration_ns ?: USUAL_BUDGET_NS;
	for (size_t i = 0; i < contest->count; i++)
		options->traces |= input_is_recording(contest->commands[i]);
	if (options->traces && (options->running_option || contest->plan.events.event_count))
		cli_refuse(error_new("recordings are not run, so only --format and -o apply"));
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;
	struct contest *contest = &options->contest;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &contest->plan;
		state->child_inputs[1] = &options->output;
		return 0;
	case ARGP_KEY_ARG:
		*ARRAY_PUSH(contest->commands, contest->count) = arg;
		return 0;
	case OPTION_TRACES:
		options->traces = true;
		return 0;
	case 'r':
		options->runs = (uint64_t)cli_integer("--runs", arg, LEAST_RUNS, MAX_RUNS);
		break;
	case 'w':
		contest->warmup = (uint64_t)cli_integer("--warmup", arg, 0, MAX_RUNS);
		break;
	case OPTION_DURATION:
		options->duration_ns = cli_duration("--duration", arg);
		break;
	case OPTION_PREPARE:
		*ARRAY_PUSH(contest->prepare, contest->prepare_count) = arg;
		break;
	case OPTION_FAIL_ABOVE:
		*ARRAY_PUSH(options->gates, options->gate_count) = parse_gate(arg);
		break;
	case OPTION_COUNTERS_ONLY:
		contest->plan.counters_only = true;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	options->running_option = true;
	return 0;
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{.name = "runs",
			 .key = 'r',
			 .arg = "N",
			 .doc = "Run each command N times (default: at least 10, and for at least "
				"3 s)"},
			{.name = "duration",
			 .key = OPTION_DURATION,
			 .arg = "TIME",
			 .doc = "Run for about this long in all, such as 30s"},
			{.name = "warmup",
			 .key = 'w',
			 .arg = "N",
			 .doc = "Run each N times unmeasured first (default: 1)"},
			{.name = "prepare",
			 .key = OPTION_PREPARE,
			 .arg = "COMMAND",
			 .doc = "Run this before each run; give it once, or once for each command"},
			{.name = "fail-above",
			 .key = OPTION_FAIL_ABOVE,
			 .arg = "METRIC=N%",
			 .doc = "Exit 1 if wall, cpu, memory or an event is over N% above the "
				"first command's"},
			{.name = "counters-only",
			 .key = OPTION_COUNTERS_ONLY,
			 .doc = "Trace nothing, and so explain less"},
			{.name = "traces",
			 .key = OPTION_TRACES,
			 .doc = "The arguments are other tools' traces"},
			{0},
		},
	.parser = parse_option,
	.args_doc = "'COMMAND A' 'COMMAND B'...\nRECORDING_A RECORDING_B...",
	.doc = "Runs commands in turn, says whether they differ from the first, and names what "
	       "else differed. Sets recordings side by side.\v"
	       "Examples:\n"
	       "  sudo cpudwell compare 'gzip -1 -c big' 'gzip -9 -c big'\n"
	       "  cpudwell compare --fail-above instructions=2% ./old ./new\n"
	       "  cpudwell compare schedutil.dwell performance.dwell",
	.children =
		(const struct argp_child[]){{.argp = &capture_argp}, {.argp = &output_argp}, {0}},
};

static void print(struct output *output, const struct value *report,
		  void (*as_text)(struct page *, const struct value *))
{
	struct page page = page_on(output_file(output));

	page.markdown = output->format == FORMAT_MARKDOWN;
	if (!output_write_data(output, report))
		as_text(&page, report);
}

/* A gate that cannot be measured must not pass. */
static struct error *vet_gates(void *context, const struct trial *trials)
{
	const struct options *options = context;

	for (const struct gate *gate = options->gates;
	     gate && gate < options->gates + options->gate_count; gate++) {
		for (size_t i = 0; i < options->contest.count; i++) {
			const struct tracked *metric = trial_metric(&trials[i], gate->metric);

			if (!metric)
				return error_remedy(error_new("--fail-above: '%s' is not measured",
							      gate->metric),
						    "name wall, cpu, memory, a default event, or "
						    "one given to -e");
			if (metric->reason)
				return error_new("--fail-above: %s is not known: %s", gate->metric,
						 metric->reason);
		}
	}
	return NULL;
}

static int apply_gates(struct options *options, const struct trial *trials)
{
	int status = cli_fail(vet_gates(options, trials), EXIT_WRAPPER);

	for (const struct gate *gate = options->gates;
	     status != EXIT_WRAPPER && gate && gate < options->gates + options->gate_count;
	     gate++) {
		for (size_t i = 1; i < options->contest.count; i++) {
			struct contrast contrast =
				contrast_of(&trial_metric(&trials[0], gate->metric)->sample,
					    &trial_metric(&trials[i], gate->metric)->sample);
			double percent = (contrast.ratio - 1) * 100;

			if (contrast.verdict == VERDICT_HIGHER && percent > gate->percent)
				status = cli_fail(
					error_new("%c's %s is %.1f%% above A's; the limit is %g%%",
						  letter_of(i), gate->metric, percent,
						  gate->percent),
					EXIT_FAILURE);
		}
	}
	return status;
}

static int compare_commands(struct options *options)
{
	struct trial trials[MAX_COMPARED] = {0};
	size_t count = options->contest.count;
	int status = 0;
	struct error *err = compare_run(&options->contest, trials, &status);
	bool enough = !err;

	cli_fail(err, status);
	for (size_t i = 0; i < count; i++)
		enough = enough && trials[i].metrics && trial_wall(&trials[i])->count >= LEAST_RUNS;
	if (enough) {
		AUTO_VALUE struct value *report = trials_report(trials, count);

		print(&options->output, report, text_trials);
		fflush(options->output.file);
		status = status ?: apply_gates(options, trials);
	} else if (status > 128 && !err) {
		cli_fail(error_new("interrupted before every command had run twice"), status);
	}
	for (size_t i = 0; i < count; i++)
		trial_deinit(&trials[i]);
	return status;
}

static struct error *report_on(const char *path, struct value **out)
{
	struct analysis *analysis = analysis_new(&(struct analysis_options){0});
	struct stream_info info = {0};
	struct error *err =
		input_read(&(struct input){.path = path}, &info, analysis_sink(analysis));
	struct findings findings = analysis_findings(analysis);

	if (!err)
		*out = report_build(&findings, &(struct report_options){0});
	analysis_free(analysis);
	stream_info_deinit(&info);
	return err;
}

static int compare_recordings(struct options *options)
{
	const struct contest *contest = &options->contest;
	struct value *reports[MAX_COMPARED] = {0};
	struct error *err = NULL;

	for (size_t i = 0; i < contest->count && !err; i++)
		err = report_on(contest->commands[i], &reports[i]);
	if (!err) {
		AUTO_VALUE struct value *report =
			side_by_side(contest->commands, reports, contest->count);

		print(&options->output, report, text_side_by_side);
	}
	for (size_t i = 0; i < contest->count; i++)
		value_free(reports[i]);
	return cli_fail(err, EXIT_FAILURE);
}

int compare_main(int argc, char **argv)
{
	struct options options = {
		.contest = {.warmup = 1, .vet = vet_gates, .context = &options},
		.output = {.extra_formats = FORMAT_BIT(FORMAT_MARKDOWN), .fallback = stdout},
	};

	cli_parse(&argp, argc, argv, &options);
	settle(&options);

	int failure = options.traces ? EXIT_FAILURE : EXIT_WRAPPER;
	int status = cli_fail(output_open(&options.output), failure);

	if (!status)
		status = options.traces ? compare_recordings(&options) : compare_commands(&options);
	status = cli_fail(output_close(&options.output), failure) ?: status;
	capture_options_deinit(&options.contest.plan);
	free(options.contest.commands);
	free(options.contest.prepare);
	free(options.gates);
	return status;
}
