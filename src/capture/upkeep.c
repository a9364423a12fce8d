/* Keeps the stream flowing and whole: analysis may not look at the machine, so capture must. */
#include "base/memory.h"
#include "base/units.h"
#include "capture/driver.h"
#include "capture/notifications.h"
#include "capture/snapshot.h"
#include "capture/visit.h"

/* A hit is stamped a moment before it can be read. */
#define IN_FLIGHT_NS (200 * NS_PER_US)

/* Under constant loss, snapshots take at most one part in this many of our time. */
#define SNAPSHOT_DUTY 5

static void push_notice(struct capture *capture, int kind, int cpu)
{
	struct event notice = event_at(monotonic_ns(), (enum event_kind)kind, cpu, 0);

	merger_push(capture->merger, LANE_CONTROL, &notice);
}

static void push_growth(struct capture *capture, enum total_kind kind, uint64_t growth,
			uint64_t time)
{
	struct event total = event_total(time, kind, 0, 0, growth);

	if (growth)
		merger_push(capture->merger, LANE_CONTROL, &total);
}

struct error *upkeep_flush(struct capture *capture, uint64_t horizon)
{
	if (capture->transport) {
		capture->transport->drain(capture->transport);
		push_growth(capture, TOTAL_LOST_EVENTS, capture->hits->lost - capture->lost,
			    horizon);
		capture->lost = capture->hits->lost;
	}
	counters_drain(capture->counters, capture->merger);

	push_growth(capture, TOTAL_LATE_EVENTS, merger_take_late(capture->merger), horizon);

	return merger_flush(capture->merger, horizon, &capture->watch.sink);
}

static void check_cpu(struct capture *capture, int cpu)
{
	/* Reading this waits for a change that is under way. A CPU that cannot go has no such file.
	 */
	bool online = sysroot_number(&capture->root, 1, CPU_DIR "/cpu%d/online", cpu);

	capture->watch.cpus[cpu].checked_at = monotonic_ns();
	if (!online) {
		push_notice(capture, NOTICE_CPU_GONE, cpu);
		return;
	}
	push_notice(capture, NOTICE_CPU_LEAVING, cpu);
	capture->watch.cpus[cpu].checked_at = monotonic_ns();
	counters_cpu_returned(capture->counters, cpu);
	delivered_cpu_returned(capture->delivered, cpu);

	/* If it has gone again already, we will hear of that. Until then its time is unknown. */
	AUTO_ERROR struct error *err =
		capture->transport ? capture->transport->resume_cpu(capture->transport, cpu) : NULL;
	if (!err)
		push_notice(capture, NOTICE_CPU_TRACED, cpu);
}

static void take_snapshot(struct capture *capture)
{
	const struct counter_options *options = &capture->plan->counters;
	struct followed followed = {.ids = &capture->child.pid,
				    .count = capture->child.pid != 0,
				    .reach = FOLLOW_TREES};
	uint64_t began = monotonic_ns();

	if (options->attached_count)
		followed = (struct followed){options->attached, options->attached_count,
					     options->attached_threads ? FOLLOW_THREADS
								       : FOLLOW_PROCESSES};
	visit_cpus(&capture->info.machine.present);
	snapshot_take(&capture->root, &capture->info.machine, capture->global_ids, &followed,
		      capture->merger);
	capture->watch.needs_snapshot = false;
	capture->next_snapshot = began + (monotonic_ns() - began) * SNAPSHOT_DUTY;
}

struct error *upkeep_run(struct capture *capture)
{
	struct watch *watch = &capture->watch;
	uint64_t lost = capture->lost;

	TRY(upkeep_flush(capture, monotonic_ns() - IN_FLIGHT_NS));
	hotplug_read(capture->hotplug_fd, &watch->to_check);
	cpuset_intersect(&watch->to_check, &capture->info.machine.present);

	struct cpuset to_check = watch->to_check;

	watch->to_check = (struct cpuset){0};
	FOR_EACH_CPU(cpu, &to_check)
		check_cpu(capture, cpu);
	/* The ends of the gaps are stamped just now, and the watch must see them first. */
	if (cpuset_count(&to_check) || capture->lost != lost)
		TRY(upkeep_flush(capture, monotonic_ns()));
	if (!capture->transport)
		watch->needs_snapshot = false;
	if (watch->needs_snapshot && monotonic_ns() >= capture->next_snapshot)
		take_snapshot(capture);
	return NULL;
}
