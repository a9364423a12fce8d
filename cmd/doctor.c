#include "doctor.h"

#include <errno.h>

#include "base/memory.h"
#include "base/text.h"
#include "capture/capture.h"
#include "cli.h"
#include "commands.h"
#include "host/topology.h"
#include "host/tracefs.h"
#include "output.h"
#include "perf/diagnosis.h"
#include "render/text_catalog.h"

#define SET_PARANOID "sudo sysctl kernel.perf_event_paranoid="

void doctor_say(struct doctor *doctor, const char *name, enum verdict verdict, const char *finding,
		const char *remedy)
{
	static const char *const statuses[] = {
		[VERDICT_OK] = "ok", [VERDICT_LIMITED] = "limited", [VERDICT_NO] = "no"};
	struct value *check = value_add_record(doctor->checks, NULL);

	value_add_text(check, "name", name);
	value_add_text(check, "status", statuses[verdict]);
	value_add_text(check, "finding", finding);
	value_add_text(check, "remedy", remedy && *remedy ? remedy : NULL);
}

/* Tries each level in turn. Returns the first refusal, and the level that met it. */
static struct error *find_limit(const struct doctor *doctor, enum access_level *level)
{
	for (*level = ACCESS_OWN; *level > ACCESS_TRACING; --*level)
		TRY(probe_permission(&doctor->prober, *level == ACCESS_SYSTEM ? -1 : 0,
				     *level == ACCESS_OWN));
	return NULL;
}

static char *describe_allowance(const struct access *access, enum access_level refused)
{
	static const char *const allowed[] = {
		"you may count any process, and the whole system",
		"you may count your own processes, but not the whole system",
		"you may count your own processes, in user mode only",
		"you may count nothing",
	};
	char *finding = xasprintf("kernel.perf_event_paranoid is %d: %s", access->paranoid,
				  allowed[refused - ACCESS_TRACING]);

	if (access->user_namespace && (access->sys_admin || access->perfmon))
		text_append(&finding, "\nroot in a user namespace is an ordinary user");
	else if (access->perfmon && access->paranoid > ACCESS_OWN)
		text_append(&finding, "\nabove 2, CAP_PERFMON is not enough");
	return finding;
}

static void check_permissions(struct doctor *doctor)
{
	const struct access *access = &doctor->access;
	enum access_level level;
	AUTO_ERROR struct error *err = find_limit(doctor, &level);
	struct value *record = value_add_record(doctor->tree, "permissions");

	value_known_if(value_add_integer(record, "perf_event_paranoid", access->paranoid),
		       access->paranoid != PARANOID_UNKNOWN);
	value_add_flag(record, "own_processes", level < ACCESS_OWN);
	value_add_flag(record, "kernel_mode", level < ACCESS_KERNEL);
	value_add_flag(record, "whole_system", level < ACCESS_SYSTEM);
	value_add_flag(record, "tracing", doctor->info->transport[0]);
	if (err && (err->errnum != EACCES || access_allows(access, level))) {
		doctor_say(doctor, "permissions", VERDICT_NO, err->message, err->remedy);
		return;
	}
	AUTO_FREE char *finding =
		!err && access->paranoid > ACCESS_SYSTEM
			? xasprintf("%s lifts kernel.perf_event_paranoid, which is %d",
				    access->sys_admin ? "root (CAP_SYS_ADMIN)" : "CAP_PERFMON",
				    access->paranoid)
			: describe_allowance(access, level);
	AUTO_FREE char *remedy = NULL;

	if (err)
		remedy = xstrdup(access->user_namespace
					 ? "on the host, set the highest level that will do:"
					 : "run with sudo, or set the highest level that will do:");
	for (int step = level; err && step > ACCESS_TRACING; step--)
		text_append(&remedy, "\n" SET_PARANOID "%d  # %s", step,
			    step == ACCESS_OWN	    ? "your own processes"
			    : step == ACCESS_KERNEL ? "kernel mode too"
						    : "the whole system");
	doctor_say(doctor, "permissions",
		   !err			 ? VERDICT_OK
		   : level == ACCESS_OWN ? VERDICT_NO
					 : VERDICT_LIMITED,
		   finding, remedy);
}

/* The capture stopped at its first obstacle, but the fix must clear them all. */
static char *tracing_remedy(const struct doctor *doctor)
{
	struct sysroot tracefs = {.fd = -1};
	AUTO_ERROR struct error *err = tracefs_open(doctor->root, &tracefs);
	AUTO_ERROR struct error *denial = probe_permission(&doctor->prober, -1, false);
	bool too_paranoid = !access_allows(&doctor->access, ACCESS_TRACING);
	bool closed = err && (err->errnum == EACCES || err->errnum == EPERM);

	sysroot_close(&tracefs);
	if (doctor->access.lockdown || doctor->access.uid == 0 || (err && !closed) ||
	    (denial && denial->errnum != EACCES) || (!closed && !too_paranoid))
		return xstrdup(doctor->info->remedy);
	char *remedy = xstrdup("run with sudo, or let this user watch every process:");

	if (too_paranoid)
		text_append(&remedy, "\n" SET_PARANOID "-1");
	if (closed)
		text_append(&remedy, "\n%s",
			    err->errnum == EACCES ? TRACEFS_REMOUNT : TRACEFS_MOUNT);
	return remedy;
}

static void check_tracing(struct doctor *doctor)
{
	const struct stream_info *info = doctor->info;
	bool traced = info->transport[0];
	AUTO_FREE char *remedy = traced ? NULL : tracing_remedy(doctor);
	AUTO_FREE char *finding =
		!traced ? xasprintf("%s, so run queues are unknown",
				    info->measures[MEASURE_DEPTH].reason)
			: xasprintf("read through %s%s", info->transport,
				    text_equal(info->transport, "perf") ? " rings" : "");

	value_add_text(doctor->tree, "transport", traced ? info->transport : NULL);
	doctor_say(doctor, "tracepoints", traced ? VERDICT_OK : VERDICT_NO, finding, remedy);
}

static enum verdict verdict_on(const struct provenance *measure)
{
	if (measure->source == SOURCE_NONE)
		return VERDICT_NO;
	return measure->source == SOURCE_TRACEPOINT && !measure->reason[0] ? VERDICT_OK
									   : VERDICT_LIMITED;
}

static const char *consequence(enum source source)
{
	switch (source) {
	case SOURCE_TRACEPOINT:
		return "every change is traced";
	case SOURCE_KERNEL_TOTALS:
		return "without tracepoints, only the kernel's totals are shown";
	case SOURCE_MEASURED:
		return "only averages from counters are shown";
	default:
		return "nothing can be shown";
	}
}

static void check_frequency(struct doctor *doctor)
{
	const struct machine *machine = &doctor->info->machine;
	const struct provenance *measure = &doctor->info->measures[MEASURE_FREQUENCY];
	const struct frequency_domain *domain = machine->domains;
	const char *remedy = NULL;
	AUTO_FREE char *finding = NULL;

	for (size_t i = 0; i < machine->domain_count; i++)
		if (machine->domains[i].silent)
			domain = &machine->domains[i];
	if (!domain) {
		finding = xasprintf("no cpufreq driver: %s", consequence(measure->source));
		remedy = "load the board's cpufreq driver; a virtual machine has none";
	} else if (domain->silent) {
		finding = xasprintf("under %s and %s, hardware picks the frequency and the kernel "
				    "emits no event: %s",
				    domain->driver, domain->governor,
				    consequence(measure->source == SOURCE_NONE ? SOURCE_NONE
									       : SOURCE_MEASURED));
		if (text_starts_with(domain->driver, "intel"))
			remedy = "for exact residency, boot with intel_pstate=passive "
				 "intel_pstate=no_hwp";
		else if (text_starts_with(domain->driver, "amd"))
			remedy = "for exact residency, boot with amd_pstate=disable";
	} else {
		finding =
			xasprintf("%s under %s, %zu domain%s: %s", domain->driver, domain->governor,
				  machine->domain_count, machine->domain_count == 1 ? "" : "s",
				  consequence(measure->source));
	}
	doctor_say(doctor, "frequency", verdict_on(measure), finding, remedy);
}

static void check_idle(struct doctor *doctor)
{
	const struct machine *machine = &doctor->info->machine;
	const struct provenance *measure = &doctor->info->measures[MEASURE_IDLE];
	const struct cpu_info *cpu = &machine->cpus[MAX(cpuset_next(&machine->online, 0), 0)];
	enum verdict verdict = verdict_on(measure);
	AUTO_FREE char *finding = NULL;

	if (!cpu->idle_state_count) {
		finding = xasprintf("no cpuidle driver: %s",
				    verdict == VERDICT_OK ? "idle time is traced, but not its depth"
							  : consequence(measure->source));
		doctor_say(doctor, "idle", MAX(verdict, VERDICT_LIMITED), finding,
			   "states need CONFIG_CPU_IDLE, and firmware that describes them");
		return;
	}
	finding = xasprintf("%s, with", machine->idle_driver);
	for (int i = 0; i < cpu->idle_state_count; i++)
		text_append(&finding, "%s %s", i ? "," : "", cpu->idle_states[i].name);
	text_append(&finding, ": %s", consequence(measure->source));
	doctor_say(doctor, "idle", verdict, finding, NULL);
}

static struct value *examine(const struct sysroot *root, const struct stream_info *info)
{
	struct doctor doctor = {.root = root,
				.info = info,
				.access = access_read(root),
				.prober = {.root = root, .machine = &info->machine},
				.tree = value_new()};

	value_add_integer(doctor.tree, "schema", 1);
	struct value *machine = value_add_record(doctor.tree, "machine");

	value_add_text(machine, "kernel", info->machine.kernel);
	value_add_text(machine, "architecture", info->machine.architecture);
	value_add_text(machine, "model", info->machine.model[0] ? info->machine.model : NULL);
	value_add_integer(machine, "cpus_online", cpuset_count(&info->machine.online));
	doctor.checks = value_add_list(doctor.tree, "checks");
	check_permissions(&doctor);
	check_counters(&doctor);
	check_user_reads(&doctor);
	check_tracing(&doctor);
	check_frequency(&doctor);
	check_idle(&doctor);

	struct value *sources = value_add_record(doctor.tree, "source");

	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		value_add_text(sources, measure_name(measure),
			       source_name(info->measures[measure].source));
	return doctor.tree;
}

/* The capture never opens a window, and is gone before the free counters are counted. */
static struct error *try_capture(struct stream_info *out)
{
	const struct capture_plan plan = {0};
	struct sink unused = {0};
	struct capture *capture;

	TRY(capture_new(&plan, &unused, &capture));
	const struct stream_info *info = capture_info(capture);

	memcpy(out->measures, info->measures, sizeof(out->measures));
	TEXT_COPY(out->transport, info->transport);
	TEXT_COPY(out->remedy, info->remedy);
	capture_free(capture);
	return NULL;
}

static struct error *diagnose(struct output *output, const struct sysroot *root,
			      struct stream_info *info)
{
	TRY(topology_load(root, &info->machine));
	topology_load_power(root, &info->machine);
	catalog_name_cores(&info->machine);
	TRY(try_capture(info));
	AUTO_VALUE struct value *tree = examine(root, info);

	if (!output_write_data(output, tree)) {
		struct page page = page_on(output_file(output));

		text_doctor(&page, tree);
	}
	return NULL;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	(void)arg;
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = state->input;
	return 0;
}

static const struct argp doctor_argp = {
	.parser = parse_option,
	.doc = "Show what works here and, for what does not, the cause and the smallest fix. It "
	       "changes nothing."
	       "\vExamples:\n"
	       "  cpudwell doctor\n"
	       "  sudo cpudwell doctor --format json",
	.children = (const struct argp_child[]){{.argp = &output_argp}, {0}},
};

int doctor_main(int argc, char **argv)
{
	struct output output = {.fallback = stdout};
	struct sysroot root = {.fd = -1};
	struct stream_info info = {0};

	cli_parse(&doctor_argp, argc, argv, &output);
	struct error *err = output_open(&output) ?: sysroot_open("/", &root);

	err = err ?: diagnose(&output, &root, &info);
	err = error_first(err, output_close(&output));
	stream_info_deinit(&info);
	sysroot_close(&root);
	return cli_fail(err, EXIT_FAILURE);
}
