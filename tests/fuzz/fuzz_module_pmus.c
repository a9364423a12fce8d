#include "base/memory.h"
#include "host/module_pmus.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	const struct perf_event_attr attr = {.config = size % PERF_COUNT_HW_MAX};
	struct module_pmus pmus;

	module_pmus_parse(text, &pmus);
	for (size_t i = 0; i < pmus.count; i++)
		module_pmu_encode(&pmus.pmus[i], &attr, NULL);
	return 0;
}
