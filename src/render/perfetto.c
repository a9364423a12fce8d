/* Follows the state that a window must begin with, and hands each event to its kind of track. */
#include "render/perfetto.h"

#include "analysis/analysis.h"
#include "base/memory.h"
#include "render/perfetto_ftrace.h"
#include "render/perfetto_tracks.h"

struct cpu_view {
	uint32_t khz; /* 0 if not known */
	uint32_t running;
	int32_t idle_state;
	bool idle_known;
	bool has_frequency_track;
	bool in_gap;
};

struct perfetto {
	struct sink sink;
	const struct stream_info *info;
	struct packets packets;
	struct ftrace *ftrace;
	struct tracks *tracks;
	struct analysis *analysis;
	struct cpu_view *cpus;
	int gaps;
	bool open;
	uint64_t time;
};

static void write_frequency(struct perfetto *perfetto, int cpu)
{
	struct event event = event_at(perfetto->time, EVENT_FREQUENCY, cpu, 0);

	event.khz = perfetto->cpus[cpu].khz;
	perfetto->cpus[cpu].has_frequency_track = true;
	ftrace_write(perfetto->ftrace, &event);
}

static void write_idle(struct perfetto *perfetto, int cpu)
{
	struct event event = event_at(perfetto->time, EVENT_IDLE, cpu, 0);

	event.idle_state = perfetto->cpus[cpu].idle_state;
	ftrace_write(perfetto->ftrace, &event);
	if (!perfetto->cpus[cpu].has_frequency_track)
		tracks_set_idle(perfetto->tracks, perfetto->time, cpu, event.idle_state);
}

static void set_frequency(struct perfetto *perfetto, int cpu, uint32_t khz)
{
	if (perfetto->cpus[cpu].khz == khz)
		return;
	perfetto->cpus[cpu].khz = khz;
	if (perfetto->open)
		write_frequency(perfetto, cpu);
}

static void on_frequency(struct perfetto *perfetto, const struct event *event)
{
	const struct machine *machine = &perfetto->info->machine;
	int domain = machine->cpus[event->cpu].domain;

	if (perfetto->gaps || (!event_is_hit(event) && perfetto->cpus[event->cpu].khz))
		return;
	if (domain == NO_INDEX)
		set_frequency(perfetto, event->cpu, event->khz);
	else if (!machine->domains[domain].silent)
		FOR_EACH_CPU(cpu, &machine->domains[domain].cpus)
			set_frequency(perfetto, cpu, event->khz);
}

static void set_gap(struct perfetto *perfetto, int cpu, bool in_gap)
{
	struct cpu_view *view = &perfetto->cpus[cpu];

	if (view->in_gap == in_gap)
		return;
	view->in_gap = in_gap;
	view->idle_known = false;
	view->running = 0;
	perfetto->gaps += in_gap ? 1 : -1;
	if (!in_gap && perfetto->open)
		ftrace_mark_loss(perfetto->ftrace, cpu);
}

static void on_gap(struct perfetto *perfetto, const struct event *event)
{
	FOR_EACH_CPU(cpu, &perfetto->info->machine.present) {
		if (event->cpu == cpu || event->cpu == EVERY_CPU)
			set_gap(perfetto, cpu, event->kind == EVENT_GAP_BEGIN);
		/* Any CPU may have logged the change that was lost. */
		if (perfetto->gaps || event->kind == EVENT_GAP_BEGIN)
			set_frequency(perfetto, cpu, 0);
	}
}

static void open_window(struct perfetto *perfetto)
{
	perfetto->open = true;
	tracks_open(perfetto->tracks, perfetto->time);
	FOR_EACH_CPU(cpu, &perfetto->info->machine.present) {
		const struct cpu_view *view = &perfetto->cpus[cpu];
		struct event entry = event_at(perfetto->time, EVENT_SWITCH, cpu, 0);

		if (view->khz)
			write_frequency(perfetto, cpu);
		if (view->idle_known)
			write_idle(perfetto, cpu);
		entry.next_tid = view->running;
		if (view->running)
			ftrace_write(perfetto->ftrace, &entry);
	}
}

static void close_window(struct perfetto *perfetto)
{
	if (!perfetto->open)
		return;
	tracks_close(perfetto->tracks, perfetto->time);
	ftrace_flush(perfetto->ftrace);
	perfetto->open = false;
}

static void on_event(struct perfetto *perfetto, const struct event *event)
{
	switch (event->kind) {
	case EVENT_WINDOW_OPEN:
		open_window(perfetto);
		break;
	case EVENT_WINDOW_CLOSE:
		close_window(perfetto);
		break;
	case EVENT_FREQUENCY:
	case EVENT_STATE_FREQUENCY:
		on_frequency(perfetto, event);
		break;
	case EVENT_IDLE:
		perfetto->cpus[event->cpu].idle_state = event->idle_state;
		perfetto->cpus[event->cpu].idle_known = event->idle_state < MAX_IDLE_STATES;
		if (perfetto->open && perfetto->cpus[event->cpu].idle_known)
			write_idle(perfetto, event->cpu);
		break;
	case EVENT_GAP_BEGIN:
	case EVENT_GAP_END:
	case EVENT_CPU_OFFLINE:
		on_gap(perfetto, event);
		break;
	case EVENT_COUNT:
		tracks_add_count(perfetto->tracks, event);
		break;
	default:
		if (event->kind == EVENT_SWITCH)
			perfetto->cpus[event->cpu].running = event->next_tid;
		if (perfetto->open)
			ftrace_write(perfetto->ftrace, event);
		ftrace_follow_threads(perfetto->ftrace, event);
	}
}

static struct error *on_events(struct sink *sink, const struct event *events, size_t count)
{
	struct perfetto *perfetto = CONTAINER_OF(sink, struct perfetto, sink);
	struct sink *analysis = analysis_sink(perfetto->analysis);

	for (const struct event *event = events; event < events + count; event++) {
		perfetto->time = event->time;
		TRY(analysis->events(analysis, event, 1));
		on_event(perfetto, event);
	}
	return NULL;
}

static void write_system_info(struct perfetto *perfetto, const struct machine *machine)
{
	Pf__Packet packet = PF__PACKET__INIT;
	Pf__SystemInfo system = PF__SYSTEM_INFO__INIT;
	Pf__Kernel kernel = PF__KERNEL__INIT;

	kernel.name = packet_text("Linux");
	kernel.release = packet_text(machine->kernel);
	kernel.architecture = packet_text(machine->architecture);
	system.kernel = &kernel;
	packet.system_info = machine->kernel[0] ? &system : NULL;
	packets_write(&perfetto->packets, &packet);
}

static struct error *on_begin(struct sink *sink, const struct stream_info *info)
{
	struct perfetto *perfetto = CONTAINER_OF(sink, struct perfetto, sink);
	struct sink *analysis = analysis_sink(perfetto->analysis);

	perfetto->info = info;
	perfetto->cpus = xcalloc((size_t)info->machine.cpu_limit, sizeof(*perfetto->cpus));
	write_system_info(perfetto, &info->machine);
	perfetto->ftrace = ftrace_new(&perfetto->packets, info->machine.cpu_limit);
	perfetto->tracks = tracks_new(&perfetto->packets, info);
	return analysis->begin(analysis, info);
}

static void on_depth(void *context, uint64_t time, int cpu, int level)
{
	struct perfetto *perfetto = context;

	tracks_set_depth(perfetto->tracks, time, cpu, level);
}

struct perfetto *perfetto_new(FILE *file)
{
	struct perfetto *perfetto = xcalloc(1, sizeof(*perfetto));
	struct analysis_options options = {.on_depth = on_depth, .context = perfetto};

	perfetto->sink = (struct sink){.begin = on_begin, .events = on_events};
	perfetto->packets.file = file;
	perfetto->analysis = analysis_new(&options);
	return perfetto;
}

void perfetto_free(struct perfetto *perfetto)
{
	if (!perfetto)
		return;
	analysis_free(perfetto->analysis);
	tracks_free(perfetto->tracks);
	ftrace_free(perfetto->ftrace);
	packets_deinit(&perfetto->packets);
	free(perfetto->cpus);
	free(perfetto);
}

struct sink *perfetto_sink(struct perfetto *perfetto)
{
	return &perfetto->sink;
}

void perfetto_finish(struct perfetto *perfetto)
{
	close_window(perfetto);
}
