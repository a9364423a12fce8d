/* Picks the best source for each measure, and records why a better one is not to be had. */
#include "base/memory.h"
#include "base/text.h"
#include "capture/driver.h"

static void set_source(struct capture *capture, enum measure measure, enum source source,
		       const char *reason)
{
	capture->info.measures[measure].source = source;
	TEXT_COPY(capture->info.measures[measure].reason, reason);
}

static struct error *open_transport(struct capture *capture)
{
	AUTO_FREE char *sleep_states = sysroot_read(&capture->root, "sys/power/state");
	enum transport_choice choice = capture->plan->transport;
	const struct transport_request request = {
		.root = &capture->root,
		.hits = capture->hits,
		.ring_size = capture->plan->ring_size,
		.frequency = capture->info.machine.domain_count > 0,
		.suspend = sleep_states && *sleep_states,
		.foreign_ids = !capture->global_ids,
	};

	if (choice != TRANSPORT_PERF) {
		struct error *err = bpf_transport_open(&request, &capture->transport);

		if (!err || choice == TRANSPORT_BPF)
			return err;
		error_free(err);
	}
	return perf_transport_open(&request, &capture->transport);
}

static const struct frequency_domain *first_domain(const struct machine *machine, bool silent)
{
	for (size_t i = 0; i < machine->domain_count; i++)
		if (machine->domains[i].silent == silent)
			return &machine->domains[i];
	return NULL;
}

static void choose_frequency(struct capture *capture, const char *untraced)
{
	const struct machine *machine = &capture->info.machine;
	const struct frequency_domain *silent = first_domain(machine, true);
	const struct event_request *events = &capture->plan->events;
	AUTO_FREE char *hidden =
		silent ? xasprintf("hardware picks the frequency under %s, and the kernel does not "
				   "report it",
				   silent->driver)
		       : xstrdup(machine->domain_count ? "" : "this machine has no cpufreq driver");
	bool requested = first_domain(machine, false);

	/* Where it is only a cross-check, it must not make the user's own events share counters. */
	capture->delivered = delivered_open(
		&capture->root, machine,
		silent || !(events->event_count || events->preset_count || events->detail));
	if (requested && capture->transport && capture->transport->has_frequency)
		set_source(capture, MEASURE_FREQUENCY, SOURCE_TRACEPOINT, hidden);
	else if (requested && kernel_has_frequency_totals(&capture->root, machine))
		set_source(capture, MEASURE_FREQUENCY, SOURCE_KERNEL_TOTALS, untraced);
	else
		set_source(capture, MEASURE_FREQUENCY,
			   capture->delivered ? SOURCE_MEASURED : SOURCE_NONE,
			   requested ? untraced : hidden);
}

static void choose_idle(struct capture *capture, const char *untraced)
{
	const struct machine *machine = &capture->info.machine;
	bool has_totals = machine->cpus[MAX(cpuset_next(&machine->online, 0), 0)].idle_state_count;

	if (capture->transport && capture->transport->has_idle)
		set_source(capture, MEASURE_IDLE, SOURCE_TRACEPOINT, "");
	else
		set_source(capture, MEASURE_IDLE, has_totals ? SOURCE_KERNEL_TOTALS : SOURCE_NONE,
			   untraced);
}

struct error *sources_open(struct capture *capture)
{
	struct stream_info *info = &capture->info;

	if (capture->plan->counters_only) {
		for (int measure = 0; measure < MEASURE_COUNT; measure++)
			set_source(capture, (enum measure)measure, SOURCE_NONE, ONLY_COUNTERS);
		TEXT_COPY(info->unfollowed, ONLY_COUNTERS);
		return NULL;
	}
	AUTO_ERROR struct error *err = open_transport(capture);
	const char *untraced = err ? err->message : "this kernel lacks the tracepoint";

	/* What was asked for by name is not quietly done without. */
	if (err && (capture->plan->transport != TRANSPORT_AUTO || capture->plan->ring_size))
		return error_wrap(TAKE(err), "cannot trace");
	if (err) {
		TEXT_COPY(info->remedy, err->remedy ?: "");
		TEXT_COPY(info->unfollowed, untraced);
	} else {
		TEXT_COPY(info->transport, capture->transport->name);
	}
	set_source(capture, MEASURE_DEPTH, err ? SOURCE_NONE : SOURCE_TRACEPOINT,
		   err ? untraced : "");
	choose_frequency(capture, untraced);
	choose_idle(capture, untraced);
	if (!err && !capture->global_ids && capture->plan->counters.attached_count)
		TEXT_COPY(info->unfollowed,
			  "tracepoints do not use this PID namespace's thread ids");
	return NULL;
}
