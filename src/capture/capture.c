/* Sets a capture up, and takes it down. */
#include "capture/capture.h"

#include <errno.h>
#include <sys/prctl.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "capture/driver.h"
#include "capture/notifications.h"
#include "host/threads.h"
#include "host/topology.h"
#include "perf/diagnosis.h"

static struct error *read_machine(struct capture *capture)
{
	struct machine *machine = &capture->info.machine;

	TRY(sysroot_open("/", &capture->root));
	TRY(topology_load(&capture->root, machine));
	if (!capture->plan->counters_only || capture->plan->counters.per_cpu)
		topology_load_ids(&capture->root, machine);
	if (!capture->plan->counters_only)
		topology_load_power(&capture->root, machine);
	catalog_name_cores(machine);

	struct event_request request = capture->plan->events;

	request.system_wide = capture->plan->counters.system_wide;
	struct error *err = catalog_resolve(&capture->root, machine, &request, &capture->events);
	if (err && err->errnum != EINVAL)
		return error_wrap(diagnose_tracefs(&capture->root, err),
				  "cannot look up tracepoints");
	return err;
}

/* In a PID namespace, a fork under a name that nobody else has shows its parent's and child's ids.
 */
static struct error *fork_marked(struct capture *capture, const struct launch *launch)
{
	char name[THREAD_NAME_SIZE] = "";

	TEXT_COPY(capture->hits->marker,
		  format_label("cpudwell-%06x", (unsigned int)monotonic_ns() & 0xffffff).text);
	capture->hits->marked_child = 0;
	capture->transport->drain(capture->transport);
	prctl(PR_GET_NAME, name);
	prctl(PR_SET_NAME, capture->hits->marker);
	struct error *err =
		child_fork(launch, capture->plan->identity, &capture->inheritance, &capture->child);
	prctl(PR_SET_NAME, name);
	capture->transport->drain(capture->transport);
	capture->hits->marker[0] = '\0';
	capture->info.own_tid = capture->hits->marked_parent;
	return err;
}

static struct error *start(struct capture *capture, struct sink *sink)
{
	const struct capture_plan *plan = capture->plan;
	const struct machine *machine = &capture->info.machine;

	TRY(read_machine(capture));
	watch_init(&capture->watch, machine, sink);
	if (!plan->counters_only || plan->counters.system_wide || plan->counters.cpus ||
	    plan->counters.cgroups)
		capture->hotplug_fd = hotplug_listen();
	if (!plan->counters_only) {
		capture->global_ids = thread_ids_are_global(&capture->root);
		capture->hits = xcalloc(1, sizeof(*capture->hits));
		hits_init(capture->hits, &capture->root, machine, capture->merger);
	}
	TRY(sources_open(capture));
	if (capture->transport) {
		capture->resume_fd = resume_listen();
		capture->watch.needs_snapshot = true;
		capture->info.own_tid = (uint32_t)getpid();
	}
	if (capture->transport && !capture->global_ids) {
		TRY(fork_marked(capture,
				&(struct launch){.argv = (char *[]){(char[]){"a probe"}, NULL}}));
		child_deinit(&capture->child);
	}

	capture->counter_options = plan->counters;
	capture->counter_options.reserved += delivered_takes_counter(capture->delivered);
	capture->counter_options.time_on_cpus |=
		!plan->counters_only && capture->info.unfollowed[0];
	capture->counters =
		counters_new(&capture->root, machine, &capture->events, &capture->counter_options);
	return NULL;
}

struct error *capture_new(const struct capture_plan *plan, struct sink *sink, struct capture **out)
{
	struct capture *capture = xcalloc(1, sizeof(*capture));

	capture->plan = plan;
	capture->root.fd = capture->hotplug_fd = capture->resume_fd = -1;
	capture->child = NO_CHILD;
	capture->merger = merger_new();
	capture->info.started_at = clock_ns(CLOCK_REALTIME);
	capture->signal_fd = inheritance_take_over(&capture->inheritance, !plan->counters_only);

	struct error *err = capture->signal_fd < 0 ? error_errno(errno, "cannot receive signals")
						   : start(capture, sink);
	if (err)
		capture_free(TAKE(capture));
	*out = capture;
	return err;
}

static struct error *fork_command(struct capture *capture, const struct launch *launch)
{
	bool marked = capture->transport && !capture->global_ids;

	if (marked)
		TRY(fork_marked(capture, launch));
	else
		TRY(child_fork(launch, capture->plan->identity, &capture->inheritance,
			       &capture->child));
	if (!capture->transport || capture->plan->counters.attached_count)
		return NULL;

	struct event root =
		event_at(monotonic_ns(), EVENT_COMMAND_THREAD, 0,
			 marked ? capture->hits->marked_child : (uint32_t)capture->child.pid);

	if (root.tid)
		merger_push(capture->merger, LANE_CONTROL, &root);
	else
		TEXT_COPY(capture->info.unfollowed,
			  "the command's id outside this PID namespace could not be found");
	return NULL;
}

static char **copy_words(char *const *words)
{
	char **copy = NULL;
	size_t count = 0;

	for (; *words; words++)
		*ARRAY_PUSH(copy, count) = xstrdup(*words);
	*ARRAY_PUSH(copy, count) = NULL;
	return copy;
}

struct error *capture_prepare(struct capture *capture, const struct launch *launch)
{
	child_deinit(&capture->child);
	/* Each window is told anew whose threads to follow. */
	capture->watch.needs_snapshot |= capture->plan->counters.attached_count > 0;
	capture->next_snapshot = 0;
	if (launch && launch->argv) {
		TRY(fork_command(capture, launch));
		strings_free(capture->info.argv);
		capture->info.argv = copy_words(launch->argv);
	}
	TRY(counters_open(capture->counters, capture->child.pid, &capture->info.counters));
	if (capture->begun)
		return NULL;
	capture->begun = true;
	return capture->watch.next->begin(capture->watch.next, &capture->info);
}

void capture_free(struct capture *capture)
{
	if (!capture)
		return;
	child_deinit(&capture->child);
	if (capture->counters)
		counters_free(capture->counters);
	delivered_close(capture->delivered);
	if (capture->transport)
		capture->transport->close(capture->transport);
	throttling_free(capture->throttling);
	kernel_totals_deinit(&capture->baselines.kernel);
	watch_deinit(&capture->watch);
	free(capture->hits);
	merger_free(capture->merger);
	event_list_deinit(&capture->events);
	stream_info_deinit(&capture->info);
	sysroot_close(&capture->root);
	close_fd(&capture->hotplug_fd);
	close_fd(&capture->resume_fd);

	/* We are on our way out. A second Ctrl-C, or timeout's second signal, must not cut that
	 * short. */
	if (capture->interruption)
		sigaddset(&capture->inheritance.mask, capture->interruption);
	for (char pending[128]; read(capture->signal_fd, pending, sizeof(pending)) > 0;)
		continue;
	close_fd(&capture->signal_fd);
	inheritance_restore(&capture->inheritance);
	free(capture);
}

void capture_enable_counters(struct capture *capture, bool enabled)
{
	counters_enable(capture->counters, enabled);
}

const struct stream_info *capture_info(const struct capture *capture)
{
	return &capture->info;
}

int capture_exit_status(const struct capture *capture)
{
	return capture->child.exit_status;
}

int capture_interruption(const struct capture *capture)
{
	return capture->interruption;
}

uint64_t capture_lost_events(const struct capture *capture)
{
	return capture->lost;
}
