/*
 * Runs both transports at once over a command, and prints every hit that each delivered:
 *   TRANSPORT INSIDE KIND CPU TID VALUE VALUE
 * INSIDE is 1 while the command ran. Both trace for a while on either side of that.
 *
 * side-by-side [-s RING_SIZE] [-o] COMMAND...
 *   -s  BPF's rings have this size, and are not read until the command ends
 *   -o  read a leaving thread's state from its task, as on kernels before 5.18
 */
#include <err.h>
#include <poll.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "base/units.h"
#include "capture/bpf/transport.h"
#include "host/topology.h"

#define MARGIN_US 50000

struct side {
	struct sink sink;
	struct hits hits;
	struct transport *transport;
};

static struct side perf, bpf;
static uint64_t began, ended;

static void must(struct error *err)
{
	if (err)
		errx(1, "%s", err->message);
}

static struct error *print_events(struct sink *sink, const struct event *events, size_t count)
{
	static const char *const kinds[] = {
		[EVENT_SWITCH] = "switch",
		[EVENT_WAKEUP] = "wakeup",
		[EVENT_WAKEUP_NEW] = "new",
		[EVENT_MIGRATE] = "migrate",
		[EVENT_IDLE] = "idle",
		[EVENT_FREQUENCY] = "frequency",
		[EVENT_FREQUENCY_LIMITS] = "limits",
		[EVENT_FORK] = "fork",
		[EVENT_EXEC] = "exec",
		[EVENT_GAP_BEGIN] = "gap",
		[EVENT_GAP_END] = "gap-end",
		[EVENT_SUSPEND] = "suspend",
		[EVENT_RESUME] = "resume",
		[NOTICE_CPU_LEAVING] = "leaving",
		[NOTICE_CPU_DYING] = "dying",
		[NOTICE_CPU_ARRIVING] = "arriving",
	};
	const char *transport = CONTAINER_OF(sink, struct side, sink)->transport->name;

	for (const struct event *event = events; event < events + count; event++) {
		printf("%s %d ", transport, event->time >= began && event->time <= ended);
		if (event->kind == EVENT_THREAD_NAME)
			printf("name 0 %u %.*s\n", event->tid, (int)strcspn(event->name, "\n"),
			       event->name);
		else
			printf("%s %u %u %u %u\n", kinds[event->kind], event->cpu, event->tid,
			       event->next_tid, event->state);
	}
	return NULL;
}

static struct transport_request prepare(struct side *side, const struct sysroot *root,
					const struct machine *machine)
{
	side->sink.events = print_events;
	hits_init(&side->hits, root, machine, merger_new());
	return (struct transport_request){.root = root,
					  .hits = &side->hits,
					  .frequency = machine->domain_count > 0,
					  .suspend = true};
}

/* Rings are read on a timer: perf does not see the wake-ups that its own rings cause. */
static int run(char **argv, bool stalled)
{
	pid_t child;
	int status;

	usleep(MARGIN_US);
	bpf.transport->drain(bpf.transport);
	bpf.hits.lost = 0;
	began = monotonic_ns();
	if (posix_spawnp(&child, argv[0], NULL, NULL, argv, environ) != 0)
		errx(1, "cannot run %s", argv[0]);
	while (waitpid(child, &status, WNOHANG) == 0) {
		poll(NULL, 0, 10);
		perf.transport->drain(perf.transport);
		if (!stalled)
			bpf.transport->drain(bpf.transport);
	}
	int bell = poll(&(struct pollfd){.fd = bpf.transport->fd, .events = POLLIN}, 1, 0);

	bpf.transport->drain(bpf.transport);
	ended = monotonic_ns();
	printf("bpf 0 bell %d\nbpf 0 lost %llu\n", bell, (unsigned long long)bpf.hits.lost);
	usleep(MARGIN_US);
	printf("perf 0 lost %llu\n", (unsigned long long)perf.hits.lost);
	return status;
}

static void finish(struct side *side)
{
	must(merger_flush(side->hits.merger, UINT64_MAX, &side->sink));
	side->transport->close(side->transport);
	merger_free(side->hits.merger);
}

int main(int argc, char **argv)
{
	static struct machine machine;
	struct kernel_types types;
	struct sysroot root;

	must(sysroot_open("/", &root));
	must(topology_load(&root, &machine));
	topology_load_power(&root, &machine);
	must(kernel_types_load(&root, &types));

	struct transport_request for_perf = prepare(&perf, &root, &machine);
	struct transport_request for_bpf = prepare(&bpf, &root, &machine);

	for (int option; (option = getopt(argc, argv, "+s:o")) != -1;)
		if (option == 's')
			for_bpf.ring_size = strtoul(optarg, NULL, 10);
		else
			types.switch_has_state = false;
	must(perf_transport_open(&for_perf, &perf.transport));
	must(bpf_transport_open_with(&for_bpf, &types, &bpf.transport));
	int status = run(argv + optind, for_bpf.ring_size != 0);

	perf.transport->drain(perf.transport);
	bpf.transport->drain(bpf.transport);
	finish(&bpf);
	finish(&perf);
	return status != 0;
}
