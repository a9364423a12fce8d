#include "capture/bpf/kernel.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kernel_types types;

	error_free(kernel_types_parse(data, size, &types));
	return 0;
}
