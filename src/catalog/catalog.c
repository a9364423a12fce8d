#include "catalog/catalog.h"

#include <errno.h>

#include "base/memory.h"
#include "base/text.h"
#include "host/topology.h"

static const struct {
	const char *name;
	uint32_t type;
	uint64_t config;
} generic[] = {
	{"task-clock", 1, 1},	    {"context-switches", 1, 3}, {"cpu-migrations", 1, 4},
	{"page-faults", 1, 2},	    {"cycles", 0, 0},		{"instructions", 0, 1},
	{"branches", 0, 4},	    {"branch-misses", 0, 5},	{"cache-references", 0, 2},
	{"cache-misses", 0, 3},	    {"cpu-clock", 1, 0},	{"minor-faults", 1, 5},
	{"major-faults", 1, 6},
};

static void encode(const struct sysroot *root, const struct machine *machine, uint32_t type,
		   uint64_t config, struct event_spec *spec)
{
	static const uint64_t arm[] = {0x11, 0x08, 0x04, 0x03, 0x21, 0x10};

	if (type == PERF_TYPE_SOFTWARE) {
		*ARRAY_PUSH(spec->encodings, spec->encoding_count) = (struct event_encoding){
			"software", .cpus = machine->present, .attr = {.type = type, .config = config}};
		return;
	}
	for (size_t i = 0; i < machine->cluster_count; i++) {
		const struct cluster *cluster = &machine->clusters[i];

		if (!cluster->pmu[0])
			continue;
		struct event_encoding *encoding = ARRAY_PUSH(spec->encodings, spec->encoding_count);

		TEXT_COPY(encoding->pmu, cluster->pmu);
		encoding->core_pmu = true;
		encoding->cpus = cluster->cpus;
		encoding->attr.type = type;
		encoding->attr.config = config;
		if (type == PERF_TYPE_RAW || text_starts_with(cluster->pmu, "arm")) {
			encoding->attr.type =
				(uint32_t)sysroot_number(root, 4, PMU_DIR "/%s/type", cluster->pmu);
			encoding->attr.config = type == PERF_TYPE_RAW ? config : arm[config];
		}
	}
	if (!spec->encoding_count)
		spec->counter.unsupported = xstrdup("this machine has no PMU");
}

static struct error *add(const struct sysroot *root, const struct machine *machine,
			 const char *name, struct event_list *out)
{
	struct event_spec *spec = ARRAY_PUSH(out->specs, out->count);
	char *end;

	spec->counter = (struct counter){.name = xstrdup(name), .scale = 1};
	for (size_t i = 0; i < ARRAY_SIZE(generic); i++) {
		if (!text_equal(name, generic[i].name))
			continue;
		spec->counter.canonical = xstrdup(name);
		spec->counter.unit = strstr(name, "-clock") ? xstrdup("ns") : NULL;
		encode(root, machine, generic[i].type, generic[i].config, spec);
		return NULL;
	}
	if (name[0] == 'r') {
		encode(root, machine, PERF_TYPE_RAW, strtoull(name + 1, &end, 16), spec);
		if (!*end)
			return NULL;
	}
	return error_errno(EINVAL, "unknown event '%s'", name);
}

struct error *catalog_resolve(const struct sysroot *root, const struct machine *machine,
			      const struct event_request *request, struct event_list *out)
{
	*out = (struct event_list){0};
	for (size_t i = 0; i < request->event_count; i++) {
		AUTO_FREE char *list = xstrdup(request->events[i]);

		for (char *rest = list; rest;)
			TRY(add(root, machine, strsep(&rest, ","), out));
	}
	for (size_t i = 0; i < 10 && !request->event_count; i++) {
		TRY(add(root, machine, generic[i].name, out));
		out->specs[i].group = i < 4 ? 0 : (int)i / 2 - 1;
		out->specs[i].weak_group = true;
		out->specs[i].optional = i >= 8;
	}
	if (!request->event_count)
		*ARRAY_PUSH(out->metrics, out->metric_count) =
			(struct metric){xstrdup("ipc"), xstrdup("per cycle"),
					xstrdup("instructions / cycles"), xstrdup("instructions")};
	return NULL;
}

void event_list_deinit(struct event_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		struct event_spec *spec = &list->specs[i];

		free(spec->counter.name);
		free(spec->counter.unit);
		free(spec->counter.unsupported);
		free(spec->counter.canonical);
		free(spec->encodings);
	}
	for (size_t i = 0; i < list->metric_count; i++) {
		free(list->metrics[i].name);
		free(list->metrics[i].unit);
		free(list->metrics[i].formula);
		free(list->metrics[i].beside);
	}
	free(list->specs);
	free(list->metrics);
	*list = (struct event_list){0};
}

void catalog_name_cores(struct machine *machine)
{
	for (size_t i = 0; i < machine->cluster_count; i++)
		if ((machine->clusters[i].core_id & 0xff00fff0) == 0x4100d080)
			TEXT_COPY(machine->clusters[i].core, "Cortex-A72");
}
