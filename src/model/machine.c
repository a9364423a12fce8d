#include "model/machine.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

void machine_set_cpus(struct machine *machine, const struct cpuset *present)
{
	machine->present = machine->online = *present;
	FOR_EACH_CPU(cpu, present)
		machine->cpu_limit = cpu + 1;
	machine->cpus = xcalloc((size_t)machine->cpu_limit, sizeof(*machine->cpus));
	for (int cpu = 0; cpu < machine->cpu_limit; cpu++)
		machine->cpus[cpu] = (struct cpu_info){
			.cluster = NO_INDEX,
			.domain = NO_INDEX,
			.package = NO_INDEX,
			.die = NO_INDEX,
			.core = NO_INDEX,
			.topology_cluster = NO_INDEX,
		};
}

struct cluster *machine_add_cluster(struct machine *machine, const struct cpuset *cpus)
{
	struct cluster *cluster = ARRAY_PUSH(machine->clusters, machine->cluster_count);

	cluster->cpus = *cpus;
	cpuset_intersect(&cluster->cpus, &machine->present);
	FOR_EACH_CPU(cpu, &cluster->cpus)
		machine->cpus[cpu].cluster = (int)machine->cluster_count - 1;
	return cluster;
}

struct frequency_domain *machine_add_domain(struct machine *machine, const struct cpuset *cpus)
{
	struct frequency_domain *domain = ARRAY_PUSH(machine->domains, machine->domain_count);

	domain->cpus = *cpus;
	cpuset_intersect(&domain->cpus, &machine->present);
	FOR_EACH_CPU(cpu, &domain->cpus)
		machine->cpus[cpu].domain = (int)machine->domain_count - 1;
	return domain;
}

/* The usual names, where capacity ranks two or three core types. */
static struct label cluster_name(const struct machine *machine, size_t index)
{
	size_t count = machine->cluster_count, smaller = 0, larger = 0;
	uint32_t capacity = machine->clusters[index].capacity;

	for (size_t i = 0; i < count && capacity; i++) {
		smaller +=
			machine->clusters[i].capacity && machine->clusters[i].capacity < capacity;
		larger += machine->clusters[i].capacity > capacity;
	}
	if (count == 1)
		return format_label("all");
	if (count > 3 || smaller + larger != count - 1)
		return format_label("cluster%zu", index);
	return format_label("%s", !smaller ? "little" : !larger ? "big" : "mid");
}

void machine_finish(struct machine *machine)
{
	struct cpuset rest = {0};

	FOR_EACH_CPU(cpu, &machine->present)
		if (machine->cpus[cpu].cluster == NO_INDEX)
			cpuset_add(&rest, cpu);
	if (cpuset_count(&rest))
		machine_add_cluster(machine, &rest);
	for (size_t i = 0; i < machine->cluster_count; i++)
		if (!machine->clusters[i].name[0])
			TEXT_COPY(machine->clusters[i].name, cluster_name(machine, i).text);
}

void machine_deinit(struct machine *machine)
{
	free(machine->cpus);
	free(machine->clusters);
	free(machine->domains);
	*machine = (struct machine){0};
}
