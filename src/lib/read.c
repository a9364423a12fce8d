/* Readings, their differences, and the cost of taking them. */
#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "lib/handle.h"

#define CALIBRATION_ROUNDS 32

_Static_assert(sizeof(struct reading) <= sizeof(struct cpudwell_reading), "a reading must fit");

static __attribute__((noinline)) void read_kernel_events(const struct cpudwell *handle,
							 struct reading *reading)
{
	for (size_t i = 0; i < handle->kernel_event_count; i++) {
		const struct kernel_event *event = &handle->kernel_events[i];
		uint64_t count;

		if (read(event->fd, &count, sizeof(count)) != sizeof(count))
			reading->status = CPUDWELL_NOT_COUNTING;
		else if (event->place == ELSEWHERE)
			reading->elsewhere_ns += count;
		else
			reading->counts[event->place] = count;
	}
}

__attribute__((noinline)) void cpudwell_read(struct cpudwell *counters,
					     struct cpudwell_reading *reading)
{
	struct reading *out = (struct reading *)reading;
	struct source *source = counters->source;

	out->in_user_mode = false;
	if (counters->thread != thread_number) {
		out->status = CPUDWELL_MISUSED;
		return;
	}
	out->status = CPUDWELL_OK;
	out->serial = ++counters->serial;
	out->elsewhere_ns = 0;
	if (source) {
		out->in_user_mode = counters->user_reads && source->read_in_user_mode(source, out);
		if (!out->in_user_mode)
			out->status = source->read_in_kernel(source, out);
	}
	if (counters->kernel_event_count)
		read_kernel_events(counters, out);
}

static enum cpudwell_status judge(struct cpudwell *handle, const struct reading *before,
				  const struct reading *after)
{
	if (handle->thread != thread_number)
		return CPUDWELL_MISUSED;
	if (before->status != CPUDWELL_OK || after->status != CPUDWELL_OK)
		return MAX(before->status, after->status);
	if (!before->serial || after->serial <= before->serial)
		return CPUDWELL_MISUSED;
	if (before->elsewhere_ns != after->elsewhere_ns)
		return CPUDWELL_MIGRATED;
	/* The cost of reading once in each way is not known. */
	if (before->in_user_mode != after->in_user_mode)
		return CPUDWELL_NOT_COUNTING;
	return handle->source ? handle->source->judge(handle->source, before, after) : CPUDWELL_OK;
}

enum cpudwell_status cpudwell_difference(struct cpudwell *counters,
					 const struct cpudwell_reading *before,
					 const struct cpudwell_reading *after, uint64_t *counts)
{
	const struct reading *first = (const struct reading *)before;
	const struct reading *last = (const struct reading *)after;
	enum cpudwell_status status = judge(counters, first, last);

	for (size_t event = 0; status == CPUDWELL_OK && event < counters->event_count; event++) {
		uint64_t count = last->counts[event] - first->counts[event];

		counts[event] = count - MIN(count, counters->costs[last->in_user_mode][event]);
	}
	return status;
}

/* Sets the costs of the present way of reading, and returns whether that way ever worked. */
static bool measure_costs(struct cpudwell *handle)
{
	uint64_t least[CPUDWELL_MAX_EVENTS] = {0}, counts[CPUDWELL_MAX_EVENTS] = {0};
	struct cpudwell_reading before = {0}, after = {0};
	bool worked = false;

	for (int round = 0; round < CALIBRATION_ROUNDS; round++) {
		cpudwell_read(handle, &before);
		cpudwell_read(handle, &after);
		if (cpudwell_difference(handle, &before, &after, counts) != CPUDWELL_OK ||
		    ((struct reading *)&after)->in_user_mode != handle->user_reads)
			continue;
		for (size_t event = 0; event < handle->event_count; event++)
			least[event] = worked ? MIN(least[event], counts[event]) : counts[event];
		worked = true;
	}
	if (worked)
		memcpy(handle->costs[handle->user_reads], least,
		       handle->event_count * sizeof(*least));
	return worked;
}

struct error *handle_calibrate(struct cpudwell *handle)
{
	/* This is needed either way, since user access can be withdrawn at any time. */
	bool worked = measure_costs(handle);

	handle->user_reads = handle->source && handle->source->read_in_user_mode;
	if (handle->user_reads)
		handle->user_reads = measure_costs(handle);
	if (worked)
		return NULL;
	return error_remedy(error_errno(EBUSY, "the events do not count on this CPU"),
			    "another program holds the counters, or only another core type has "
			    "these events: pin the thread to that one first");
}

uint64_t cpudwell_read_cost(const struct cpudwell *counters, size_t event)
{
	return event < counters->event_count ? counters->costs[counters->user_reads][event] : 0;
}

enum cpudwell_method cpudwell_read_method(const struct cpudwell *counters)
{
	if (counters->uses_module)
		return counters->user_reads ? CPUDWELL_MODULE_USER_MODE
					    : CPUDWELL_MODULE_SYSTEM_CALL;
	return counters->user_reads ? CPUDWELL_PERF_USER_MODE : CPUDWELL_PERF_SYSTEM_CALL;
}

const char *cpudwell_status_text(enum cpudwell_status status)
{
	switch (status) {
	case CPUDWELL_OK:
		return "counted";
	case CPUDWELL_MIGRATED:
		return "the thread moved to a CPU that these counters do not cover; pin it";
	case CPUDWELL_SWITCHED_OUT:
		return "other threads had the CPU meanwhile, and its counters cannot tell them "
		       "apart";
	case CPUDWELL_NOT_COUNTING:
		return "the counters were taken away for part of the time";
	case CPUDWELL_MISUSED:
		return "the handle is another thread's, or the readings are out of order";
	}
	return "unknown status";
}
