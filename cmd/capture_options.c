#include "capture_options.h"

#include <errno.h>

#include "base/memory.h"
#include "base/units.h"
#include "cli.h"

#define LARGEST_RING (UINT64_C(1) << 30)

enum {
	OPTION_TRANSPORT = 0x4100,
	OPTION_RING_SIZE
};

static size_t ring_size(const char *text)
{
	uint64_t bytes = 0;

	cli_refuse(error_wrap(parse_size(text, &bytes), "--ring-size"));
	if (bytes < (uint64_t)getpagesize() || bytes > LARGEST_RING || (bytes & (bytes - 1)))
		cli_refuse(error_new("--ring-size must be a power of two from %dK to 1G",
				     getpagesize() / 1024));
	return (size_t)bytes;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	static const char *const transports[] = {[TRANSPORT_AUTO] = "auto",
						 [TRANSPORT_PERF] = "perf",
						 [TRANSPORT_BPF] = "bpf",
						 NULL};
	struct capture_plan *plan = state->input;

	switch (key) {
	case 'e':
		*ARRAY_PUSH(plan->events.events, plan->events.event_count) = arg;
		return 0;
	case 'M':
		*ARRAY_PUSH(plan->events.presets, plan->events.preset_count) = arg;
		return 0;
	case OPTION_TRANSPORT:
		plan->transport = (enum transport_choice)cli_choice("--transport", arg, transports);
		return 0;
	case OPTION_RING_SIZE:
		plan->ring_size = ring_size(arg);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp capture_argp = {
	.options =
		(const struct argp_option[]){
			{.name = "event",
			 .key = 'e',
			 .arg = "EVENTS",
			 .doc = "Count these events; 'cpudwell list' names them"},
			{.name = "metrics",
			 .key = 'M',
			 .arg = "PRESETS",
			 .doc = "Count what these presets need: cache, branch, tlb, stalls"},
			{.name = "transport",
			 .key = OPTION_TRANSPORT,
			 .arg = "NAME",
			 .doc = "Read tracepoints through bpf or perf (default: auto)"},
			{.name = "ring-size",
			 .key = OPTION_RING_SIZE,
			 .arg = "SIZE",
			 .doc = "The trace buffer for each CPU, such as 16M"},
			{0},
		},
	.parser = parse_option,
};

void capture_options_deinit(struct capture_plan *plan)
{
	free(plan->events.events);
	free(plan->events.presets);
}

int capture_failure_status(const struct capture *capture, const struct error *err, bool wrapping)
{
	int status = capture ? capture_exit_status(capture) : -1;

	if (!capture && err->errnum == EINVAL)
		return EXIT_USAGE;
	if (status == 126 || status == 127)
		return status;
	return wrapping ? EXIT_WRAPPER : EXIT_FAILURE;
}
