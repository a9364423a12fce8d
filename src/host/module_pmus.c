#include "host/module_pmus.h"

#include <errno.h>
#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"

#define NO_CODE UINT32_MAX
#define MIDR_PART_MASK 0xff00fff0
#define CORTEX_A9 0x4100c090
#define CORTEX_A9_INSTRUCTIONS 0x68

const char module_build_advice[] =
	"in cpudwell's source: make -C /lib/modules/$(uname -r)/build M=$PWD/src/kmod\n"
	"then: sudo insmod src/kmod/cpudwell_pmu.ko";

const char module_zero_counts_advice[] =
	"If cycles run but an event stays at zero, then the core does not implement that event,\n"
	"or firmware or a hypervisor prohibits counting (which spares the cycle counter),\n"
	"or a :u or :k filter excludes the mode in which the event happens.";

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define CACHE_READS(cache, result)                                                                 \
	PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16

/* Where there are several, the first that the core does not lack is used. */
static const struct {
	uint32_t type, config, code;
} generic_events[] = {
	{HARDWARE(CPU_CYCLES), 0x11},
	{HARDWARE(INSTRUCTIONS), 0x08},
	{HARDWARE(CACHE_REFERENCES), 0x04},
	{HARDWARE(CACHE_MISSES), 0x03},
	{HARDWARE(BRANCH_INSTRUCTIONS), 0x21},
	{HARDWARE(BRANCH_INSTRUCTIONS), 0x0c},
	{HARDWARE(BRANCH_MISSES), 0x10},
	{HARDWARE(BUS_CYCLES), 0x1d},
	{HARDWARE(STALLED_CYCLES_FRONTEND), 0x23},
	{HARDWARE(STALLED_CYCLES_BACKEND), 0x24},
	{CACHE_READS(L1D, ACCESS), 0x04},
	{CACHE_READS(L1D, MISS), 0x03},
	{CACHE_READS(L1I, ACCESS), 0x14},
	{CACHE_READS(L1I, MISS), 0x01},
	{CACHE_READS(DTLB, ACCESS), 0x25},
	{CACHE_READS(DTLB, MISS), 0x05},
	{CACHE_READS(ITLB, ACCESS), 0x26},
	{CACHE_READS(ITLB, MISS), 0x02},
	{CACHE_READS(LL, ACCESS), 0x36},
	{CACHE_READS(LL, MISS), 0x37},
	{CACHE_READS(BPU, ACCESS), 0x12},
	{CACHE_READS(BPU, MISS), 0x10},
};

static bool parse_line(const char *line, struct module_pmu *pmu)
{
	char cpus[256];
	int filters, prohibited;

	/* NOLINTNEXTLINE(cert-err34-c): the widths keep every number in range */
	if (sscanf(line,
		   "cpus=%255s midr=0x%8" SCNx32 " counters=%2d filters=%1d prohibited=%1d"
		   " present=0x%16" SCNx64 " absent=0x%16" SCNx64,
		   cpus, &pmu->midr, &pmu->counters, &filters, &prohibited, &pmu->present,
		   &pmu->absent) != 7)
		return false;
	pmu->filters = filters;
	pmu->prohibited = prohibited;

	AUTO_ERROR struct error *err = cpuset_parse(cpus, &pmu->cpus);

	return !err && pmu->counters >= 0 && pmu->counters < CPUDWELL_PMU_COUNTERS;
}

void module_pmus_parse(const char *text, struct module_pmus *out)
{
	for (out->count = 0; text && out->count < ARRAY_SIZE(out->pmus); out->count++) {
		struct module_pmu *pmu = &out->pmus[out->count];

		if (!parse_line(text, pmu))
			break;
		pmu->type = (uint32_t)out->count;
		snprintf(pmu->name, sizeof(pmu->name), CPUDWELL_PMU_NAME "%zu", out->count);
		text = strchr(text, '\n');
		if (text)
			text++;
	}
}

void module_pmus_read(const struct sysroot *root, struct module_pmus *out)
{
	AUTO_FREE char *text = sysroot_read(root, CPUDWELL_PMU_TYPES);
	struct cpuset present, online;

	module_pmus_parse(text, out);
	if (!out->count || !sysroot_cpus(root, &present, CPU_DIR "/present") ||
	    !sysroot_cpus(root, &online, CPU_DIR "/online"))
		return;
	FOR_EACH_CPU(cpu, &present)
		if (!cpuset_has(&online, cpu) && !module_pmu_of(out, cpu))
			cpuset_add(&out->pmus[0].cpus, cpu);
}

const struct module_pmu *module_pmu_of(const struct module_pmus *pmus, int cpu)
{
	for (size_t i = 0; i < pmus->count; i++)
		if (cpuset_has(&pmus->pmus[i].cpus, cpu))
			return &pmus->pmus[i];
	return NULL;
}

bool is_module_pmu(const char *name)
{
	return text_starts_with(name, CPUDWELL_PMU_NAME);
}

static bool has_bit(uint64_t events, uint64_t code)
{
	return code < 64 && events >> code & 1;
}

bool module_pmu_confirms(const struct module_pmu *pmu, uint32_t code)
{
	return code == CPUDWELL_PMU_CYCLES_EVENT || has_bit(pmu->present, code);
}

static bool lacks(const struct module_pmu *pmu, uint32_t code)
{
	return !module_pmu_confirms(pmu, code) && has_bit(pmu->absent, code);
}

static uint32_t generic_code(const struct module_pmu *pmu, uint32_t type, uint32_t config)
{
	if (type == PERF_TYPE_HARDWARE && config == PERF_COUNT_HW_INSTRUCTIONS &&
	    (pmu->midr & MIDR_PART_MASK) == CORTEX_A9)
		return CORTEX_A9_INSTRUCTIONS;
	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++) {
		uint32_t code = generic_events[i].code;

		/* Cores that do not list their events are ARMv7, whose common events end at 0x1d.
		 */
		if (generic_events[i].type == type && generic_events[i].config == config &&
		    !lacks(pmu, code) && (code < 0x20 || module_pmu_confirms(pmu, code)))
			return code;
	}
	return NO_CODE;
}

const char *module_pmu_encode(const struct module_pmu *pmu, const struct perf_event_attr *attr,
			      struct cpudwell_pmu_event *out)
{
	bool generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
	uint64_t code =
		generic ? generic_code(pmu, attr->type, (uint32_t)attr->config) : attr->config;
	uint32_t exclude = (attr->exclude_user ? CPUDWELL_PMU_EXCLUDE_USER : 0) |
			   (attr->exclude_kernel ? CPUDWELL_PMU_EXCLUDE_KERNEL : 0);

	if (code > UINT16_MAX || lacks(pmu, (uint32_t)code))
		return "the core does not implement this event";
	if (pmu->prohibited && code != CPUDWELL_PMU_CYCLES_EVENT)
		return "firmware or a hypervisor prohibits counting anything but cycles";
	if (exclude && !pmu->filters)
		return "the core cannot tell user mode from kernel mode";
	if (attr->exclude_user && attr->exclude_kernel)
		return "the module counts only in user and kernel mode";
	if (out)
		*out = (struct cpudwell_pmu_event){
			.type = pmu->type, .code = (uint32_t)code, .exclude = exclude};
	return NULL;
}

struct error *module_diagnose(int errnum)
{
	struct error *err;

	switch (errnum) {
	case EBUSY:
		err = error_remedy(error_new("another program is using " CPUDWELL_PMU_DEVICE),
				   "wait for it to end: the module serves one program at a time");
		break;
	case EACCES:
	case EPERM:
		err = error_remedy(error_new("only root may use " CPUDWELL_PMU_DEVICE),
				   "run this with sudo");
		break;
	case ENOSPC:
		err = error_remedy(
			error_new("no counter is left, and the module does not multiplex"),
			"count fewer events in one run");
		break;
	default:
		err = error_errno(errnum, "cannot use " CPUDWELL_PMU_DEVICE);
	}
	err->errnum = errnum;
	return err;
}
