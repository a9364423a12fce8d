#include "model/stream.h"

#include "base/memory.h"

void stream_info_deinit(struct stream_info *info)
{
	machine_deinit(&info->machine);
	counter_layout_deinit(&info->counters);
	strings_free(info->argv);
	*info = (struct stream_info){0};
}

const char *measure_name(enum measure measure)
{
	static const char *const names[] = {
		[MEASURE_FREQUENCY] = "frequency",
		[MEASURE_IDLE] = "idle",
		[MEASURE_DEPTH] = "depth",
	};

	return names[measure];
}

const char *source_name(enum source source)
{
	static const char *const names[] = {
		[SOURCE_NONE] = "none",
		[SOURCE_TRACEPOINT] = "tracepoint",
		[SOURCE_MEASURED] = "measured",
		[SOURCE_KERNEL_TOTALS] = "kernel_totals",
		[SOURCE_APPROXIMATE] = "approximate",
	};

	return names[source];
}
