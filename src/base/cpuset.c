#include "base/cpuset.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

int cpuset_next(const struct cpuset *set, int from)
{
	for (int cpu = from; cpu < MAX_CPUS; cpu = (cpu | 63) + 1) {
		uint64_t rest = set->words[cpu / 64] >> (cpu % 64);

		if (rest)
			return cpu + __builtin_ctzll(rest);
	}
	return -1;
}

int cpuset_count(const struct cpuset *set)
{
	int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(set->words); i++)
		count += __builtin_popcountll(set->words[i]);
	return count;
}

void cpuset_intersect(struct cpuset *set, const struct cpuset *other)
{
	for (size_t i = 0; i < ARRAY_SIZE(set->words); i++)
		set->words[i] &= other->words[i];
}

bool cpuset_equal(const struct cpuset *a, const struct cpuset *b)
{
	return memcmp(a, b, sizeof(*a)) == 0;
}

static bool read_cpu(const char **text, int *cpu)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	unsigned long number = strtoul(*text, &end, 10);
	*text = end;
	*cpu = (int)number;
	return number < MAX_CPUS;
}

static bool read_range(const char **text, int *first, int *last)
{
	if (!read_cpu(text, first))
		return false;
	*last = *first;
	if (**text != '-')
		return true;
	(*text)++;
	return read_cpu(text, last) && *last >= *first;
}

struct error *cpuset_parse(const char *text, struct cpuset *out)
{
	static const char separators[] = ", \t\r\n";
	struct cpuset set = {0};

	for (const char *at = text; *(at += strspn(at, separators));) {
		int first, last;

		if (!read_range(&at, &first, &last))
			return error_remedy(error_new("'%s' is not a list of CPUs", text),
					    "write numbers below %d and ranges, such as 0,2-3",
					    MAX_CPUS);
		for (int cpu = first; cpu <= last; cpu++)
			cpuset_add(&set, cpu);
	}
	*out = set;
	return NULL;
}

char *cpuset_format(const struct cpuset *set)
{
	char *text = xstrdup("");

	FOR_EACH_CPU(cpu, set) {
		if (!cpuset_has(set, cpu - 1))
			text_append(&text, "%s%d", *text ? "," : "", cpu);
		else if (!cpuset_has(set, cpu + 1))
			text_append(&text, "-%d", cpu);
	}
	return text;
}
