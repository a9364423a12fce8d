/* Counts for each event and CPU. */
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "render/prometheus_sections.h"
#include "report/counter_table.h"

struct event_total {
	bool opened;
	double count; /* in the counter's unit */
	uint64_t ns[3];
};

enum {
	TIME_COUNTED,
	TIME_ESTIMATED,
	TIME_UNKNOWN
};

static void add_tally(struct event_total *total, const struct tally *tally, double scale)
{
	uint64_t wanted = tally->count.wanted_ns, running = MIN(tally->count.running_ns, wanted);

	total->opened |= tally->slots > 0;
	if (isnan(tally_value(tally))) {
		total->ns[TIME_UNKNOWN] += wanted;
		return;
	}
	total->count += tally_value(tally) * scale;
	total->ns[TIME_COUNTED] += running;
	total->ns[TIME_ESTIMATED] += wanted - running;
}

struct error *prometheus_on_step(void *context, const struct findings *step)
{
	struct prometheus *prometheus = context;
	const struct counter_layout *layout = &step->info->counters;
	AUTO_TABLE struct counter_table table =
		counter_table_new(step->info, step->summary, SPLIT_CPU, false);

	if (!prometheus->events)
		prometheus->events = xcalloc(layout->counter_count * table.part_count,
					     sizeof(*prometheus->events));
	for (size_t part = 0; part < table.part_count; part++) {
		cpuset_add(&prometheus->counted, table.parts[part].index);
		for (size_t i = 0; i < layout->counter_count; i++)
			add_tally(&prometheus->events[counter_table_cell(&table, i, part)],
				  counter_table_at(&table, i, part), layout->counters[i].scale);
	}
	return NULL;
}

/* A second series under one name would make node_exporter reject the file. */
static bool is_exported(const struct counter_layout *layout, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (!layout->counters[i].hidden &&
		    text_equal(layout->counters[i].name, layout->counters[index].name))
			return false;
	return !layout->counters[index].hidden;
}

static void put_count(struct family *family, const struct counter *counter, const char *cpu,
		      const struct event_total *total)
{
	/* A counter that has never worked has no count, rather than one of zero. */
	if (total->ns[TIME_COUNTED] || total->ns[TIME_ESTIMATED] || total->count > 0)
		family_add(family,
			   LABELS({"cpu", cpu}, {"event", counter->name}, {"unit", counter->unit}),
			   total->count);
}

static void put_times(struct family *family, const struct counter *counter, const char *cpu,
		      const struct event_total *total)
{
	static const char *const names[] = {[TIME_COUNTED] = "counted",
					    [TIME_ESTIMATED] = "estimated",
					    [TIME_UNKNOWN] = "unknown"};

	for (size_t i = 0; total->opened && i < ARRAY_SIZE(names); i++)
		family_add_seconds(
			family,
			LABELS({"cpu", cpu}, {"event", counter->name}, {"status", names[i]}),
			total->ns[i]);
}

static void put_each(struct family *family, const struct prometheus *prometheus,
		     const struct counter_layout *layout, __typeof__(put_count) *put)
{
	size_t cell = 0;

	for (size_t i = 0; i < layout->counter_count; i++) {
		bool exported = is_exported(layout, i);

		FOR_EACH_CPU(cpu, &prometheus->counted) {
			if (exported)
				put(family, &layout->counters[i], format_label("%d", cpu).text,
				    &prometheus->events[cell]);
			cell++;
		}
	}
}

void prometheus_events(struct family *family, const struct prometheus *prometheus,
		       const struct stream_info *info)
{
	const struct counter_layout *layout = &info->counters;

	family_begin(family, "event_supported", "1 if the event can be counted, else 0 and why.");
	for (size_t i = 0; i < layout->counter_count; i++)
		if (is_exported(layout, i))
			family_add(family,
				   LABELS({"event", layout->counters[i].name},
					  {"reason", layout->counters[i].unsupported}),
				   !layout->counters[i].unsupported);
	family_begin(family, "cpu_events_total",
		     "Counts, scaled for the time that the event shared a hardware counter.");
	put_each(family, prometheus, layout, put_count);
	family_begin(family, "cpu_event_seconds_total",
		     "Time for which the event was counted, estimated, or not known.");
	put_each(family, prometheus, layout, put_times);
}
