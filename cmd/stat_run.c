#include "stat_run.h"

#include <signal.h>

#include "base/memory.h"
#include "base/units.h"

/* How often a page gets counts, and totals, that do not arrive by themselves. */
#define PAGE_STEP_NS (200 * NS_PER_MS)

struct run {
	const struct stat_options *options;
	struct capture *capture;
	uint64_t start_at, step_at, stop_at; /* NEVER if none is due */
	uint64_t step_ns, steps;
	bool over;
};

static uint64_t step_length(const struct stat_options *options, const struct capture *capture)
{
	bool streams = options->plan.counters.over_time && capture_info(capture)->transport[0];

	return options->interval_ns ?: options->html.path && !streams ? PAGE_STEP_NS : 0;
}

static void start_timers(struct run *run)
{
	uint64_t now = monotonic_ns(), duration_ns = run->options->duration_ns;

	run->start_at = NEVER;
	run->step_at = run->step_ns ? now + run->step_ns : NEVER;
	run->stop_at = duration_ns ? now + duration_ns : NEVER;
}

static struct error *start_late(struct run *run)
{
	capture_enable_counters(run->capture, true);
	TRY(capture_restart_window(run->capture));
	start_timers(run);
	return NULL;
}

/* Steps keep to their grid: one that is late does not delay the rest. */
static struct error *step(struct run *run, uint64_t now)
{
	run->step_at += ((now - run->step_at) / run->step_ns + 1) * run->step_ns;
	run->over = ++run->steps == run->options->interval_count;
	return run->over ? NULL : capture_step(run->capture);
}

static void stop(struct run *run)
{
	run->stop_at = NEVER;
	run->over = !run->options->command;
	/* Its last interval ends when it does, not a moment before. */
	if (run->step_ns)
		run->step_at = monotonic_ns() + run->step_ns;
	capture_signal_command(run->capture, SIGTERM);
}

static struct error *meet_deadline(struct run *run)
{
	uint64_t now = monotonic_ns();

	if (now >= run->start_at)
		return start_late(run);
	if (now >= run->stop_at)
		stop(run);
	return now >= run->step_at ? step(run, now) : NULL;
}

static struct error *watch(struct run *run, struct control *control)
{
	while (!run->over) {
		uint64_t deadline = MIN(run->start_at, MIN(run->step_at, run->stop_at));
		enum wake_reason why;

		TRY(capture_wait(run->capture, deadline, control->commands, &why));
		if (why == WAKE_DEADLINE)
			TRY(meet_deadline(run));
		else if (why == WAKE_INPUT)
			control_serve(control, run->capture);
		else
			run->over = why != WAKE_RESIZED;
	}
	return NULL;
}

struct error *stat_run(const struct stat_options *options, struct capture *capture,
		       struct control *control)
{
	struct run run = {
		.options = options, .capture = capture, .step_at = NEVER, .stop_at = NEVER};

	TRY(capture_prepare(capture, &(struct launch){.argv = options->command}));
	TRY(capture_open_window(capture));
	run.step_ns = step_length(options, capture);
	if (options->delay_ns)
		run.start_at = monotonic_ns() + options->delay_ns;
	else
		start_timers(&run);
	TRY(watch(&run, control));
	TRY(capture_close_window(capture));
	if (!options->command || capture_exit_status(capture) >= 0)
		return NULL;

	/* --interval-count ends the measuring, and the command runs on. */
	run = (struct run){.options = options,
			   .capture = capture,
			   .start_at = NEVER,
			   .step_at = NEVER,
			   .stop_at = run.stop_at};
	return watch(&run, control);
}
