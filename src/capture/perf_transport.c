/* Tracepoints through perf_event_open: all of a CPU's go into one ring. */
#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "capture/tracepoints.h"
#include "capture/transport.h"
#include "host/tracefs.h"
#include "perf/closer.h"
#include "perf/diagnosis.h"
#include "perf/ring.h"
#include "perf/syscall.h"

/* A CPU can fill 100 MB a second, and we may not be scheduled for tens of milliseconds. */
#define USUAL_RING_SIZE ((size_t)4 << 20)
#define LEAST_RING_SIZE ((size_t)64 << 10)
#define RINGS_SHARE_OF_MEMORY 32

/* Room for any record but that of an exec with a very long path, and for a notice of loss. */
#define RECORD_ROOM 512

struct sample {
	struct perf_event_header header;
	uint64_t time;
	uint32_t size;
	char raw[];
};

struct loss_notice {
	struct perf_event_header header;
	uint64_t id, count;
};

struct cpu_ring {
	struct ring ring;
	uint64_t whole_until;
	uint64_t samples, noticed; /* hits delivered, and hits that the kernel has owned up to */
	uint64_t lost;		   /* passed on so far */
};

struct perf_transport {
	struct transport transport;
	struct transport_request request;
	struct sysroot tracefs;
	struct tracepoints tracepoints;
	size_t cpu_limit, ring_size;
	struct cpu_ring *rings;
	int *fds; /* by tracepoint, then by CPU */
};

static struct perf_transport *perf_of(struct transport *transport)
{
	return CONTAINER_OF(transport, struct perf_transport, transport);
}

static int *fd_of(const struct perf_transport *perf, int tracepoint, int cpu)
{
	return &perf->fds[(size_t)tracepoint * perf->cpu_limit + (size_t)cpu];
}

static void control_cpu(const struct perf_transport *perf, int cpu, unsigned long request)
{
	for (int tracepoint = 0; tracepoint < TRACEPOINT_COUNT; tracepoint++)
		if (*fd_of(perf, tracepoint, cpu) >= 0)
			ioctl(*fd_of(perf, tracepoint, cpu), request, 0);
}

static void close_cpu(struct perf_transport *perf, int cpu)
{
	ring_unmap(&perf->rings[cpu].ring);
	perf->rings[cpu] = (struct cpu_ring){0};
	for (int tracepoint = 0; tracepoint < TRACEPOINT_COUNT; tracepoint++)
		close_fd(fd_of(perf, tracepoint, cpu));
}

static struct error *open_tracepoint(struct perf_transport *perf, int tracepoint, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = perf->tracepoints.layouts[tracepoint].id,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
		.disabled = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
		.wakeup_watermark = (uint32_t)(perf->ring_size / 4),
	};
	int fd = *fd_of(perf, tracepoint, cpu) = perf_open(&attr, -1, cpu, -1, 0);

	if (fd < 0)
		return diagnose_open(perf->request.root, &attr, -1, errno);
	if (tracepoint == TRACE_SWITCH) {
		epoll_ctl(perf->transport.fd, EPOLL_CTL_ADD, fd,
			  &(struct epoll_event){.events = EPOLLIN | EPOLLET});
		return error_remedy(ring_map(fd, perf->ring_size, &perf->rings[cpu].ring),
				    "choose a smaller --ring-size, or raise 'ulimit -l'");
	}
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, *fd_of(perf, TRACE_SWITCH, cpu)) != 0)
		return error_errno(errno, "cannot share CPU %d's ring between tracepoints", cpu);
	return NULL;
}

static struct error *open_cpu(struct perf_transport *perf, int cpu)
{
	for (int tracepoint = 0; tracepoint < TRACEPOINT_COUNT; tracepoint++)
		if (perf->tracepoints.layouts[tracepoint].id)
			TRY(open_tracepoint(perf, tracepoint, cpu));
	perf->rings[cpu].whole_until = hits_now(perf->request.hits);
	return NULL;
}

/* Returns whether the ring has been full. */
static bool read_ring(struct perf_transport *perf, int cpu)
{
	struct cpu_ring *own = &perf->rings[cpu];
	bool throttled = false;

	ring_begin(&own->ring);
	for (const struct perf_event_header *header; (header = ring_next(&own->ring));) {
		const struct sample *sample = (const void *)header;

		if (header->type == PERF_RECORD_SAMPLE) {
			own->samples++;
			/* In the last bytes a short record can fit long after longer ones were
			 * dropped. */
			if (ring_had_room(&own->ring, RECORD_ROOM))
				own->whole_until = MAX(own->whole_until, sample->time);
			tracepoints_decode(&perf->tracepoints, perf->request.hits,
					   (struct hit){.time = sample->time, .cpu = cpu},
					   sample->raw, sample->size);
		} else if (header->type == PERF_RECORD_LOST) {
			own->noticed += ((const struct loss_notice *)(const void *)header)->count;
		}
		throttled |= header->type == PERF_RECORD_THROTTLE;
	}
	return ring_end(&own->ring, RECORD_ROOM) || throttled;
}

static uint64_t hits_counted(const struct perf_transport *perf, int cpu)
{
	uint64_t sum = 0, count;

	for (int tracepoint = 0; tracepoint < TRACEPOINT_COUNT; tracepoint++)
		if (read(*fd_of(perf, tracepoint, cpu), &count, sizeof(count)) == sizeof(count))
			sum += count;
	return sum;
}

/*
 * The kernel reports a loss only with the next record that fits, by which time the span has been
 * analysed, and never reports a final one. So a full ring is itself the sign of a gap, and the
 * events' own counts tell how many hits never became samples.
 */
static void drain_cpu(struct perf_transport *perf, int cpu)
{
	struct cpu_ring *own = &perf->rings[cpu];
	struct hits *hits = perf->request.hits;
	uint64_t lost = own->lost;

	if (read_ring(perf, cpu)) {
		hit_gap(hits, (struct hit){.time = own->whole_until, .cpu = cpu}, true);
		uint64_t counted = hits_counted(perf, cpu);

		for (int tries = 0; read_ring(perf, cpu) && tries < 8;)
			tries++;
		own->whole_until = hits_now(hits);
		hit_gap(hits, (struct hit){.time = own->whole_until, .cpu = cpu}, false);
		lost = MAX(lost, counted - MIN(counted, own->samples));
	}
	lost = MAX(lost, own->noticed);
	hits->lost += lost - own->lost;
	own->lost = lost;
}

static void drain(struct transport *transport)
{
	struct perf_transport *perf = perf_of(transport);

	for (size_t cpu = 0; cpu < perf->cpu_limit; cpu++)
		if (perf->rings[cpu].ring.control)
			drain_cpu(perf, (int)cpu);
}

static struct error *resume_cpu(struct transport *transport, int cpu)
{
	struct perf_transport *perf = perf_of(transport);

	if (perf->rings[cpu].ring.control)
		drain_cpu(perf, cpu);
	close_cpu(perf, cpu);
	struct error *err = open_cpu(perf, cpu);
	if (err)
		close_cpu(perf, cpu);
	control_cpu(perf, cpu, PERF_EVENT_IOC_ENABLE);
	return err;
}

static void close_transport(struct transport *transport)
{
	struct perf_transport *perf = perf_of(transport);
	bool any_open = false;

	for (size_t cpu = 0; cpu < perf->cpu_limit; cpu++) {
		any_open |= *fd_of(perf, TRACE_SWITCH, (int)cpu) >= 0;
		control_cpu(perf, (int)cpu, PERF_EVENT_IOC_DISABLE);
		ring_unmap(&perf->rings[cpu].ring);
	}
	close_fd(&transport->fd);
	if (any_open)
		close_in_background(perf->fds, TRACEPOINT_COUNT * perf->cpu_limit, perf->cpu_limit);
	tracepoints_deinit(&perf->tracepoints);
	sysroot_close(&perf->tracefs);
	free(perf->rings);
	free(perf->fds);
	free(perf);
}

static size_t usual_ring_size(const struct machine *machine)
{
	uint64_t memory = (uint64_t)get_phys_pages() * (uint64_t)getpagesize();
	uint64_t share = memory / RINGS_SHARE_OF_MEMORY / (uint64_t)cpuset_count(&machine->online);
	size_t size = USUAL_RING_SIZE;

	while (size > share && size > LEAST_RING_SIZE)
		size /= 2;
	return size;
}

/* Returns with `mapping` set if it was a ring that could not be had. */
static struct error *open_cpus(struct perf_transport *perf, bool *mapping)
{
	FOR_EACH_CPU(cpu, &perf->request.hits->machine->online) {
		struct error *err = open_cpu(perf, cpu);

		*mapping = *fd_of(perf, TRACE_SWITCH, cpu) >= 0 && !perf->rings[cpu].ring.control;
		TRY(err);
	}
	return NULL;
}

static struct error *start(struct perf_transport *perf)
{
	const struct transport_request *request = &perf->request;
	const struct cpuset *online = &request->hits->machine->online;
	struct error *err = tracefs_open(request->root, &perf->tracefs);
	bool mapping = false;

	if (err)
		return diagnose_tracefs(request->root, err);
	TRY(tracepoints_load(&perf->tracefs, request->frequency, request->suspend,
			     &perf->tracepoints));

	/* An ordinary user may lock little memory: rings shrink until they fit. */
	perf->ring_size = request->ring_size ?: usual_ring_size(request->hits->machine);
	while ((err = open_cpus(perf, &mapping)) && mapping && !request->ring_size &&
	       perf->ring_size > LEAST_RING_SIZE) {
		error_free(err);
		FOR_EACH_CPU(cpu, online)
			close_cpu(perf, cpu);
		perf->ring_size /= 2;
	}
	TRY(err);
	FOR_EACH_CPU(cpu, online)
		control_cpu(perf, cpu, PERF_EVENT_IOC_ENABLE);
	perf->transport.has_idle = perf->tracepoints.layouts[TRACE_IDLE].id;
	perf->transport.has_frequency = perf->tracepoints.layouts[TRACE_FREQUENCY].id;
	return NULL;
}

struct error *perf_transport_open(const struct transport_request *request, struct transport **out)
{
	struct perf_transport *perf = xcalloc(1, sizeof(*perf));
	size_t cpu_limit = (size_t)request->hits->machine->cpu_limit;

	*perf = (struct perf_transport){
		.transport = {.name = "perf",
			      .fd = epoll_create1(EPOLL_CLOEXEC),
			      .drain = drain,
			      .resume_cpu = resume_cpu,
			      .close = close_transport},
		.request = *request,
		.tracefs.fd = -1,
		.cpu_limit = cpu_limit,
		.rings = xcalloc(cpu_limit, sizeof(*perf->rings)),
		.fds = xcalloc(cpu_limit * TRACEPOINT_COUNT, sizeof(int)),
	};
	for (size_t i = 0; i < cpu_limit * TRACEPOINT_COUNT; i++)
		perf->fds[i] = -1;

	struct error *err = start(perf);
	if (err)
		close_transport(&perf->transport);
	else
		*out = &perf->transport;
	return err;
}
