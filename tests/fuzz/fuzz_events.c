/* Any text, as events, presets or a PMU's format, gives an error or a list that can be used. */
#include "base/memory.h"
#include "host/pmus.h"
#include "model/formula.h"
#include "support/fake_machine.h"

static struct fake_machine *machines[2];

static void remove_machines(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		fake_machine_free(machines[i]);
}

static void check(struct error *err, const struct event_list *list)
{
	if (err ? list->count || !err->remedy : !list->count)
		abort();
	for (size_t i = 0; i < list->count; i++)
		if (!list->specs[i].counter.unsupported == !list->specs[i].encoding_count)
			abort();
	for (size_t i = 0; i < list->metric_count; i++)
		if (!formula_is_valid(list->metrics[i].formula))
			abort();
	error_free(err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	struct event_request presets = {.presets = &text, .preset_count = 1};

	if (!machines[0]) {
		machines[0] = fake_big_little();
		machines[1] = fake_hybrid();
		atexit(remove_machines);
	}
	struct fake_machine *machine = machines[size % 2];

	check(fake_events(machine, text), &machine->list);
	check(fake_request(machine, &presets), &machine->list);
	error_free(pmu_format_apply(text, size, &(struct perf_event_attr){0}));
	return 0;
}
