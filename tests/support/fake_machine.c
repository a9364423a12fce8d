#include "fake_machine.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "catalog/data.h"
#include "host/topology.h"

#define TRACE_EVENTS "sys/kernel/tracing/events"
#define X86_FORMATS "event=config:0-7 umask=config:8-15 inv=config:23 cmask=config:24-31"

static void add_tracepoints(const struct fake_root *fake)
{
	fake_file(fake, "", TRACE_EVENTS "/header_page");
	fake_file(fake, "0", TRACE_EVENTS "/sched/enable");
	fake_file(fake, "301", TRACE_EVENTS "/sched/sched_switch/id");
	fake_file(fake, "302", TRACE_EVENTS "/sched/sched_wakeup/id");
	fake_file(fake, "400", TRACE_EVENTS "/power/cpu_idle/id");
	fake_file(fake, "1", TRACE_EVENTS "/ftrace/function/id");
	fake_file(fake, "sched:sched_wakeup\nsched:sched_switch\npower:cpu_idle",
		  "sys/kernel/tracing/available_events");
}

struct fake_machine *fake_machine_new(const char *kernel, uint32_t first_midr, uint32_t second_midr)
{
	struct fake_machine *machine = xcalloc(1, sizeof(*machine));
	const struct fake_root *fake = &machine->fake;

	fake_root_init(&machine->fake);
	fake_file(fake, kernel, "proc/sys/kernel/osrelease");
	fake_file(fake, first_midr ? "aarch64" : "x86_64", "proc/sys/kernel/arch");
	fake_file(fake, "0-3", CPU_DIR "/present");
	fake_file(fake, "0-3", CPU_DIR "/online");
	for (int cpu = 0; cpu < 4 && first_midr; cpu++)
		fake_file(fake, format_label("0x%016x", cpu < 2 ? first_midr : second_midr).text,
			  CPU_DIR "/cpu%d/regs/identification/midr_el1", cpu);
	fake_pmu(machine, "software", 1, "", "");
	add_tracepoints(fake);
	return machine;
}

void fake_machine_free(struct fake_machine *machine)
{
	event_list_deinit(&machine->list);
	machine_deinit(&machine->machine);
	fake_root_deinit(&machine->fake);
	free(machine);
}

static void add_files(const struct fake_root *fake, const char *pmu, const char *folder,
		      const char *files)
{
	AUTO_FREE char *copy = xstrdup(files);

	for (char *rest = copy, *text; (text = strsep(&rest, " ")) && *text;) {
		const char *name = strsep(&text, "=");

		fake_file(fake, text, PMU_DIR "/%s/%s/%s", pmu, folder, name);
	}
}

void fake_pmu(struct fake_machine *machine, const char *name, int type, const char *formats,
	      const char *events)
{
	fake_file(&machine->fake, format_label("%d", type).text, PMU_DIR "/%s/type", name);
	add_files(&machine->fake, name, "format", formats);
	add_files(&machine->fake, name, "events", events);
}

void fake_arm_pmu(struct fake_machine *machine, const char *name, int type, const char *cpus,
		  const char *events)
{
	AUTO_FREE char *copy = xstrdup(events);
	AUTO_FREE char *files = NULL;

	for (char *rest = copy, *event; (event = strsep(&rest, " "));)
		text_append(&files, "%s=event=0x%s ", event, arm_row_named(event)->number);
	fake_pmu(machine, name, type, "event=config:0-15 long=config1:0", files);
	fake_file(&machine->fake, cpus, PMU_DIR "/%s/cpus", name);
}

struct fake_machine *fake_big_little(void)
{
	struct fake_machine *machine = fake_machine_new("6.1.0", MIDR_A53, MIDR_A72);

	fake_arm_pmu(
		machine, "armv8_cortex_a53", 8, "0-1",
		"cpu_cycles inst_retired l1d_cache l1d_cache_refill l2d_cache l2d_cache_refill "
		"br_mis_pred br_pred ld_retired pc_write_retired");
	fake_arm_pmu(
		machine, "armv8_cortex_a72", 9, "2-3",
		"cpu_cycles inst_retired l1d_cache l1d_cache_refill l2d_cache l2d_cache_refill "
		"br_mis_pred br_pred inst_spec");
	return machine;
}

struct fake_machine *fake_hybrid(void)
{
	struct fake_machine *machine = fake_machine_new("6.8.0", 0, 0);
	const struct fake_root *fake = &machine->fake;

	fake_pmu(machine, "cpu_core", 4, X86_FORMATS " ldlat=config1:0-15",
		 "slots=event=0x00,umask=0x4 mem-loads=event=0xcd,umask=0x1,ldlat=3");
	fake_file(fake, "0-1", PMU_DIR "/cpu_core/cpus");
	fake_pmu(machine, "cpu_atom", 10, X86_FORMATS, "mem-loads=event=0xd0,umask=0x5");
	fake_file(fake, "2-3", PMU_DIR "/cpu_atom/cpus");
	fake_pmu(machine, "msr", 11, "event=config:0-63", "tsc=event=0x00");
	fake_pmu(machine, "power", 12, "event=config:0-7",
		 "energy-pkg=event=0x02 energy-pkg.unit=Joules energy-pkg.scale=2.5e-10 "
		 "level=event=3 level.snapshot=1 broken=colour=1");
	fake_file(fake, "0", PMU_DIR "/power/cpumask");
	for (int box = 0; box < 2; box++) {
		struct label name = format_label("uncore_imc_%d", box);

		fake_pmu(machine, name.text, 20 + box, "event=config:0-7,32-35 channel=config2:4-7",
			 "reads=event=0x104 one=event=1,channel=? ticks=event=0xff");
		fake_file(fake, "0,2", PMU_DIR "/%s/cpumask", name.text);
	}
	fake_pmu(machine, "uncore_arb", 22, "event=config:0-7", "ticks=event=0xff");
	return machine;
}

struct error *fake_request(struct fake_machine *machine, const struct event_request *request)
{
	event_list_deinit(&machine->list);
	if (!machine->machine.cpus)
		TRY(topology_load(&machine->fake.root, &machine->machine));
	return catalog_resolve(&machine->fake.root, &machine->machine, request, &machine->list);
}

struct error *fake_events(struct fake_machine *machine, const char *events)
{
	AUTO_FREE char *copy = xstrdup(events);

	return fake_request(machine, &(struct event_request){.events = &copy, .event_count = 1});
}

char *fake_describe(const struct event_spec *spec)
{
	char *text = spec->counter.unsupported ? xstrdup("unsupported") : NULL;

	for (size_t i = 0; i < spec->encoding_count; i++) {
		const struct event_encoding *encoding = &spec->encodings[i];
		AUTO_FREE char *cpus = cpuset_format(&encoding->cpus);

		text_append(&text, "%s%s %s ", i ? ", " : "", encoding->pmu, cpus);
		if (encoding->unsupported)
			text_append(&text, "-");
		else
			text_append(&text, "%u:%llx", encoding->attr.type,
				    (unsigned long long)encoding->attr.config);
	}
	return text;
}
