/*
 * Tracepoints through BPF, which skips perf's costly path from a hit to a sample. The programs
 * hang on the raw tracepoints, beside any other tracer. Only descriptors hold them there, so they
 * go when the process does, however it ends.
 */
#include "capture/bpf/transport.h"

#include <errno.h>
#include <sys/sysinfo.h>

#include "base/memory.h"
#include "base/text.h"
#include "capture/bpf/programs.h"
#include "capture/bpf/syscall.h"

/* A CPU can fill 30 MB a second, and we may not be scheduled for tens of milliseconds. */
#define USUAL_RING_SIZE ((size_t)2 << 20)
#define LEAST_RING_SIZE ((size_t)64 << 10)
#define RINGS_SHARE_OF_MEMORY 128
#define MANY_CPUS 4 /* beyond which rings are halved, since clearing them delays the start */

struct program {
	int fd, link_fd;
	uint64_t skipped;
};

struct bpf_transport {
	struct transport transport;
	struct hits *hits;
	struct bpf_rings rings;
	struct program programs[HOOK_COUNT];
	uint64_t checked_at;
};

static struct bpf_transport *bpf_of(struct transport *transport)
{
	return CONTAINER_OF(transport, struct bpf_transport, transport);
}

/* How many more times the kernel has skipped a program because it was running on that CPU. */
static uint64_t take_skipped(struct program *program)
{
	struct bpf_prog_info info;
	uint64_t before = program->skipped;
	BPF_REQUEST(request);

	memset(&info, 0, sizeof(info));
	request.info.bpf_fd = (uint32_t)program->fd;
	request.info.info_len = sizeof(info);
	request.info.info = (uintptr_t)&info;
	if (program->fd >= 0 && bpf_call(BPF_OBJ_GET_INFO_BY_FD, &request) == 0)
		program->skipped = info.recursion_misses;
	return program->skipped - before;
}

/* The kernel does not say where or when, so every CPU is in doubt since the last look. */
static void account_for_skipped(struct bpf_transport *bpf)
{
	uint64_t since = bpf->checked_at;
	bool in_doubt = false;

	bpf->checked_at = hits_now(bpf->hits);
	for (int hook = 0; hook < HOOK_COUNT; hook++) {
		uint64_t skipped = take_skipped(&bpf->programs[hook]);

		bpf->hits->lost += skipped;
		/* An exec matters only if it changes a thread's id, and the next switch shows that.
		 */
		in_doubt |= skipped && hook != HOOK_EXEC;
	}
	if (in_doubt)
		FOR_EACH_CPU(cpu, &bpf->hits->machine->present)
			bpf_rings_gap(&bpf->rings, cpu, since, bpf->hits);
}

static void drain(struct transport *transport)
{
	struct bpf_transport *bpf = bpf_of(transport);

	bpf_rings_silence(&bpf->rings);
	for (int cpu = 0; cpu < bpf->rings.cpu_limit; cpu++)
		bpf_rings_read(&bpf->rings, cpu, bpf->hits);
	account_for_skipped(bpf);
}

/* The programs belong to no CPU, and every CPU has had a ring from the start. */
static struct error *resume_cpu(struct transport *transport, int cpu)
{
	(void)transport;
	(void)cpu;
	return NULL;
}

static void close_transport(struct transport *transport)
{
	struct bpf_transport *bpf = bpf_of(transport);

	for (int hook = 0; hook < HOOK_COUNT; hook++) {
		close_fd(&bpf->programs[hook].link_fd);
		close_fd(&bpf->programs[hook].fd);
	}
	bpf_rings_close(&bpf->rings);
	free(bpf);
}

static struct error *load_program(struct bpf_transport *bpf, const struct kernel_types *types,
				  enum hook hook)
{
	struct code code = program_assemble(hook, types, &bpf->rings);
	AUTO_FREE struct bpf_insn *instructions = code.instructions;
	BPF_REQUEST(request);

	request.prog_type = BPF_PROG_TYPE_TRACING;
	request.expected_attach_type = BPF_TRACE_RAW_TP;
	request.attach_btf_id = types->hooks[hook];
	request.insns = (uintptr_t)instructions;
	request.insn_cnt = (uint32_t)code.count;
	request.license = (uintptr_t) "Dual MIT/GPL";
	TEXT_COPY(request.prog_name, "cpudwell");
	bpf->programs[hook].fd = bpf_call(BPF_PROG_LOAD, &request);
	if (bpf->programs[hook].fd < 0)
		return error_errno(errno, "cannot load the BPF program for %s", hook_name(hook));
	return NULL;
}

static struct error *attach(struct program *program, enum hook hook)
{
	BPF_REQUEST(request);

	request.raw_tracepoint.prog_fd = (uint32_t)program->fd;
	program->link_fd = bpf_call(BPF_RAW_TRACEPOINT_OPEN, &request);
	if (program->link_fd < 0)
		return error_errno(errno, "cannot attach a BPF program to %s", hook_name(hook));
	return NULL;
}

static bool is_wanted(const struct transport_request *request, enum hook hook)
{
	if (hook == HOOK_FREQUENCY || hook == HOOK_LIMITS)
		return request->frequency;
	return hook != HOOK_SUSPEND || request->suspend;
}

static size_t usual_ring_size(const struct machine *machine)
{
	uint64_t memory = (uint64_t)get_phys_pages() * (uint64_t)getpagesize();
	size_t size = USUAL_RING_SIZE / (machine->cpu_limit > MANY_CPUS ? 2 : 1);

	while (size > LEAST_RING_SIZE &&
	       size > memory / RINGS_SHARE_OF_MEMORY / (uint64_t)machine->cpu_limit)
		size /= 2;
	return size;
}

static struct error *start(struct bpf_transport *bpf, const struct transport_request *request,
			   const struct kernel_types *types)
{
	const struct machine *machine = request->hits->machine;

	TRY(bpf_rings_open(machine->cpu_limit, request->ring_size ?: usual_ring_size(machine),
			   &bpf->rings));
	if (request->frequency && !types->hooks[HOOK_FREQUENCY])
		return error_new("this kernel's BTF lacks %s", hook_name(HOOK_FREQUENCY));
	for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
		if (types->hooks[hook] && is_wanted(request, hook))
			TRY(load_program(bpf, types, hook));
	bpf->checked_at = hits_now(bpf->hits);
	/* Switches last, so that no thread is seen to sleep whose wake-up is then missed. */
	for (int hook = HOOK_COUNT - 1; hook >= 0; hook--)
		if (bpf->programs[hook].fd >= 0)
			TRY(attach(&bpf->programs[hook], (enum hook)hook));
	bpf->transport.fd = bpf->rings.bell_fd;
	return NULL;
}

struct error *bpf_transport_open_with(const struct transport_request *request,
				      const struct kernel_types *types, struct transport **out)
{
	struct bpf_transport *bpf = xcalloc(1, sizeof(*bpf));

	bpf->hits = request->hits;
	bpf->transport = (struct transport){.name = "bpf",
					    .has_idle = true,
					    .has_frequency = request->frequency,
					    .drain = drain,
					    .resume_cpu = resume_cpu,
					    .close = close_transport};
	for (int hook = 0; hook < HOOK_COUNT; hook++)
		bpf->programs[hook] = (struct program){.fd = -1, .link_fd = -1};

	struct error *err = start(bpf, request, types);
	if (err)
		close_transport(&bpf->transport);
	else
		*out = &bpf->transport;
	return err;
}

static const char *remedy_for(int errnum)
{
	if (errnum == EPERM)
		return "BPF needs root, or CAP_BPF and CAP_PERFMON; or use --transport perf";
	if (errnum == ENOMEM)
		return "choose a smaller --ring-size";
	return "use --transport perf; BPF needs a 64-bit Linux 5.12 (5.18 on Arm) or later, with "
	       "BTF";
}

struct error *bpf_transport_open(const struct transport_request *request, struct transport **out)
{
	struct kernel_types types;
	struct error *err = kernel_types_load(request->root, &types);

	/* The rings' protocol rests on a 64-bit store being seen whole. */
	if (!err && sizeof(long) < sizeof(uint64_t))
		err = error_new("a 32-bit cpudwell cannot read BPF rings");
	if (!err)
		err = bpf_transport_open_with(request, &types, out);
	return err ? error_remedy(err, "%s", remedy_for(err->errnum)) : NULL;
}
