#include "schedule.h"

#include "base/memory.h"
#include "base/units.h"
#include "cli.h"

enum {
	OPTION_DURATION = 0x4200
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct schedule *schedule = state->input;

	switch (key) {
	case 'i':
		schedule->interval_ns = cli_duration("--interval", arg);
		if (schedule->interval_ns < SHORTEST_INTERVAL_NS)
			cli_refuse(error_new("--interval must be at least 10ms"));
		return 0;
	case 'n':
		schedule->count = (uint64_t)cli_integer("--count", arg, 1, INT32_MAX);
		return 0;
	case OPTION_DURATION:
		schedule->duration_ns = cli_duration("--duration", arg);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp schedule_argp = {
	.options =
		(const struct argp_option[]){
			{.name = "interval",
			 .key = 'i',
			 .arg = "DURATION",
			 .doc = "The time between updates, such as 500ms or 5s"},
			{.name = "count", .key = 'n', .arg = "N", .doc = "Stop after N intervals"},
			{.name = "duration",
			 .key = OPTION_DURATION,
			 .arg = "DURATION",
			 .doc = "Stop after this long"},
			{0},
		},
	.parser = parse_option,
};

static uint64_t after(uint64_t time, uint64_t ns)
{
	return time + ns > time ? time + ns : NEVER;
}

struct error *schedule_start(struct schedule *schedule, struct capture_plan *plan,
			     struct sink *sink, struct capture **out)
{
	plan->counters.system_wide = plan->counters.per_cpu = true;
	TRY(capture_new(plan, sink, out));
	TRY(capture_prepare(*out, NULL));
	TRY(capture_open_window(*out));
	schedule->step_began = monotonic_ns();
	schedule->end_at = after(schedule->step_began, schedule->duration_ns);
	return NULL;
}

struct error *schedule_wait(struct schedule *schedule, struct capture *capture, int input_fd,
			    enum tick *tick)
{
	uint64_t due = schedule->held ? NEVER : after(schedule->step_began, schedule->interval_ns);
	enum wake_reason why = WAKE_DEADLINE;

	TRY(capture_wait(capture, MIN(due, schedule->end_at), input_fd, &why));
	uint64_t now = monotonic_ns();

	if (why == WAKE_INPUT || why == WAKE_RESIZED) {
		*tick = TICK_INPUT;
		return NULL;
	}
	if (why != WAKE_DEADLINE || now >= schedule->end_at ||
	    schedule->steps + 1 == schedule->count) {
		*tick = why == WAKE_DEADLINE ? TICK_DONE : TICK_INTERRUPTED;
		return capture_close_window(capture);
	}
	/* A little lateness is made up for. After a long stop there is nothing to catch up with. */
	schedule->step_began = now - due < schedule->interval_ns / 4 ? due : now;
	schedule->steps++;
	*tick = TICK_STEP;
	return capture_step(capture);
}
