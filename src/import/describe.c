/* What a trace tells of its machine, and what it can and cannot measure. */
#include "base/memory.h"
#include "base/text.h"
#include "import/import.h"
#include "import/trace.h"

struct clusters {
	struct cpuset *sets;
	size_t count;
	struct cpuset all;
};

static void clusters_deinit(struct clusters *clusters)
{
	free(clusters->sets);
}

static struct error *refuse_clusters(struct error *err)
{
	return error_remedy(error_wrap(err, "--clusters"),
			    "write them as 0-3,4-7; + joins the parts of one, as in 0+3-5,1-2");
}

static struct error *parse_clusters(const char *text, struct clusters *clusters)
{
	AUTO_FREE char *copy = xstrdup(text);

	for (char *rest = copy, *part; (part = strsep(&rest, ","));) {
		struct cpuset *set = ARRAY_PUSH(clusters->sets, clusters->count);

		for (char *plus = part; (plus = strchr(plus, '+'));)
			*plus = ',';
		TRY(refuse_clusters(cpuset_parse(part, set)));
		if (!cpuset_count(set))
			return refuse_clusters(error_new("one of them has no CPU"));
		FOR_EACH_CPU(cpu, set) {
			if (cpuset_has(&clusters->all, cpu))
				return refuse_clusters(error_new("CPU %d is in two of them", cpu));
			cpuset_add(&clusters->all, cpu);
		}
	}
	return NULL;
}

struct error *import_check_clusters(const char *text)
{
	__attribute__((cleanup(clusters_deinit))) struct clusters clusters = {0};

	return parse_clusters(text, &clusters);
}

/*
 * A CPU that logged nothing may have slept or may have run one thread throughout, so it stays in,
 * as unknown, unless a header's count of online CPUs shows that it was offline.
 */
static struct cpuset present_cpus(const struct trace *trace, const struct cpuset *clustered)
{
	struct cpuset present = trace->named_cpus;
	int online = (int)MIN(trace->online_cpu_count, MAX_CPUS);
	int limit = (int)MIN(trace->cpu_count, MAX_CPUS);

	if (!online && !limit)
		FOR_EACH_CPU(cpu, clustered)
			cpuset_add(&present, cpu);
	if (!online)
		FOR_EACH_CPU(cpu, &present)
			limit = MAX(limit, cpu + 1);
	for (int cpu = 0; cpu < limit || cpuset_count(&present) < online; cpu++)
		cpuset_add(&present, cpu);
	return present;
}

static struct error *describe_machine(const struct trace *trace, const char *clusters_text,
				      struct machine *machine)
{
	__attribute__((cleanup(clusters_deinit))) struct clusters clusters = {0};

	if (clusters_text)
		TRY(parse_clusters(clusters_text, &clusters));
	struct cpuset present = present_cpus(trace, &clusters.all);

	*machine = trace->machine;
	machine_set_cpus(machine, &present);
	for (size_t i = 0; i < clusters.count; i++) {
		if (cpuset_count(&machine_add_cluster(machine, &clusters.sets[i])->cpus))
			continue;
		AUTO_FREE char *wanted = cpuset_format(&clusters.sets[i]);
		AUTO_FREE char *there = cpuset_format(&present);
		return error_new("--clusters names CPUs %s, but the trace's are %s", wanted, there);
	}
	machine_finish(machine);
	return NULL;
}

static struct provenance provenance(enum source source, const char *reason)
{
	struct provenance result = {.source = source};

	TEXT_COPY(result.reason, reason);
	return result;
}

static struct provenance frequency_source(const struct trace *trace)
{
	if (trace->counts[EVENT_FREQUENCY])
		return provenance(SOURCE_TRACEPOINT, "");
	if (trace->counts[EVENT_FREQUENCY_MARKER])
		return provenance(SOURCE_TRACEPOINT,
				  "from markers alone: the trace has no cpu_frequency events");
	return provenance(SOURCE_NONE, "the trace has no cpu_frequency events");
}

static struct provenance idle_source(const struct trace *trace)
{
	if (trace->counts[EVENT_IDLE])
		return provenance(SOURCE_TRACEPOINT, "");
	return provenance(SOURCE_NONE, "the trace has no cpu_idle events");
}

static bool has_migrations(const struct trace *trace, const struct machine *machine)
{
	return trace->counts[EVENT_MIGRATE] || trace->lists_migrations || machine->cpu_limit == 1;
}

static struct provenance depth_source(const struct trace *trace, const struct machine *machine)
{
	if (!trace->counts[EVENT_SWITCH])
		return provenance(SOURCE_NONE, "the trace has no sched_switch events");
	if (!trace_has_switches(trace))
		return provenance(SOURCE_NONE, "the trace has the switches of only some threads");
	if (!trace->counts[EVENT_WAKEUP] && !trace->counts[EVENT_WAKING])
		return provenance(SOURCE_NONE, "the trace has no wake-up events");
	if (!trace->counts[EVENT_WAKEUP])
		return provenance(SOURCE_APPROXIMATE,
				  "the trace has sched_waking, which comes before a CPU is chosen, "
				  "but no sched_wakeup");
	if (!has_migrations(trace, machine))
		return provenance(SOURCE_APPROXIMATE, "the trace has no sched_migrate_task events");
	return provenance(SOURCE_TRACEPOINT, "");
}

static void describe_remedy(const struct trace *trace, struct stream_info *info)
{
	const struct {
		const char *name;
		bool present;
	} events[] = {
		{"sched_switch", trace->counts[EVENT_SWITCH]},
		{"sched_wakeup", trace->counts[EVENT_WAKEUP]},
		{"sched_migrate_task", has_migrations(trace, &info->machine)},
		{"cpu_idle", trace->counts[EVENT_IDLE]},
		{"cpu_frequency", trace->counts[EVENT_FREQUENCY]},
	};
	AUTO_FREE char *remedy = NULL;

	if (trace->counts[EVENT_SWITCH] && !trace_has_switches(trace)) {
		TEXT_COPY(info->remedy,
			  "trace the whole system with no filter, as perf record -a does");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (!events[i].present)
			text_append(&remedy, "%s%s", remedy ? ", " : "when tracing, also enable ",
				    events[i].name);
	if (remedy)
		TEXT_COPY(info->remedy, remedy);
}

struct error *trace_describe(const struct trace *trace, const char *clusters,
			     struct stream_info *info)
{
	TRY(describe_machine(trace, clusters, &info->machine));
	info->measures[MEASURE_FREQUENCY] = frequency_source(trace);
	info->measures[MEASURE_IDLE] = idle_source(trace);
	info->measures[MEASURE_DEPTH] = depth_source(trace, &info->machine);
	describe_remedy(trace, info);
	TEXT_COPY(info->transport, trace->format);
	return NULL;
}
