/* The ends of windows and intervals, and the totals that are read there. */
#include "base/memory.h"
#include "base/units.h"
#include "capture/driver.h"

static void push_total(struct capture *capture, uint64_t time, enum total_kind kind, uint64_t value)
{
	struct event total = event_total(time, kind, 0, 0, value);

	merger_push(capture->merger, LANE_CONTROL, &total);
}

/* On a lane after all others, so that everything stamped with the same time comes before it. */
static struct error *mark(struct capture *capture, enum event_kind kind, uint64_t time)
{
	struct event event = event_at(time, kind, 0, 0);

	merger_push(capture->merger, LANE_HITS(capture->info.machine.cpu_limit), &event);
	return kind == EVENT_WINDOW_OPEN ? NULL : upkeep_flush(capture, time);
}

static bool rests_on(const struct capture *capture, enum source source)
{
	return capture->info.measures[MEASURE_FREQUENCY].source == source ||
	       capture->info.measures[MEASURE_IDLE].source == source;
}

static bool uses_kernel_totals(const struct capture *capture)
{
	return capture->transport || rests_on(capture, SOURCE_KERNEL_TOTALS);
}

static uint64_t switches_now(const struct capture *capture)
{
	return capture->transport ? kernel_switches(&capture->root) : 0;
}

/* With a time of 0, only starts counting. */
static void push_overhead(struct capture *capture, uint64_t time)
{
	struct baselines *baselines = &capture->baselines;
	uint64_t cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	struct rusage usage = {0};

	getrusage(RUSAGE_SELF, &usage);
	if (time) {
		push_total(capture, time, TOTAL_OWN_CPU_NS, cpu_ns - baselines->own_cpu_ns);
		push_total(capture, time, TOTAL_OWN_WAKEUPS,
			   (uint64_t)usage.ru_nvcsw - baselines->own_wakeups);
	}
	baselines->own_cpu_ns = cpu_ns;
	baselines->own_wakeups = (uint64_t)usage.ru_nvcsw;
}

static void push_exit(struct capture *capture, uint64_t time)
{
	const struct child *child = &capture->child;
	uint64_t throttled;

	if (capture->throttling && throttling_since(capture->throttling, &throttled))
		push_total(capture, time, TOTAL_THROTTLED_NS, throttled);
	if (child->exit_status < 0)
		return;
	push_total(capture, time, TOTAL_COMMAND_EXITS, 1);
	push_total(capture, time, TOTAL_COMMAND_STATUS, (uint64_t)child->exit_status);
	push_total(capture, time, TOTAL_COMMAND_USER_NS, ns_from_timeval(child->usage.ru_utime));
	push_total(capture, time, TOTAL_COMMAND_SYSTEM_NS, ns_from_timeval(child->usage.ru_stime));
	push_total(capture, time, TOTAL_COMMAND_PEAK_BYTES, child_peak_bytes(child));
	uint64_t followed_ns = counters_followed_ns(capture->counters);
	uint64_t missed_ns = followed_ns ? child_unfollowed_ns(child, followed_ns) : 0;

	if (missed_ns)
		push_total(capture, time, TOTAL_UNCOUNTED_NS, missed_ns);
}

static void push_kernel_totals(struct capture *capture, uint64_t time)
{
	struct baselines *baselines = &capture->baselines;
	struct kernel_totals now = kernel_totals_read(&capture->root, &capture->info.machine);
	uint64_t slack_before = baselines->kernel_time > baselines->kernel.began
					? baselines->kernel_time - baselines->kernel.began
					: baselines->kernel.ended - baselines->kernel_time;

	kernel_totals_push(&baselines->kernel, &now, time, capture->merger);
	push_total(capture, time, TOTAL_KERNEL_SPAN_NS,
		   time - baselines->kernel_time + capture->watch.slept - baselines->kernel_slept);
	push_total(capture, time, TOTAL_KERNEL_SLACK_NS, slack_before + (now.ended - time));
	kernel_totals_deinit(&baselines->kernel);
	baselines->kernel = now;
	baselines->kernel_time = time;
	baselines->kernel_slept = capture->watch.slept;
}

struct error *capture_restart_window(struct capture *capture)
{
	struct baselines *baselines = &capture->baselines;

	TRY(upkeep_run(capture));
	/* The snapshot is digested now, not on the command's time. */
	TRY(upkeep_flush(capture, monotonic_ns()));
	throttling_free(TAKE(capture->throttling));
	if (capture->transport && (capture->child.pid || capture->plan->counters.attached_count))
		capture->throttling = throttling_begin(&capture->root);
	if (capture->throttling && capture->plan->counters.attached_count)
		throttling_locate(capture->throttling, capture->plan->counters.attached[0]);
	kernel_totals_deinit(&baselines->kernel);
	if (uses_kernel_totals(capture))
		baselines->kernel = kernel_totals_read(&capture->root, &capture->info.machine);
	baselines->switches_outside = switches_now(capture);

	counters_read(capture->counters, monotonic_ns(), NULL);
	push_overhead(capture, 0);

	baselines->kernel_time = monotonic_ns();
	baselines->kernel_slept = capture->watch.slept;
	delivered_read(capture->delivered, baselines->kernel_time, NULL);
	baselines->switches_inside = switches_now(capture);
	return mark(capture, EVENT_WINDOW_OPEN, baselines->kernel_time);
}

struct error *capture_open_window(struct capture *capture)
{
	TRY(capture_restart_window(capture));
	return capture->child.channel >= 0 ? child_release(&capture->child) : NULL;
}

/* Waking every CPU disturbs what is being measured, so a step does it only for want of better. */
struct error *capture_step(struct capture *capture)
{
	uint64_t time = monotonic_ns();

	if (!capture->plan->counters.over_time || !capture->transport)
		counters_read(capture->counters, time, capture->merger);
	push_overhead(capture, time);
	if (rests_on(capture, SOURCE_MEASURED))
		delivered_read(capture->delivered, time, capture->merger);
	if (rests_on(capture, SOURCE_KERNEL_TOTALS))
		push_kernel_totals(capture, time);
	return mark(capture, EVENT_WINDOW_STEP, time);
}

struct error *capture_close_window(struct capture *capture)
{
	const struct baselines *baselines = &capture->baselines;
	/* No read is instant, so the kernel's count of switches is bracketed by two. */
	uint64_t switches_inside = switches_now(capture);
	uint64_t time = monotonic_ns();

	push_overhead(capture, time);
	counters_read(capture->counters, time, capture->merger);
	delivered_read(capture->delivered, time, capture->merger);
	if (switches_inside && baselines->switches_inside) {
		push_total(capture, time, TOTAL_SWITCHES_AT_LEAST,
			   switches_inside - baselines->switches_inside);
		push_total(capture, time, TOTAL_SWITCHES_AT_MOST,
			   switches_now(capture) - baselines->switches_outside);
	}
	if (uses_kernel_totals(capture))
		push_kernel_totals(capture, time);
	push_exit(capture, time);
	return mark(capture, EVENT_WINDOW_CLOSE, time);
}
