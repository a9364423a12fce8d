#include "host/pmus.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "host/topology.h"

char **pmus_list(const struct sysroot *root)
{
	return sysroot_list(root, PMU_DIR);
}

static bool is_core(const struct sysroot *root, const char *name)
{
	static const char *const ubiquitous[] = {"software", "tracepoint", "breakpoint",
						 "kprobe",   "uprobe",	   "msr"};

	for (size_t i = 0; i < ARRAY_SIZE(ubiquitous); i++)
		if (text_equal(name, ubiquitous[i]))
			return false;
	return text_equal(name, "cpu") || sysroot_exists(root, PMU_DIR "/%s/cpus", name);
}

bool pmus_have_core(const struct sysroot *root)
{
	AUTO_STRINGS char **names = pmus_list(root);

	for (char **name = names; *name; name++)
		if (is_core(root, *name))
			return true;
	return false;
}

bool pmu_load(const struct sysroot *root, const char *name, struct pmu *out)
{
	int64_t type = sysroot_number(root, -1, PMU_DIR "/%s/type", name);

	if (type < 0)
		return false;
	*out = (struct pmu){.name = xstrdup(name), .type = (uint32_t)type};
	out->core = is_core(root, name);
	if (!out->core)
		out->per_cpu_only = sysroot_cpus(root, &out->cpus, PMU_DIR "/%s/cpumask", name);
	return true;
}

void pmu_deinit(struct pmu *pmu)
{
	free(pmu->name);
	strings_free(pmu->aliases);
	*pmu = (struct pmu){0};
}

static bool describes_an_alias(const char *file)
{
	const char *ending = strrchr(file, '.') ?: "";

	return text_equal(ending, ".scale") || text_equal(ending, ".unit") ||
	       text_equal(ending, ".per-pkg") || text_equal(ending, ".snapshot");
}

char *const *pmu_aliases(const struct sysroot *root, struct pmu *pmu)
{
	if (pmu->aliases)
		return pmu->aliases;
	char **kept = pmu->aliases = sysroot_list(root, PMU_DIR "/%s/events", pmu->name);

	for (char **file = pmu->aliases; *file; file++) {
		if (describes_an_alias(*file))
			free(*file);
		else
			*kept++ = *file;
	}
	*kept = NULL;
	return pmu->aliases;
}

const char *pmu_find_alias(const struct sysroot *root, struct pmu *pmu, const char *name)
{
	for (char *const *alias = pmu_aliases(root, pmu); *alias; alias++)
		if (!strcasecmp(*alias, name))
			return *alias;
	return NULL;
}

/* The library runs in other people's programs, whose locale may have a decimal comma. */
static double parse_scale(const char *text)
{
	locale_t plain = newlocale(LC_NUMERIC_MASK, "C", NULL);
	double scale = strtod_l(text, NULL, plain);

	freelocale(plain);
	return isfinite(scale) && scale > 0 ? scale : 1;
}

void pmu_alias_read(const struct sysroot *root, const struct pmu *pmu, const char *alias,
		    struct pmu_alias *out)
{
	AUTO_FREE char *path = xasprintf(PMU_DIR "/%s/events/%s", pmu->name, alias);
	AUTO_FREE char *scale = sysroot_read(root, "%s.scale", path);

	*out = (struct pmu_alias){
		.terms = sysroot_read(root, "%s", path) ?: xstrdup(""),
		.unit = sysroot_read(root, "%s.unit", path),
		.scale = scale ? parse_scale(scale) : 1,
		.snapshot = sysroot_number(root, 0, "%s.snapshot", path) != 0,
	};
}

void pmu_alias_deinit(struct pmu_alias *alias)
{
	free(alias->terms);
	free(alias->unit);
}

char **pmu_terms(const struct sysroot *root, const struct pmu *pmu)
{
	return sysroot_list(root, PMU_DIR "/%s/format", pmu->name);
}

char *pmu_term_format(const struct sysroot *root, const struct pmu *pmu, const char *term)
{
	if (text_equal(term, "config") || text_equal(term, "config1") ||
	    text_equal(term, "config2"))
		return xasprintf("%s:0-63", term);
	return sysroot_read(root, PMU_DIR "/%s/format/%s", pmu->name, term);
}

struct error *pmu_format_apply(const char *format, uint64_t value, struct perf_event_attr *attr)
{
	__u64 *field = text_starts_with(format, "config:")    ? &attr->config
		       : text_starts_with(format, "config1:") ? &attr->config1
		       : text_starts_with(format, "config2:") ? &attr->config2
							      : NULL;
	struct cpuset bits;
	AUTO_ERROR struct error *err = field ? cpuset_parse(strchr(format, ':') + 1, &bits) : NULL;

	if (!field || err || !cpuset_count(&bits) || cpuset_next(&bits, 64) >= 0)
		return error_new("its format, '%s', is not one that cpudwell can encode", format);
	int width = cpuset_count(&bits);

	if (width < 64 && value >> width)
		return error_new("the most that it holds is %#" PRIx64, (UINT64_C(1) << width) - 1);
	FOR_EACH_CPU(bit, &bits) {
		*field = (*field & ~(UINT64_C(1) << bit)) | (value & 1) << bit;
		value >>= 1;
	}
	return NULL;
}
