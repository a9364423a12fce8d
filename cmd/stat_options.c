#include "stat_options.h"

#include <limits.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "capture_options.h"
#include "cli.h"

#define MOST_DETAIL 3
#define MOST_RUNS 1000000

enum {
	OPTION_ALL_KERNEL = 0x100,
	OPTION_ALL_USER,
	OPTION_APPEND,
	OPTION_CONTROL,
	OPTION_COUNTERS_ONLY,
	OPTION_DURATION,
	OPTION_HTML,
	OPTION_INTERVAL_COUNT,
	OPTION_LOG_FD,
	OPTION_NO_BIG_NUM,
	OPTION_NO_SCALE,
	OPTION_POST,
	OPTION_PRE,
	OPTION_SCALE,
	OPTION_STRICT,
	OPTION_TIMEOUT,
	OPTION_USER,
	OPTION_SPLIT /* plus an enum counter_split */
};

#define HEADING(text)                                                                              \
	{                                                                                          \
		.doc = (text)                                                                      \
	}
#define FLAG(long_name, code, text)                                                                \
	{                                                                                          \
		.name = (long_name), .key = (code), .doc = (text)                                  \
	}
#define VALUED(long_name, code, value, text)                                                       \
	{                                                                                          \
		.name = (long_name), .key = (code), .arg = (value), .doc = (text)                  \
	}

static const struct argp_option option_table[] = {
	HEADING("What to measure:"),
	FLAG("all-cpus", 'a', "Count the whole system (the default with no COMMAND)"),
	VALUED("cpu", 'C', "LIST", "Count everything on these CPUs, such as 0,2-3"),
	VALUED("pid", 'p', "PIDS", "Attach to running processes"),
	VALUED("tid", 't', "TIDS", "Attach to running threads"),
	VALUED("cgroup", 'G', "NAMES", "Count one cgroup, or one for each event"),
	FLAG("no-inherit", 'i', "Do not count child processes and new threads"),
	FLAG("detailed", 'd', "Add cache and TLB events; up to -ddd"),
	FLAG("all-user", OPTION_ALL_USER, "Count user mode only"),
	FLAG("all-kernel", OPTION_ALL_KERNEL, "Count kernel mode only"),
	FLAG("counters-only", OPTION_COUNTERS_ONLY, "Leave out frequency, idle and run queues"),
	HEADING("When:"),
	VALUED("duration", OPTION_DURATION, "TIME", "Stop after TIME, such as 500ms or 2m"),
	VALUED("timeout", OPTION_TIMEOUT, "MS", "Stop after MS milliseconds"),
	VALUED("delay", 'D', "MS", "Start late; -1 waits for --control"),
	VALUED("control", OPTION_CONTROL, "fifo:CTL[,ACK]", "Take 'enable' and 'disable' from CTL"),
	VALUED("interval-print", 'I', "MS", "Print each interval as it ends"),
	VALUED("interval-count", OPTION_INTERVAL_COUNT, "N", "Stop after N intervals"),
	VALUED("repeat", 'r', "N", "Run N times, for the mean and its spread"),
	VALUED("pre", OPTION_PRE, "SHELL", "Run this before each run"),
	VALUED("post", OPTION_POST, "SHELL", "Run this after each run"),
	VALUED("user", OPTION_USER, "NAME", "Run COMMAND as this user"),
	HEADING("How to split the counts:"),
	FLAG("no-aggr", 'A', "By CPU"),
	FLAG("per-core", OPTION_SPLIT + SPLIT_CORE, "By physical core"),
	FLAG("per-cluster", OPTION_SPLIT + SPLIT_CLUSTER, "By core type"),
	FLAG("per-die", OPTION_SPLIT + SPLIT_DIE, "By die"),
	FLAG("per-socket", OPTION_SPLIT + SPLIT_SOCKET, "By socket"),
	FLAG("per-thread", OPTION_SPLIT + SPLIT_THREAD, "By thread, with -p or -t"),
	HEADING("Results:"),
	VALUED("field-separator", 'x', "SEP", "Print counters in perf stat's CSV"),
	FLAG("json-output", 'j', "Print counters in perf stat's JSON lines"),
	VALUED("html", OPTION_HTML, "FILE", "Also write a page with charts"),
	FLAG("append", OPTION_APPEND, "Add to the file of -o"),
	VALUED("log-fd", OPTION_LOG_FD, "N", "Write the results to descriptor N"),
	FLAG("no-big-num", OPTION_NO_BIG_NUM, "Print every digit, with no separators"),
	FLAG("big-num", 'B', "Print every digit, in groups of three"),
	FLAG("no-scale", OPTION_NO_SCALE, "Do not scale multiplexed counts up"),
	{.name = "scale", .key = OPTION_SCALE, .flags = OPTION_HIDDEN},
	FLAG("strict", OPTION_STRICT, "Fail on lost events or a failed self-check"),
	{0},
};

static uint64_t milliseconds(const char *option, const char *text)
{
	return (uint64_t)cli_integer(option, text, 1, INT_MAX) * NS_PER_MS;
}

static void refuse_if(bool wrong, const char *message)
{
	if (wrong)
		cli_refuse(error_new("%s", message));
}

static void add_attached(struct stat_options *options, const char *list, bool threads)
{
	struct counter_options *counters = &options->plan.counters;
	AUTO_FREE char *copy = xstrdup(list);

	refuse_if(counters->attached_count && counters->attached_threads != threads,
		  "-p and -t cannot be used together");
	for (char *rest = copy; rest;) {
		pid_t id =
			(pid_t)cli_integer(threads ? "-t" : "-p", strsep(&rest, ","), 1, INT_MAX);

		*ARRAY_PUSH(options->attached, counters->attached_count) = id;
	}
	counters->attached = options->attached;
	counters->attached_threads = threads;
}

static void add_cgroups(struct stat_options *options, const char *list)
{
	AUTO_FREE char *copy = xstrdup(list);

	for (char *rest = copy; rest;) {
		const char *name = strsep(&rest, ",");

		refuse_if(!*name, "-G needs a name for each cgroup; the root is /");
		*ARRAY_PUSH(options->cgroups, options->cgroup_count) = xstrdup(name);
	}
}

static void set_split(struct stat_options *options, enum counter_split split)
{
	refuse_if(options->view.split != SPLIT_NONE && options->view.split != split,
		  "choose only one of -A and the --per-... options");
	options->view.split = split;
}

static void set_delay(struct stat_options *options, const char *text)
{
	int64_t ms = cli_integer("-D", text, -1, INT_MAX);

	options->delay_ns = (uint64_t)MAX(ms, 0) * NS_PER_MS;
	options->plan.counters.start_disabled = ms != 0;
}

static bool parse_target(int key, const char *arg, struct stat_options *options)
{
	struct capture_plan *plan = &options->plan;

	switch (key) {
	case 'a':
		plan->counters.system_wide = true;
		return true;
	case 'C':
		options->cpus = cli_cpus("-C", arg);
		plan->counters.cpus = &options->cpus;
		return true;
	case 'p':
	case 't':
		add_attached(options, arg, key == 't');
		return true;
	case 'G':
		add_cgroups(options, arg);
		return true;
	case 'i':
		plan->counters.no_inherit = true;
		return true;
	case 'd':
		plan->events.detail = MIN(plan->events.detail + 1, MOST_DETAIL);
		return true;
	case OPTION_ALL_USER:
		plan->events.all_user = true;
		return true;
	case OPTION_ALL_KERNEL:
		plan->events.all_kernel = true;
		return true;
	case OPTION_COUNTERS_ONLY:
		plan->counters_only = true;
		return true;
	default:
		return false;
	}
}

static bool parse_timing(int key, const char *arg, struct stat_options *options)
{
	switch (key) {
	case OPTION_DURATION:
		options->duration_ns = cli_duration("--duration", arg);
		return true;
	case OPTION_TIMEOUT:
		options->duration_ns = milliseconds("--timeout", arg);
		return true;
	case 'D':
		set_delay(options, arg);
		return true;
	case OPTION_CONTROL:
		options->control = arg;
		return true;
	case 'I':
		options->interval_ns = milliseconds("-I", arg);
		return true;
	case OPTION_INTERVAL_COUNT:
		options->interval_count =
			(uint64_t)cli_integer("--interval-count", arg, 1, INT_MAX);
		return true;
	case 'r':
		options->runs = (uint64_t)cli_integer("-r", arg, 0, MOST_RUNS) ?: REPEAT_FOR_EVER;
		return true;
	case OPTION_PRE:
		options->pre = arg;
		return true;
	case OPTION_POST:
		options->post = arg;
		return true;
	case OPTION_USER:
		options->user = arg;
		return true;
	default:
		return false;
	}
}

static bool parse_results(int key, const char *arg, struct stat_options *options)
{
	switch (key) {
	case 'A':
		set_split(options, SPLIT_CPU);
		return true;
	case OPTION_SPLIT + SPLIT_CORE... OPTION_SPLIT + SPLIT_THREAD:
		set_split(options, (enum counter_split)(key - OPTION_SPLIT));
		return true;
	case 'x':
		refuse_if(!*arg, "-x needs a separator, such as a comma");
		options->separator = text_equal(arg, "\\t") ? "\t" : arg;
		return true;
	case 'j':
		options->json_lines = true;
		return true;
	case OPTION_HTML:
		options->html = (struct output){.format = FORMAT_HTML};
		output_set_path(&options->html, arg);
		return true;
	case OPTION_APPEND:
		options->output.append = true;
		return true;
	case OPTION_LOG_FD:
		options->log_fd = (int)cli_integer("--log-fd", arg, 1, INT_MAX);
		return true;
	case 'B':
	case OPTION_NO_BIG_NUM:
		options->exact_counts = true;
		options->view.ungrouped = key == OPTION_NO_BIG_NUM;
		return true;
	case OPTION_SCALE:
	case OPTION_NO_SCALE:
		options->view.no_scale = key == OPTION_NO_SCALE;
		return true;
	case OPTION_STRICT:
		options->strict = true;
		return true;
	default:
		return false;
	}
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct stat_options *options = state->input;

	if (key == ARGP_KEY_INIT) {
		state->child_inputs[0] = &options->plan;
		state->child_inputs[1] = &options->output;
	} else if (key == ARGP_KEY_ARG) {
		options->command = cli_take_rest(state);
	} else if (!parse_target(key, arg, options) && !parse_timing(key, arg, options) &&
		   !parse_results(key, arg, options)) {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static void check_targets(const struct stat_options *options)
{
	const struct counter_options *counters = &options->plan.counters;
	bool on_cpus = counters->system_wide || counters->cpus || options->cgroup_count;

	refuse_if(counters->attached_count && on_cpus,
		  "-p and -t cannot be used with -a, -C or -G");
	refuse_if(options->view.split == SPLIT_THREAD && !counters->attached_count,
		  "--per-thread needs -p or -t");
	refuse_if(options->plan.events.all_user && options->plan.events.all_kernel,
		  "--all-user and --all-kernel cannot be used together");
	refuse_if(options->user && !options->command, "--user needs a command to run");
}

static void check_timing(const struct stat_options *options)
{
	refuse_if(options->interval_count && !options->interval_ns, "--interval-count needs -I");
	refuse_if(options->runs > 1 && options->interval_ns, "-r and -I cannot be used together");
	refuse_if(options->runs > 1 && !options->command && !options->duration_ns,
		  "-r needs a command or --duration");
	refuse_if(options->plan.counters.start_disabled && !options->delay_ns && !options->control,
		  "-D -1 needs --control, or nothing would ever be counted");
}

static void check_results(const struct stat_options *options)
{
	refuse_if(!!options->separator + options->json_lines + options->output.format_given > 1,
		  "choose only one of -x, -j and --format");
	refuse_if(options->html.path && wants_perf_format(options),
		  "--html cannot be used with -x or -j");
	refuse_if(options->log_fd >= 0 && options->output.path,
		  "-o and --log-fd cannot be used together");
}

static void complete_plan(struct stat_options *options)
{
	struct capture_plan *plan = &options->plan;
	struct counter_options *counters = &plan->counters;
	enum counter_split split = options->view.split;

	if (options->cgroup_count) {
		*ARRAY_PUSH(options->cgroups, options->cgroup_count) = NULL;
		counters->cgroups = options->cgroups;
	}
	counters->system_wide |= counters->cpus || counters->cgroups ||
				 (!options->command && !counters->attached_count);
	counters->per_thread = split == SPLIT_THREAD;
	counters->per_cpu = split != SPLIT_NONE && split != SPLIT_CLUSTER && split != SPLIT_THREAD;
	plan->counters_only |= wants_perf_format(options);
	counters->required = plan->counters_only;
	/* -I needs each interval's own counts, for which every CPU has to be read. */
	counters->over_time = options->html.path && counters->system_wide && !options->interval_ns;
	plan->events.system_wide = counters->system_wide;
}

void stat_options_parse(int argc, char **argv, struct stat_options *options)
{
	const struct argp_child children[] = {
		{.argp = &capture_argp, .header = "Events and tracing:", .group = 10},
		{.argp = &output_argp, .header = "Where results go:", .group = 11},
		{.argp = &stat_refusals_argp},
		{0}};
	const struct argp argp = {
		.options = option_table,
		.parser = parse_option,
		.children = children,
		.args_doc = "[--] [COMMAND [ARGUMENT...]]",
		.doc = "Measure counters, frequency, idle states and run queues, for a command or "
		       "the "
		       "whole system. Results go to stderr.\v"
		       "Examples:\n"
		       "  cpudwell stat -- make -j8\n"
		       "  cpudwell stat -a --duration 5s --html run.html\n"
		       "  cpudwell stat -A -e cycles,instructions -- ./bench\n"
		       "  cpudwell stat -p 1234 -I 1000\n"
		       "  cpudwell stat -x, -r 10 -e instructions:u -- ./bench",
	};

	*options = (struct stat_options){.output = {.fallback = stderr}, .log_fd = -1, .runs = 1};
	cli_parse(&argp, argc, argv, options);
	check_targets(options);
	check_timing(options);
	check_results(options);
	complete_plan(options);
}

void stat_options_deinit(struct stat_options *options)
{
	capture_options_deinit(&options->plan);
	free(options->attached);
	strings_free(options->cgroups);
}
