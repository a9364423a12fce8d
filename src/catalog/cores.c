/* Which core types a machine has, and what each must be told for an event. */
#include "base/memory.h"
#include "base/text.h"
#include "catalog/pfm.h"
#include "catalog/resolver.h"

#define MIDR_CORE_MASK 0xff00fff0
#define EXTENDED_TYPE_SHIFT 32
/* Before this kernel, sysfs had no names for the common events past this one. */
#define KERNEL_WITH_ALL_NAMES "5.9"
#define LAST_EARLY_NAME 0x30
/* The architecture requires it of every core that has a data cache. */
#define L1D_CACHE_REFILL 0x03

void catalog_name_cores(struct machine *machine)
{
	for (size_t i = 0; i < machine->cluster_count; i++) {
		struct cluster *cluster = &machine->clusters[i];
		const struct core_row *row = core_row_find(cluster->core_id, cluster->pmu);

		if (row)
			TEXT_COPY(cluster->core, row->name);
	}
}

static void identify(struct core_type *type, uint32_t midr)
{
	type->midr = midr;
	type->row = core_row_find(midr, type->pmu.name);
	type->arm = type->driver == DRIVER_NONE ? midr != 0 : type->driver != DRIVER_OTHER;
}

static void load_driver(const struct sysroot *root, const char *pmu, struct core_type *type)
{
	if (!*pmu || !pmu_load(root, pmu, &type->pmu))
		type->pmu = (struct pmu){.name = xstrdup(""), .type = PERF_TYPE_RAW};
	else if (text_starts_with(pmu, "armv7"))
		type->driver = DRIVER_ARMV7;
	else if (text_starts_with(pmu, "armv8") || text_starts_with(pmu, "armv9"))
		type->driver = DRIVER_PMUV3;
	else
		type->driver = DRIVER_OTHER;
}

/* Clusters that differ only in capacity or revision are one type here. */
static void add_cluster(struct catalog *catalog, const struct cluster *cluster)
{
	struct core_type *found = NULL;

	FOR_EACH_CORE_TYPE(type, catalog)
		if (text_equal(type->pmu.name, cluster->pmu) &&
		    !((type->midr ^ cluster->core_id) & MIDR_CORE_MASK))
			found = type;
	if (!found) {
		found = ARRAY_PUSH(catalog->types, catalog->type_count);
		load_driver(catalog->root, cluster->pmu, found);
		identify(found, cluster->core_id);
	}
	FOR_EACH_CPU(cpu, &cluster->cpus)
		cpuset_add(&found->cpus, cpu);
}

static bool add_module_types(struct catalog *catalog)
{
	AUTO_FREE struct module_pmus *module = xcalloc(1, sizeof(*module));

	module_pmus_read(catalog->root, module);
	for (size_t i = 0; i < module->count; i++) {
		struct core_type *type = ARRAY_PUSH(catalog->types, catalog->type_count);

		type->module = &module->pmus[i];
		type->driver = DRIVER_MODULE;
		type->cpus = type->module->cpus;
		type->pmu =
			(struct pmu){.name = xstrdup(type->module->name), .type = PERF_TYPE_RAW};
		identify(type, type->module->midr);
	}
	if (module->count)
		catalog->module = TAKE(module);
	return catalog->module != NULL;
}

void core_types_load(struct catalog *catalog)
{
	const struct machine *machine = catalog->machine;

	for (size_t i = 0; i < machine->cluster_count; i++)
		catalog->has_pmu |= machine->clusters[i].pmu[0] != '\0';
	if (catalog->has_pmu || !add_module_types(catalog))
		for (size_t i = 0; i < machine->cluster_count; i++)
			add_cluster(catalog, &machine->clusters[i]);

	FOR_EACH_CORE_TYPE(type, catalog) {
		catalog->arm |= type->arm;
		FOR_EACH_CORE_TYPE(other, catalog) {
			if (other == type || !other->pmu.core || !type->pmu.core)
				continue;
			if (text_equal(other->pmu.name, type->pmu.name))
				type->shares_pmu = true;
			else
				catalog->several_pmus = true;
		}
	}
}

const char *core_type_name(const struct core_type *type)
{
	return type->row ? type->row->name : type->pmu.core ? type->pmu.name : "the core";
}

/*
 * PMUv3's driver lists what one CPU's PMCEID registers report, which says nothing of other core
 * types on the same PMU. ARMv7's lists every event, whatever the core.
 */
static bool sysfs_decides(const struct catalog *catalog, const struct core_type *type,
			  uint32_t number)
{
	if (!core_row_has_set(type->row, "common"))
		return true;
	return type->driver == DRIVER_PMUV3 && !type->shares_pmu &&
	       (number <= LAST_EARLY_NAME ||
		strverscmp(catalog->machine->kernel, KERNEL_WITH_ALL_NAMES) >= 0);
}

static bool has_common_event(const struct catalog *catalog, struct core_type *type,
			     const struct arm_row *row)
{
	uint32_t number = arm_row_number(row);

	/* Every core has the software increment, but newer kernels do not list it. */
	if (!number)
		return true;
	if (type->module && module_pmu_confirms(type->module, number))
		return true;
	if (type->pmu.core && sysfs_decides(catalog, type, number))
		return pmu_find_alias(catalog->root, &type->pmu, row->name) != NULL;
	/* With nothing to go by, whoever opens the event has the last word. */
	return !core_row_has_set(type->row, "common") || core_row_has_event(type->row, row);
}

bool core_has_event(const struct catalog *catalog, struct core_type *type,
		    const struct arm_row *row)
{
	if (!type->arm)
		return false;
	if (arm_row_is_common(row))
		return has_common_event(catalog, type, row);
	if (text_equal(row->set, "armv7"))
		return type->driver == DRIVER_ARMV7;
	return core_row_has_event(type->row, row);
}

struct event_encoding *core_add_encoding(const struct catalog *catalog, struct event_spec *spec,
					 const struct core_type *type)
{
	struct event_encoding *encoding = spec_add_encoding(catalog, spec, &type->pmu);

	encoding->core_pmu = true;
	encoding->shares_pmu = type->shares_pmu;
	encoding->cpus = type->cpus;
	if (type->driver == DRIVER_NONE && catalog->has_pmu)
		encoding_refuse(encoding, "the kernel has no PMU for these CPUs");
	return encoding;
}

static void refuse_unimplemented(const struct core_type *type, struct event_encoding *out)
{
	if (type->driver == DRIVER_NONE)
		encoding_refuse(out, "this machine has no PMU");
	else
		encoding_refuse(out, "%s does not have this event", core_type_name(type));
}

/*
 * An emulator has a real core's MIDR but few of its events, and a hypervisor may filter them. No
 * register reports on the core's own events, so they would silently count zero.
 */
static bool refuse_imitation(const struct catalog *catalog, struct core_type *type,
			     struct event_encoding *out)
{
	const struct arm_row *required = arm_common_row(L1D_CACHE_REFILL);

	if (!type->row || (has_common_event(catalog, type, required) &&
			   !(type->module && type->module->absent >> L1D_CACHE_REFILL & 1)))
		return false;
	encoding_refuse(out, "%s does not have this event when emulated or filtered, as here",
			type->row->name);
	return true;
}

static bool encode_row(const struct catalog *catalog, struct core_type *type, const char *name,
		       struct event_encoding *out)
{
	FOR_EACH_ROW(row, arm_rows) {
		if (!strcasecmp(row->name, name) && core_has_event(catalog, type, row)) {
			out->attr.config = arm_row_number(row);
			if (!arm_row_is_common(row))
				refuse_imitation(catalog, type, out);
			return true;
		}
	}
	return false;
}

static bool encode_generic_for_arm(const struct catalog *catalog, struct core_type *type,
				   const struct generic_event *event, struct event_encoding *out)
{
	AUTO_FREE char *names = xasprintf("%s %s", event->name, event->arm_events);

	for (char *rest = names, *name; (name = strsep(&rest, " "));)
		if (encode_row(catalog, type, name, out))
			return true;
	return false;
}

/*
 * Before Linux 6.6, Arm cannot aim a generic event at one PMU: it would count on one core type
 * only. So we translate it ourselves, and open it by the PMU's own type.
 */
void core_encode_generic(const struct catalog *catalog, struct core_type *type,
			 const struct generic_event *event, struct event_encoding *out)
{
	if (type->arm && type->pmu.core) {
		if (encode_generic_for_arm(catalog, type, event, out))
			return;
		/* A lone PMU's driver may know this core better than we do. */
		if (catalog->type_count > 1) {
			refuse_unimplemented(type, out);
			return;
		}
		if (refuse_imitation(catalog, type, out))
			return;
	}
	out->attr.type = event->type;
	out->attr.config = event->config;
	if (catalog->several_pmus)
		out->attr.config |= (uint64_t)type->pmu.type << EXTENDED_TYPE_SHIFT;
}

/* The kernel passes any number through, and one that the core lacks counts zero. */
void core_encode_number(const struct catalog *catalog, struct core_type *type, uint64_t number,
			struct event_encoding *out)
{
	const struct arm_row *row = type->arm ? arm_common_row(number) : NULL;

	out->attr.config = number;
	if (row && !has_common_event(catalog, type, row))
		refuse_unimplemented(type, out);
}

void core_encode_named_number(const struct catalog *catalog, struct core_type *type,
			      uint64_t number, struct event_encoding *out)
{
	core_encode_number(catalog, type, number, out);
	if (!arm_common_row(number))
		refuse_imitation(catalog, type, out);
}

bool core_encode_arm(const struct catalog *catalog, struct core_type *type, const char *name,
		     struct event_encoding *out)
{
	const struct arm_row *row = arm_row_named(name);
	const char *table = type->row && *type->row->pfm_table ? type->row->pfm_table : NULL;
	bool described = row && (arm_row_is_common(row) || !table || *type->row->sets);
	uint64_t number;

	if (row && encode_row(catalog, type, name, out))
		return true;
	if (!described && table && pfm_arm_number(table, name, &number)) {
		core_encode_named_number(catalog, type, number, out);
		return true;
	}
	if (!row && !pfm_arm_number(NULL, name, &number))
		return false;
	/* Another core's name for a common event holds for every core. */
	if (!row && type->arm && arm_common_row(number))
		core_encode_number(catalog, type, number, out);
	else if ((type->row && *type->row->sets) || (row && arm_row_is_common(row)))
		refuse_unimplemented(type, out);
	else
		encoding_refuse(out, "%s is not known to have this event", core_type_name(type));
	return true;
}
