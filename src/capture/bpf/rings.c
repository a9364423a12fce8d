#include "capture/bpf/rings.h"

#include <errno.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "base/text.h"
#include "capture/bpf/records.h"
#include "capture/bpf/syscall.h"

static size_t page_size(void)
{
	return (size_t)getpagesize();
}

static size_t controls_size(const struct bpf_rings *rings)
{
	return (size_t)rings->cpu_limit * sizeof(struct ring_control);
}

static size_t slots_size(const struct bpf_rings *rings)
{
	return ((size_t)rings->cpu_limit << rings->order) * sizeof(struct slot);
}

/* A value size of 0 makes a ring buffer. */
static struct error *create_map(const char *name, size_t value_size, size_t size, int *fd)
{
	BPF_REQUEST(request);

	request.map_type = value_size ? BPF_MAP_TYPE_ARRAY : BPF_MAP_TYPE_RINGBUF;
	request.map_flags = value_size ? BPF_F_MMAPABLE : 0;
	request.key_size = value_size ? sizeof(uint32_t) : 0;
	request.value_size = (uint32_t)value_size;
	request.max_entries = (uint32_t)(size / MAX(value_size, 1));
	TEXT_COPY(request.map_name, name);
	*fd = bpf_call(BPF_MAP_CREATE, &request);
	return *fd < 0 ? error_errno(errno, "cannot create a BPF map") : NULL;
}

static void *map(int fd, size_t offset, size_t size, int protection)
{
	void *memory = mmap(NULL, size, protection, MAP_SHARED, fd, (off_t)offset);

	if (memory == MAP_FAILED)
		return NULL;
	/* A child would keep the map alive, and make each fork slower. */
	madvise(memory, size, MADV_DONTFORK);
	return memory;
}

static void unmap(void *memory, size_t size)
{
	if (memory)
		munmap(memory, size);
}

struct error *bpf_rings_open(int cpu_limit, size_t size, struct bpf_rings *out)
{
	*out = (struct bpf_rings){
		.controls_fd = -1,
		.slots_fd = -1,
		.bell_fd = -1,
		.cpu_limit = cpu_limit,
		.order = __builtin_ctzll(size / sizeof(struct slot)),
		.readers = xcalloc((size_t)cpu_limit, sizeof(*out->readers)),
	};
	if ((uint64_t)cpu_limit * size > UINT32_MAX)
		return error_errno(ENOMEM, "cannot have 4 GiB of BPF rings");
	TRY(create_map("cpudwell_bell", 0, page_size(), &out->bell_fd));
	TRY(create_map("cpudwell_heads", sizeof(struct ring_control), controls_size(out),
		       &out->controls_fd));
	TRY(create_map("cpudwell_rings", sizeof(struct slot), slots_size(out), &out->slots_fd));
	out->bell_read = map(out->bell_fd, 0, page_size(), PROT_READ | PROT_WRITE);
	out->bell_written = map(out->bell_fd, page_size(), page_size(), PROT_READ);
	out->controls = map(out->controls_fd, 0, controls_size(out), PROT_READ | PROT_WRITE);
	out->slots = map(out->slots_fd, 0, slots_size(out), PROT_READ | PROT_WRITE);
	if (!out->bell_read || !out->bell_written || !out->controls || !out->slots)
		return error_errno(errno, "cannot map the BPF rings");
	for (int cpu = 0; cpu < cpu_limit; cpu++)
		out->controls[cpu].head = out->controls[cpu].tail = 1ULL << out->order;
	return NULL;
}

void bpf_rings_close(struct bpf_rings *rings)
{
	unmap(rings->bell_read, page_size());
	unmap(rings->bell_written, page_size());
	unmap(rings->controls, controls_size(rings));
	unmap(rings->slots, slots_size(rings));
	close_fd(&rings->bell_fd);
	close_fd(&rings->controls_fd);
	close_fd(&rings->slots_fd);
	free(rings->readers);
}

void bpf_rings_silence(struct bpf_rings *rings)
{
	__atomic_store_n(rings->bell_read, __atomic_load_n(rings->bell_written, __ATOMIC_ACQUIRE),
			 __ATOMIC_SEQ_CST);
}

void bpf_rings_gap(struct bpf_rings *rings, int cpu, uint64_t since, struct hits *hits)
{
	uint64_t *end = &rings->readers[cpu].gap_end;

	hit_gap(hits, (struct hit){.time = MAX(since, *end), .cpu = cpu}, true);
	*end = hits_now(hits);
	hit_gap(hits, (struct hit){.time = *end, .cpu = cpu}, false);
}

/* The header has room for two years of nanoseconds: it is the time nearest to now that fits. */
static uint64_t time_of(uint64_t header, uint64_t now)
{
	return now +
	       (uint64_t)((int64_t)(header - (now << HEADER_TIME_SHIFT)) >> HEADER_TIME_SHIFT);
}

static enum record_kind kind_of(uint64_t header)
{
	return (enum record_kind)((header & ((1U << HEADER_TIME_SHIFT) - 1)) >> HEADER_KIND_SHIFT);
}

/*
 * A writer that was preempted leaves its record unfinished for as long as it waits. The records
 * after it cannot wait too, so they are read and struck out, and only their space is held back.
 */
static void read_records(struct bpf_rings *rings, int cpu, struct hits *hits)
{
	struct ring_control *control = &rings->controls[cpu];
	struct slot *slots = rings->slots + ((size_t)cpu << rings->order);
	uint64_t mask = (1ULL << rings->order) - 1, now = hits_now(hits);
	uint64_t head = __atomic_load_n(&control->head, __ATOMIC_ACQUIRE), unfinished = head;

	for (uint64_t at = control->tail; at < head; at++) {
		struct slot *slot = &slots[at & mask];
		uint64_t header = __atomic_load_n(&slot->header, __ATOMIC_ACQUIRE);
		uint64_t name[NAMED_RECORD_SLOTS - 1];

		if ((header ^ at >> rings->order) & HEADER_LAP) {
			unfinished = MIN(unfinished, at);
			continue;
		}
		if (record_slots(kind_of(header)) > 1)
			for (size_t i = 0; i < ARRAY_SIZE(name); i++)
				name[i] = slots[(at + 1 + i) & mask].fields;
		record_pass_on(hits, (struct hit){.time = time_of(header, now), .cpu = cpu},
			       kind_of(header), slot->fields, (const char *)name);

		if (at > unfinished)
			slot->header = header & HEADER_LAP;
	}
	__atomic_store_n(&control->tail, unfinished, __ATOMIC_RELEASE);
}

void bpf_rings_read(struct bpf_rings *rings, int cpu, struct hits *hits)
{
	struct ring_control *control = &rings->controls[cpu];

	read_records(rings, cpu, hits);

	/* A writer counts a drop and then notes its time, so one that this misses is found next. */
	uint64_t since = __atomic_exchange_n(&control->dropped_since, 0, __ATOMIC_SEQ_CST);
	if (!since)
		return;
	uint64_t dropped = __atomic_load_n(&control->dropped, __ATOMIC_SEQ_CST);

	hits->lost += dropped - rings->readers[cpu].dropped;
	rings->readers[cpu].dropped = dropped;
	bpf_rings_gap(rings, cpu, since, hits);
}
