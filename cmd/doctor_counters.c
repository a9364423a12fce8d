/* The part of `doctor` that is about PMUs. */
#include <errno.h>

#include "base/memory.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "doctor.h"
#include "host/module_pmus.h"
#include "host/pmus.h"
#include "host/topology.h"

#define DEVICE_TREE "sys/firmware/devicetree/base"
#define MODULE_USER_ACCESS "sys/module/" CPUDWELL_PMU_NAME "/parameters/user_access"

static bool is_arm(const struct machine *machine)
{
	return text_starts_with(machine->architecture, "arm") ||
	       text_starts_with(machine->architecture, "aarch64");
}

static bool describes_arm_pmu(const struct sysroot *root, const char *folder)
{
	AUTO_STRINGS char **nodes = sysroot_list(root, "%s", folder);

	for (char **node = nodes; *node; node++) {
		AUTO_FREE char *compatible = sysroot_read(root, "%s/%s/compatible", folder, *node);

		if (compatible && strstr(compatible, "pmu") &&
		    (text_starts_with(compatible, "arm,cortex") ||
		     text_starts_with(compatible, "arm,armv") ||
		     text_starts_with(compatible, "arm,neoverse")))
			return true;
	}
	return false;
}

static struct error *explain_missing_pmu(const struct doctor *doctor)
{
	const struct sysroot *root = doctor->root;
	AUTO_FREE char *cpuinfo = sysroot_read(root, "proc/cpuinfo");
	bool has_tree = is_arm(&doctor->info->machine) && sysroot_exists(root, DEVICE_TREE);

	if (cpuinfo && strstr(cpuinfo, " hypervisor"))
		return error_remedy(
			error_new("this virtual machine has no PMU"),
			"have the host pass one through (QEMU: -cpu host,pmu=on), or use "
			"a cloud instance type that has one");
	if (has_tree && !describes_arm_pmu(root, DEVICE_TREE) &&
	    !describes_arm_pmu(root, DEVICE_TREE "/soc"))
		return error_remedy(error_new("no PMU: the device tree describes none"),
				    "add a node such as \"arm,armv8-pmuv3\" with its interrupts; "
				    "in a virtual machine, the host must provide it");
	return error_remedy(
		error_new("no PMU: no kernel driver has claimed one"),
		"look for \"perfevents\" or \"PMU\" in dmesg; the kernel may be too old "
		"for this core, or lack CONFIG_HW_PERF_EVENTS");
}

static void check_without_pmu(struct doctor *doctor)
{
	AUTO_ERROR struct error *err = explain_missing_pmu(doctor);

	text_append(&err->message, "; software events do not need one");
	doctor_say(doctor, "counters", VERDICT_NO, err->message, err->remedy);
	if (is_arm(&doctor->info->machine))
		doctor_say(doctor, "module", VERDICT_NO,
			   CPUDWELL_PMU_NAME " is not loaded; it would read the cores' counters "
					     "without a perf driver",
			   module_build_advice);
}

static struct value *add_pmu(const struct doctor *doctor, struct value *pmus,
			     const struct event_encoding *encoding, char **finding)
{
	const struct machine *machine = &doctor->info->machine;
	const char *core =
		machine->clusters[machine->cpus[cpuset_next(&encoding->cpus, 0)].cluster].core;
	AUTO_FREE char *cpus = cpuset_format(&encoding->cpus);
	struct value *record = value_add_record(pmus, NULL);

	value_add_text(record, "name", *encoding->pmu ? encoding->pmu : NULL);
	value_add_text(record, "core", *core ? core : NULL);
	value_add_cpus(record, "cpus", &encoding->cpus);
	text_append(finding, "%s%s (%s%sCPU%s %s): ", *finding ? "\n" : "",
		    *encoding->pmu ? encoding->pmu : "no PMU", core, *core ? ", " : "",
		    cpuset_count(&encoding->cpus) == 1 ? "" : "s", cpus);
	return record;
}

static void add_room(struct value *record, struct counter_room room, char **finding)
{
	value_known_if(value_add_integer(record, "counters", room.total), room.total >= 0);
	value_known_if(value_add_integer(record, "counters_free", room.free), room.free >= 0);
	if (room.free >= 0)
		text_append(finding, "%d of %d free", room.free, room.total);
	else if (room.total >= 0)
		text_append(finding, "%d counters", room.total);
}

/* The state of the core types, as they are gone through. */
struct survey {
	char *finding, *remedy;
	size_t working;
	bool limited;
};

static void survey_module(const struct module_pmu *pmu, struct value *record, struct survey *survey)
{
	add_room(record, (struct counter_room){.total = pmu->counters, .free = -1},
		 &survey->finding);
	if (pmu->prohibited)
		text_append(&survey->finding,
			    ", but firmware or a hypervisor lets only cycles run");
	survey->limited |= pmu->prohibited;
}

static void survey_type(struct doctor *doctor, const struct event_encoding *encoding,
			const struct module_pmus *module, struct value *pmus, struct survey *survey)
{
	const struct module_pmu *raw = module_pmu_of(module, cpuset_next(&encoding->cpus, 0));
	struct value *record = add_pmu(doctor, pmus, encoding, &survey->finding);
	bool user_only;
	AUTO_ERROR struct error *err = probe_encoding(&doctor->prober, encoding, false, &user_only);

	value_add_flag(record, "usable", !err);
	survey->working += !err;
	survey->limited |= err || user_only;
	if (raw) {
		survey_module(raw, record, survey);
		if (err)
			text_append(&survey->finding, "; %s", err->message);
	} else if (err) {
		add_room(record, (struct counter_room){-1, -1}, &survey->finding);
		text_append(&survey->finding, "%s",
			    err->errnum == EACCES ? "not permitted" : err->message);
	} else {
		struct counter_room room = probe_counter_room(&doctor->prober, encoding);

		add_room(record, room, &survey->finding);
		text_append(&survey->finding, "%s", room.total < 0 ? "usable" : "");
		text_append(&survey->finding, "%s", user_only ? ", user mode only" : "");
		if (room.free >= 0 && room.free < room.total && !survey->remedy &&
		    sysroot_number(doctor->root, 0, "proc/sys/kernel/nmi_watchdog") == 1)
			survey->remedy =
				xstrdup("to free one more: sudo sysctl kernel.nmi_watchdog=0");
	}
	if (err && err->remedy && !survey->remedy && (raw || err->errnum != EACCES))
		survey->remedy = TAKE(err->remedy);
}

/* An event that every core has, and that no fixed counter serves. */
static void resolve_plain_event(const struct doctor *doctor, const struct module_pmus *module,
				struct event_list *out)
{
	const struct machine *machine = &doctor->info->machine;
	bool arm_driver = false;

	for (size_t i = 0; i < machine->cluster_count; i++)
		arm_driver |= text_starts_with(machine->clusters[i].pmu, "armv");
	AUTO_FREE char *name = xstrdup(module->count ? "cycles"
				       : arm_driver  ? "r0"
						     : "branch-misses");

	error_free(catalog_resolve(doctor->root, machine,
				   &(struct event_request){.events = &name, .event_count = 1},
				   out));
}

void check_counters(struct doctor *doctor)
{
	AUTO_FREE struct module_pmus *module = xcalloc(1, sizeof(*module));
	struct value *pmus = value_add_list(doctor->tree, "pmus");
	struct survey survey = {0};
	struct event_list list;

	if (!pmus_have_core(doctor->root)) {
		module_pmus_read(doctor->root, module);
		if (!module->count) {
			check_without_pmu(doctor);
			return;
		}
	}
	resolve_plain_event(doctor, module, &list);
	for (size_t i = 0; list.count && i < list.specs[0].encoding_count; i++)
		survey_type(doctor, &list.specs[0].encodings[i], module, pmus, &survey);
	doctor_say(doctor, "counters",
		   !survey.working  ? VERDICT_NO
		   : survey.limited ? VERDICT_LIMITED
				    : VERDICT_OK,
		   survey.finding ?: "no CPU with a PMU is online", survey.remedy);
	if (module->count) {
		AUTO_FREE char *finding =
			xasprintf(CPUDWELL_PMU_NAME " counts whole CPUs, not threads. %s",
				  module_zero_counts_advice);

		for (char *end; (end = strchr(finding, '\n'));)
			*end = ' ';
		doctor_say(doctor, "module", VERDICT_OK, finding, NULL);
	}
	free(survey.finding);
	free(survey.remedy);
	event_list_deinit(&list);
}

static void say_user_reads(struct doctor *doctor, bool allowed, const char *setting,
			   const char *remedy)
{
	AUTO_FREE char *finding =
		xasprintf(allowed ? "libcpudwell reads counters without a system call (%s)"
				  : "libcpudwell needs a system call for each reading (%s)",
			  setting);

	doctor_say(doctor, "user reads", allowed ? VERDICT_OK : VERDICT_LIMITED, finding,
		   allowed ? NULL : remedy);
}

void check_user_reads(struct doctor *doctor)
{
	const struct sysroot *root = doctor->root;
	const char *pmu = doctor->info->machine.clusters[0].pmu;
	AUTO_FREE char *module = sysroot_read(root, MODULE_USER_ACCESS);
	AUTO_FREE char *rdpmc = xasprintf(PMU_DIR "/%s/rdpmc", pmu);
	int64_t arm64 = sysroot_number(root, -1, "proc/sys/kernel/perf_user_access");

	if (module) {
		say_user_reads(doctor, *module == 'Y', "the module's user_access",
			       "reload the module with user_access=1");
	} else if (!pmus_have_core(root)) {
		doctor_say(doctor, "user reads", VERDICT_NO, "there is no PMU to read", NULL);
	} else if (sysroot_exists(root, "%s", rdpmc)) {
		int64_t setting = sysroot_number(root, -1, "%s", rdpmc);
		AUTO_FREE char *remedy = xasprintf("echo 1 | sudo tee /%s", rdpmc);

		if (setting < 0)
			doctor_say(doctor, "user reads", VERDICT_LIMITED,
				   "only root can see whether rdpmc is on, as it is by default",
				   NULL);
		else
			say_user_reads(doctor, setting > 0, "rdpmc", remedy);
	} else if (arm64 >= 0) {
		say_user_reads(doctor, arm64 > 0, "kernel.perf_user_access",
			       "sudo sysctl kernel.perf_user_access=1");
	} else {
		say_user_reads(doctor, false, "this PMU's driver offers nothing faster", NULL);
	}
}
