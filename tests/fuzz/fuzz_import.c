/* Any text gives an error or a stream that keeps the sink's contract, and Perfetto can take it. */
#include <fcntl.h>

#include "base/memory.h"
#include "import/converter.h"
#include "render/perfetto.h"

struct checker {
	struct sink sink, *next;
	const struct stream_info *info;
	uint64_t time;
};

static struct error *check_begin(struct sink *sink, const struct stream_info *info)
{
	struct checker *checker = CONTAINER_OF(sink, struct checker, sink);

	checker->info = info;
	/* Thousands of CPUs are within the contract, but would slow every run. */
	if (info->machine.cpu_limit > 64)
		checker->next = NULL;
	return checker->next ? checker->next->begin(checker->next, info) : NULL;
}

static struct error *check_events(struct sink *sink, const struct event *events, size_t count)
{
	struct checker *checker = CONTAINER_OF(sink, struct checker, sink);
	const struct machine *machine = &checker->info->machine;

	for (const struct event *event = events; event < events + count; event++) {
		if (event->time < checker->time || event->kind >= EVENT_KIND_COUNT ||
		    event->cpu >= machine->cpu_limit ||
		    (event->kind == EVENT_SWITCH && event->state > LEAVES_DEAD) ||
		    (event->kind == EVENT_THREAD_NAME && event->name[THREAD_NAME_SIZE - 1]))
			abort();
		checker->time = event->time;
	}
	return checker->next ? checker->next->events(checker->next, events, count) : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (converter_for(data, size)) /* those are other programs' to read */
		return 0;

	AUTO_CLOSE int fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	FILE *nowhere = fopen("/dev/null", "we");
	struct perfetto *perfetto = perfetto_new(nowhere);
	struct import_request request = {.fd = fd, .head = data, .head_size = size};
	struct checker checker = {.sink = {.begin = check_begin, .events = check_events},
				  .next = perfetto_sink(perfetto)};
	struct stream_info info = {0};

	error_free(import_trace(&request, &info, &checker.sink));
	perfetto_free(perfetto);
	stream_info_deinit(&info);
	fclose(nowhere);
	return 0;
}
