/* Raw tracepoint records, under any layout that passes the checks made when it is loaded. */
#include "base/memory.h"
#include "capture/tracepoints.h"

#define LAYOUT_BYTES ((size_t)2 * MAX_TRACEPOINT_FIELDS + 1)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct machine machine = {.cpu_limit = 4};
	static struct hits hits = {.machine = &machine};
	struct tracepoints tracepoints = {.strings = (char[]){"0x1 : \"machine_suspend\""}};

	if (size < LAYOUT_BYTES)
		return 0;
	struct tracepoint_layout *layout = &tracepoints.layouts[*data++ % TRACEPOINT_COUNT];

	layout->id = 1;
	for (int i = 0; i < MAX_TRACEPOINT_FIELDS; i++, data += 2) {
		layout->fields[i] =
			(struct tracepoint_field){data[0], 1 + data[1] % 16, data[1] & 0x80};
		layout->least_size =
			MAX(layout->least_size, layout->fields[i].offset + layout->fields[i].size);
	}
	hits.merger = merger_new();
	tracepoints_decode(&tracepoints, &hits, (struct hit){0}, (const char *)data,
			   size - LAYOUT_BYTES);
	merger_free(hits.merger);
	return 0;
}
