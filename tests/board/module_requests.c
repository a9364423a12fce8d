/* module-requests: sends the module good and bad requests, and prints each one's errno as JSON. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kmod/cpudwell_pmu.h"

#define SOFTWARE_INCREMENT 0x00
#define L1D_CACHE 0x04
#define FIRST_OWN_EVENT 0x40

static int device;

static void report(const char *request, int result)
{
	printf(", \"%s\": \"%s\"", request, result < 0 ? strerrorname_np(errno) : "ok");
}

static int add(__u32 type, __u32 code, __u32 exclude)
{
	struct cpudwell_pmu_event event = {type, code, exclude, 0};

	return ioctl(device, CPUDWELL_PMU_ADD, &event) ? -1 : (int)event.counter;
}

static int read_cpu(__u32 cpu)
{
	return ioctl(device, CPUDWELL_PMU_READ, &(struct cpudwell_pmu_reading){.cpu = cpu});
}

static int map(size_t size, int protection, int flags)
{
	return mmap(NULL, size, protection, flags, device, 0) == MAP_FAILED ? -1 : 0;
}

int main(void)
{
	int counters = 0;

	device = open(CPUDWELL_PMU_DEVICE, O_RDONLY);
	printf("{\"opened\": %s", device < 0 ? "false" : "true");
	report("second_open", open(CPUDWELL_PMU_DEVICE, O_RDONLY));
	report("read_before_adding", read_cpu(0));
	report("unknown_request", ioctl(device, _IO(0xd7, 99), 0));
	report("no_argument", ioctl(device, CPUDWELL_PMU_ADD, NULL));
	report("no_such_cpu", read_cpu(100000));
	report("no_such_type", add(CPUDWELL_PMU_MAX_TYPES, SOFTWARE_INCREMENT, 0));
	report("unimplemented", add(0, L1D_CACHE, 0));
	report("filter_bits_in_code", add(0, 1U << 27, 0));
	report("unknown_flag", add(0, SOFTWARE_INCREMENT, 4));
	report("excludes_everything", add(0, SOFTWARE_INCREMENT, 3));
	printf(", \"first\": %d", add(0, SOFTWARE_INCREMENT, 0));
	printf(", \"again\": %d", add(0, SOFTWARE_INCREMENT, 0));
	for (counters = 1; add(0, FIRST_OWN_EVENT + counters, 0) >= 0;)
		counters++;
	report("one_too_many", -1);
	report("cycles_still_fit", add(0, CPUDWELL_PMU_CYCLES_EVENT, 0));
	report("map", map(4096, PROT_READ, MAP_SHARED));
	report("map_writable", map(4096, PROT_READ | PROT_WRITE, MAP_PRIVATE));
	report("map_too_much", map(1 << 20, PROT_READ, MAP_SHARED));
	printf(", \"counters\": %d}\n", counters);
	return 0;
}
