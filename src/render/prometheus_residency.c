/* Time by activity, frequency, idle state and depth. Each breakdown adds up to the time measured.
 */
#include "base/memory.h"
#include "base/units.h"
#include "render/prometheus_sections.h"

/* The last range of depths begins above this, and above twice the number of CPUs. */
#define LEAST_TOP_DEPTH 8

/* A CPU, a cluster or the system, as the writer of one metric sees it. */
struct subject {
	struct family *family;
	const struct findings *total;
	struct prometheus_label label;
	const struct histogram *time;
	int cpu; /* not for a group */
	int cpu_count;
};

typedef void writer(const struct subject *subject);

static void put_time(const struct subject *subject, const char *name, const char *value,
		     uint64_t ns)
{
	family_add_seconds(subject->family, LABELS(subject->label, {name, value}), ns);
}

/* Even at zero, so that rate() sees the first time that one grows. */
static void put_valueless(const struct subject *subject, const char *name)
{
	put_time(subject, name, "unknown", histogram_get(subject->time, LEVEL_UNKNOWN));
	put_time(subject, name, "offline", histogram_get(subject->time, LEVEL_OFFLINE));
	put_time(subject, name, "suspended", histogram_get(subject->time, LEVEL_SUSPENDED));
}

static bool has_source(const struct subject *subject, enum measure measure)
{
	return subject->total->info->measures[measure].source != SOURCE_NONE;
}

static void put_activity(const struct subject *subject)
{
	static const char *const names[] = {
		[ACTIVITY_NONE] = "idle", [ACTIVITY_BUSY] = "busy", [ACTIVITY_STALLED] = "waking"};

	for (int level = 0; has_source(subject, MEASURE_DEPTH) && level <= ACTIVITY_STALLED;
	     level++)
		put_time(subject, "activity", names[level], histogram_get(subject->time, level));
	put_valueless(subject, "activity");
}

static void put_switches(const struct subject *subject)
{
	if (has_source(subject, MEASURE_DEPTH))
		family_add(subject->family, LABELS(subject->label),
			   (double)subject->total->summary->cpus[subject->cpu].switches);
}

/* Levels are numbered in the order of first use, so a frequency never changes its label. */
static void put_frequencies(const struct subject *subject)
{
	const struct summary *summary = subject->total->summary;
	uint64_t others = histogram_from(subject->time, PROMETHEUS_MOST_FREQUENCIES + 1);

	for (int level = 1; level < MIN(summary->frequency_limit, PROMETHEUS_MOST_FREQUENCIES + 1);
	     level++)
		if (histogram_get(subject->time, level))
			put_time(subject, "khz", format_label("%u", summary->khz[level]).text,
				 histogram_get(subject->time, level));
	if (others)
		put_time(subject, "khz", "other", others);
}

static void put_all_frequencies(const struct subject *subject)
{
	put_frequencies(subject);
	put_valueless(subject, "khz");
}

static void put_requested_cycles(const struct subject *subject)
{
	const struct summary *summary = subject->total->summary;
	double cycles = 0;

	for (int level = 1; level < summary->frequency_limit; level++)
		cycles += summary->khz[level] * (double)histogram_get(subject->time, level) / 1e6;
	if (cycles > 0)
		family_add(subject->family, LABELS(subject->label), cycles);
}

static void put_capped(const struct subject *subject)
{
	if (histogram_from(subject->time, 0))
		put_time(subject, "", NULL, histogram_from(subject->time, 1));
}

static void put_cpu_total(const struct subject *subject, enum total_kind kind, double unit)
{
	const struct findings *total = subject->total;
	const struct cpu_summary *cpu = &total->summary->cpus[subject->cpu];

	/* With any other source they are read only when the window closes. */
	if (total->info->measures[MEASURE_FREQUENCY].source == SOURCE_MEASURED &&
	    histogram_get(cpu_total(cpu, kind), 0))
		family_add(subject->family, LABELS(subject->label),
			   (double)histogram_get(cpu_total(cpu, kind), 0) / unit);
}

static void put_delivered_cycles(const struct subject *subject)
{
	put_cpu_total(subject, TOTAL_CYCLES, 1);
}

static void put_delivered_time(const struct subject *subject)
{
	put_cpu_total(subject, TOTAL_CYCLES_NS, NS_PER_S);
}

static void put_idle_states(const struct subject *subject)
{
	const struct cpu_info *cpu = &subject->total->info->machine.cpus[subject->cpu];
	bool known = has_source(subject, MEASURE_IDLE);

	if (known)
		put_time(subject, "state", "active", histogram_get(subject->time, 0));
	for (int state = 0; known && state < MAX_IDLE_STATES; state++) {
		uint64_t ns = histogram_get(subject->time, 1 + state);
		const char *name =
			state < cpu->idle_state_count ? cpu->idle_states[state].name : NULL;

		if (name || ns)
			family_add_seconds(subject->family,
					   LABELS(subject->label,
						  {"state", format_label("%d", state).text},
						  {"name", name}),
					   ns);
	}
	put_valueless(subject, "state");
}

/* 0, 1, 2, 3-4, 5-8 and so on. */
static void put_depths(const struct subject *subject)
{
	int top = MAX(LEAST_TOP_DEPTH, 2 * subject->cpu_count), first = 0;

	put_valueless(subject, "depth");
	if (!has_source(subject, MEASURE_DEPTH))
		return;
	for (int last = 0; first <= top; first = last + 1, last = MAX(2 * last, 1))
		put_time(subject, "depth",
			 (first == last ? format_label("%d", first)
					: format_label("%d-%d", first, last))
				 .text,
			 histogram_from(subject->time, first) -
				 histogram_from(subject->time, last + 1));
	put_time(subject, "depth", format_label("%d+", first).text,
		 histogram_from(subject->time, first));
}

static void put_runnable(const struct subject *subject)
{
	double ns = 0;

	for (int depth = 1; depth < histogram_limit(subject->time); depth++)
		ns += depth * (double)histogram_get(subject->time, depth);
	if (has_source(subject, MEASURE_DEPTH))
		family_add(subject->family, LABELS(subject->label), ns / NS_PER_S);
}

static const struct {
	const char *name, *help;
	enum cpu_breakdown breakdown;
	writer *put;
} cpu_metrics[] = {
	{.name = "cpu_seconds_total",
	 .help = "Time running a thread, idle, or still idle though a thread is runnable.",
	 .breakdown = CPU_ACTIVITY,
	 .put = put_activity},
	{.name = "cpu_switches_total", .help = "Context switches.", .put = put_switches},
	{.name = "cpu_frequency_seconds_total",
	 .help = "Time at each requested frequency, idle or not.",
	 .breakdown = CPU_FREQUENCY,
	 .put = put_all_frequencies},
	{.name = "cpu_active_frequency_seconds_total",
	 .help = "Time known to be at each requested frequency and in no idle state.",
	 .breakdown = CPU_ACTIVE_FREQUENCY,
	 .put = put_frequencies},
	{.name = "cpu_requested_cycles_total",
	 .help = "The requested frequency, integrated over active time.",
	 .breakdown = CPU_ACTIVE_FREQUENCY,
	 .put = put_requested_cycles},
	{.name = "cpu_capped_seconds_total",
	 .help = "Time with a policy or thermal limit below the highest frequency.",
	 .breakdown = CPU_CAP,
	 .put = put_capped},
	{.name = "cpu_delivered_cycles_total",
	 .help = "Cycles counted, where the kernel does not report the frequency.",
	 .put = put_delivered_cycles},
	{.name = "cpu_delivered_seconds_total",
	 .help = "The time that the delivered cycles took, where hardware counts it.",
	 .put = put_delivered_time},
	{.name = "cpu_idle_seconds_total",
	 .help = "Time in each idle state, or active.",
	 .breakdown = CPU_IDLE,
	 .put = put_idle_states},
	{.name = "cpu_depth_seconds_total",
	 .help = "Time by the number of runnable threads, the running one included.",
	 .breakdown = CPU_DEPTH,
	 .put = put_depths},
	{.name = "cpu_runnable_seconds_total",
	 .help = "The number of runnable threads, integrated over the time that it is known.",
	 .breakdown = CPU_DEPTH,
	 .put = put_runnable},
};

static void write_cpus(struct family *family, const struct findings *total)
{
	for (size_t i = 0; i < ARRAY_SIZE(cpu_metrics); i++) {
		family_begin(family, cpu_metrics[i].name, cpu_metrics[i].help);
		FOR_EACH_CPU(cpu, &total->summary->selected)
			cpu_metrics[i].put(&(struct subject){
				.family = family,
				.total = total,
				.label = {"cpu", format_label("%d", cpu).text},
				.time = &total->summary->cpus[cpu].time[cpu_metrics[i].breakdown],
				.cpu = cpu,
				.cpu_count = 1,
			});
	}
}

/* Many sites give every target a label "cluster" of their own. */
static void write_clusters(struct family *family, const struct findings *total)
{
	const struct machine *machine = &total->info->machine;

	family_begin(family, "cluster_depth_seconds_total",
		     "Time by the number of runnable threads on all CPUs of one core type.");
	for (size_t i = 0; i < machine->cluster_count; i++)
		put_depths(&(struct subject){
			.family = family,
			.total = total,
			.label = {"cpu_cluster", machine->clusters[i].name},
			.time = &total->summary->clusters[i].time[GROUP_DEPTH],
			.cpu_count = cpuset_count(&machine->clusters[i].cpus),
		});
}

static void write_system(struct family *family, const struct findings *total)
{
	const struct summary *summary = total->summary;
	const struct subject system = {
		.family = family,
		.total = total,
		.label = {"", NULL},
		.time = &summary->system.time[GROUP_DEPTH],
		.cpu_count = cpuset_count(&summary->selected),
	};

	family_begin(family, "system_depth_seconds_total",
		     "Time by the number of runnable threads on all CPUs.");
	put_depths(&system);
	if (!has_source(&system, MEASURE_DEPTH))
		return;
	family_begin(family, "system_overloaded_seconds_total",
		     "Time with more runnable threads than the machine has CPUs.");
	family_add_seconds(family, NO_LABELS, histogram_from(system.time, system.cpu_count + 1));
	family_begin(family, "system_queued_while_idle_seconds_total",
		     "Time in which a thread queued although another CPU had none.");
	family_add_seconds(family, NO_LABELS, histogram_get(&summary->imbalance, 1));
}

void prometheus_residency(struct family *family, const struct findings *total)
{
	write_cpus(family, total);
	write_clusters(family, total);
	write_system(family, total);
}
