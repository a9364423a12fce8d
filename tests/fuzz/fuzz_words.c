/* The small parsers: what people type, and what /proc and sysfs say. */
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "host/threads.h"
#include "model/thread_state.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	AUTO_FREE char *printable = text_printable(text);
	AUTO_FREE char *valid = text_valid_utf8(printable);
	struct listed_thread thread;
	struct cpuset cpus;
	uint64_t number;

	error_free(cpuset_parse(text, &cpus));
	error_free(parse_duration(text, &number));
	error_free(parse_size(text, &number));
	thread_stat_parse(text, &thread);
	state_encoding_of(text);
	keyed_value(text, "a");
	if (strchr(printable, '\033') || !text_equal(printable, valid) ||
	    text_fit(printable, text_width(printable)) != strlen(printable))
		abort();
	return 0;
}
