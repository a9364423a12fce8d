/* Writes a Perfetto trace of a small stream with what text traces lack: domains, counts, a prelude.
 */
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "render/perfetto.h"

#define AT(ms, what, on) .time = (ms)*NS_PER_MS, .kind = EVENT_##what, .cpu = (on)

static const struct event events[] = {
	{AT(1, STATE_FREQUENCY, 0), .khz = 500000},
	{AT(1, THREAD_NAME, 0), .tid = 7, .name = "bad\xff"},
	{AT(1, SWITCH, 0), .next_tid = 7},
	{AT(10, WINDOW_OPEN, 0)},
	{AT(20, FREQUENCY, 1), .khz = 900000},
	{AT(20, COUNT, 0), .count = {.value = 50, .wanted_ns = 10, .running_ns = 10}},
	{AT(30, COUNT, 0), .count = {.value = 50, .wanted_ns = 10, .running_ns = 5}},
	{AT(40, COUNT, 0), .count = {.wanted_ns = 10}},
	{AT(41, GAP_BEGIN, 1)},
	{AT(42, GAP_END, 1)},
	{AT(43, IDLE, 1), .idle_state = 2},
	{AT(50, WINDOW_CLOSE, 0)},
	{AT(60, SWITCH, 0), .tid = 7},
};

int main(void)
{
	static char name[] = "cycles";
	struct counter counter = {.name = name, .scale = 1};
	struct counter_slot slot = {.cpu = 1, .target = NO_INDEX};
	struct stream_info info = {
		.counters = {.counters = &counter,
			     .counter_count = 1,
			     .slots = &slot,
			     .slot_count = 1},
		.machine.kernel = "6.1.0",
	};
	struct cpuset cpus = {.words = {3}};
	struct perfetto *perfetto = perfetto_new(stdout);
	struct sink *sink = perfetto_sink(perfetto);

	machine_set_cpus(&info.machine, &cpus);
	machine_add_domain(&info.machine, &cpus);
	machine_finish(&info.machine);
	if (sink->begin(sink, &info) || sink->events(sink, events, ARRAY_SIZE(events)))
		abort();
	perfetto_free(perfetto);
	machine_deinit(&info.machine);
	return 0;
}
