#include "host/topology.h"

#include <sys/utsname.h>

#include "base/memory.h"
#include "base/text.h"
#include "host/cpufreq.h"
#include "host/cpuidle.h"

#define MIDR_WITHOUT_REVISION 0xff0ffff0U
#define MIDR_ARCHITECTURE 0x000f0000U

/* A core PMU lists its CPUs in `cpus`; x86 with one core type has a single PMU called "cpu". */
static void find_core_pmus(const struct sysroot *root, const struct machine *machine,
			   struct cluster *types)
{
	AUTO_STRINGS char **names = sysroot_list(root, PMU_DIR);

	for (char **name = names; *name; name++) {
		struct cpuset cpus = machine->present;

		if (!sysroot_cpus(root, &cpus, PMU_DIR "/%s/cpus", *name) &&
		    !text_equal(*name, "cpu"))
			continue;
		cpuset_intersect(&cpus, &machine->present);
		FOR_EACH_CPU(cpu, &cpus)
			TEXT_COPY(types[cpu].pmu, *name);
	}
}

static uint32_t keyed_number(const char *text, const char *key)
{
	const char *value = keyed_value(text, key);

	return value ? (uint32_t)strtoul(value, NULL, 0) : 0;
}

/* 32-bit Arm has no MIDR in sysfs. */
static void read_core_ids_from_cpuinfo(const struct sysroot *root, const struct machine *machine,
				       struct cluster *types)
{
	AUTO_FREE char *cpuinfo = sysroot_read(root, "proc/cpuinfo");

	for (const char *entry = cpuinfo; (entry = keyed_value(entry, "processor"));) {
		int cpu = (int)strtol(entry, NULL, 10);
		uint32_t implementer = keyed_number(entry, "CPU implementer");

		if (implementer && cpuset_has(&machine->present, cpu))
			types[cpu].core_id = implementer << 24 | MIDR_ARCHITECTURE |
					     keyed_number(entry, "CPU variant") << 20 |
					     keyed_number(entry, "CPU part") << 4;
	}
}

/* An offline CPU hides some of its description, and what is hidden matches anything. */
static bool same_type(const struct cluster *known, const struct cluster *cpu, bool online)
{
	bool ids = !((known->core_id ^ cpu->core_id) & MIDR_WITHOUT_REVISION);

	return (text_equal(known->pmu, cpu->pmu) || (!online && !cpu->pmu[0])) &&
	       (ids || (!online && !cpu->core_id)) &&
	       (known->capacity == cpu->capacity || (!online && !cpu->capacity));
}

static void join_cluster(struct machine *machine, int cpu, const struct cluster *type)
{
	size_t index = 0;

	while (index < machine->cluster_count &&
	       !same_type(&machine->clusters[index], type, cpuset_has(&machine->online, cpu)))
		index++;
	if (index == machine->cluster_count)
		*ARRAY_PUSH(machine->clusters, machine->cluster_count) = *type;
	cpuset_add(&machine->clusters[index].cpus, cpu);
	machine->cpus[cpu].cluster = (int)index;
}

static void load_clusters(const struct sysroot *root, struct machine *machine)
{
	AUTO_FREE struct cluster *types = xcalloc((size_t)machine->cpu_limit, sizeof(*types));
	bool ids_in_sysfs = false;

	find_core_pmus(root, machine, types);
	FOR_EACH_CPU(cpu, &machine->present) {
		types[cpu].capacity =
			(uint32_t)sysroot_number(root, 0, CPU_DIR "/cpu%d/cpu_capacity", cpu);
		types[cpu].core_id = (uint32_t)sysroot_number(
			root, 0, CPU_DIR "/cpu%d/regs/identification/midr_el1", cpu);
		ids_in_sysfs |= types[cpu].core_id != 0;
	}
	if (!ids_in_sysfs && text_starts_with(machine->architecture, "arm"))
		read_core_ids_from_cpuinfo(root, machine, types);
	FOR_EACH_CPU(cpu, &machine->online)
		join_cluster(machine, cpu, &types[cpu]);
	FOR_EACH_CPU(cpu, &machine->present)
		if (!cpuset_has(&machine->online, cpu))
			join_cluster(machine, cpu, &types[cpu]);

	/* Intel's two types may have no capacities to rank them. */
	for (size_t i = 0; i < machine->cluster_count && machine->cluster_count == 2; i++) {
		struct cluster *cluster = &machine->clusters[i];

		if (text_equal(cluster->pmu, "cpu_core") || text_equal(cluster->pmu, "cpu_atom"))
			TEXT_COPY(cluster->name,
				  text_equal(cluster->pmu, "cpu_core") ? "P-core" : "E-core");
	}
	machine_finish(machine);
}

static void load_identity(const struct sysroot *root, struct machine *machine)
{
	struct utsname names = {0};

	uname(&names);
	sysroot_text(root, machine->hostname, sizeof(machine->hostname),
		     "proc/sys/kernel/hostname");
	sysroot_text(root, machine->kernel, sizeof(machine->kernel), "proc/sys/kernel/osrelease");
	sysroot_text(root, machine->architecture, sizeof(machine->architecture),
		     "proc/sys/kernel/arch");
	if (!machine->architecture[0]) /* before Linux 6.1 */
		TEXT_COPY(machine->architecture, names.machine);
}

static int topology_id(const struct sysroot *root, int cpu, const char *name)
{
	return (int)sysroot_number(root, NO_INDEX, CPU_DIR "/cpu%d/topology/%s", cpu, name);
}

struct error *topology_load(const struct sysroot *root, struct machine *out)
{
	struct cpuset present, online;

	if (!sysroot_cpus(root, &present, CPU_DIR "/present") ||
	    !sysroot_cpus(root, &online, CPU_DIR "/online") || !cpuset_count(&present))
		return error_remedy(error_new("cannot list the CPUs in /" CPU_DIR),
				    "sysfs must be mounted on /sys, and list at most %d CPUs",
				    MAX_CPUS);
	*out = (struct machine){0};
	machine_set_cpus(out, &present);
	cpuset_intersect(&out->online, &online);
	load_identity(root, out);
	load_clusters(root, out);
	return NULL;
}

void topology_load_ids(const struct sysroot *root, struct machine *machine)
{
	FOR_EACH_CPU(cpu, &machine->online) {
		machine->cpus[cpu].package = topology_id(root, cpu, "physical_package_id");
		machine->cpus[cpu].die = topology_id(root, cpu, "die_id");
		machine->cpus[cpu].core = topology_id(root, cpu, "core_id");
		machine->cpus[cpu].topology_cluster = topology_id(root, cpu, "cluster_id");
	}
}

static void load_model(const struct sysroot *root, struct machine *machine)
{
	sysroot_text(root, machine->model, sizeof(machine->model),
		     "sys/firmware/devicetree/base/model");
	if (machine->model[0])
		return;
	AUTO_FREE char *cpuinfo = sysroot_read(root, "proc/cpuinfo");
	const char *name = keyed_value(cpuinfo, "model name");

	TEXT_COPY(machine->model, name ? name : "");
	*strchrnul(machine->model, '\n') = '\0';
}

void topology_load_power(const struct sysroot *root, struct machine *machine)
{
	load_model(root, machine);
	cpufreq_load_domains(root, machine);
	cpuidle_load_states(root, machine);
}
