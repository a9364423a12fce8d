/* cpudwell top: the whole system, live. */
#include "base/memory.h"
#include "base/units.h"
#include "capture_options.h"
#include "cli.h"
#include "commands.h"
#include "results.h"
#include "schedule.h"
#include "tui/view.h"

struct top {
	struct capture_plan plan;
	struct schedule schedule;
	struct output output;
	struct results results;
	struct capture *capture;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct top *top = state->input;

	(void)arg;
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = &top->schedule;
	state->child_inputs[1] = &top->plan;
	state->child_inputs[2] = &top->output;
	return 0;
}

static const struct argp argp = {
	.parser = parse_option,
	.doc = "Shows every CPU's frequency, idle states, run queue and counters, and the threads "
	       "that run and wait most, once a second. Press ? for the keys. Without a terminal, "
	       "or with --format or -o, it prints each interval instead.\vExamples:\n"
	       "  sudo cpudwell top\n"
	       "  sudo cpudwell top --interval 200ms --count 50 -o intervals.csv",
	.children = (const struct argp_child[]){{.argp = &schedule_argp},
						{.argp = &capture_argp},
						{.argp = &output_argp},
						{0}},
};

static void print_whole_run(struct top *top)
{
	AUTO_VALUE struct value *report = results_report(&top->results);

	results_print(&top->results, report);
}

static struct error *print_intervals(struct top *top)
{
	enum tick tick = TICK_STEP;

	top->results.series = top->results.analysis_options.usage_per_step = true;
	TRY(schedule_start(&top->schedule, &top->plan, results_sink(&top->results), &top->capture));
	while ((tick == TICK_STEP || tick == TICK_INPUT) && !ferror(top->output.file))
		TRY(schedule_wait(&top->schedule, top->capture, -1, &tick));
	print_whole_run(top);
	return NULL;
}

static struct error *follow(struct top *top, struct view *view, struct view_controls *controls,
			    enum tick *tick)
{
	struct terminal terminal;
	struct error *err = NULL;

	TRY(terminal_open(&terminal));
	while (!err && (*tick == TICK_STEP || *tick == TICK_INPUT)) {
		view_refresh(view, &terminal);
		if (controls->quit)
			break;
		top->schedule.interval_ns = controls->interval_ns;
		top->schedule.held = controls->paused;
		err = schedule_wait(&top->schedule, top->capture, terminal.fd, tick);
	}
	terminal_close(&terminal);
	return err;
}

static struct error *show_intervals(struct top *top)
{
	struct view_controls controls = {.interval_ns = top->schedule.interval_ns};
	struct view *view = view_new(&controls, top->plan.events.event_count > 0);
	enum tick tick = TICK_STEP;

	top->results.analysis = analysis_new(&(struct analysis_options){
		.on_step = view_on_step, .context = view, .usage_per_step = true});
	struct error *err = schedule_start(&top->schedule, &top->plan,
					   analysis_sink(top->results.analysis), &top->capture)
				    ?: follow(top, view, &controls, &tick);

	/* The screen has gone, and whoever set a limit wants a result. */
	if (!err && tick == TICK_DONE)
		print_whole_run(top);
	view_free(view);
	return err;
}

static struct error *run(struct top *top)
{
	TRY(output_open(&top->output));
	if (top->output.path || top->output.format_given || !terminal_is_available())
		return print_intervals(top);
	/* Ratios can wait for a sleeping core. A count or a rate needs it read on time. */
	top->plan.counters.over_time = !top->plan.events.event_count;
	return show_intervals(top);
}

int top_main(int argc, char **argv)
{
	struct top top = {
		.schedule.interval_ns = NS_PER_S,
		.output.fallback = stdout,
		.results.output = &top.output,
	};

	cli_parse(&argp, argc, argv, &top);
	struct error *err = run(&top);
	int status = err ? capture_failure_status(top.capture, err, false) : EXIT_FAILURE;

	err = error_first(err, output_close(&top.output));
	capture_free(top.capture);
	results_deinit(&top.results);
	capture_options_deinit(&top.plan);
	return cli_fail(err, status);
}
