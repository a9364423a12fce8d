#include "report/counter_table.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"

/* A cluster with no estimate spoils a sum once it has more than this share of the time. */
#define NEGLIGIBLE_SHARE 0.01
/* An estimate may lack this share of the time, at a core's last stretch of work. */
#define TOLERABLY_UNREAD 0.1

/* A core that runs for this long cannot do so without cycles or instructions. */
#define SURELY_ALIVE_NS (10 * NS_PER_US)
/* The same in user mode alone, where a single system call may take a while. */
#define SURELY_IN_USER_MODE_NS (100 * NS_PER_MS)
/* In any mode, this many cycles do not pass without an instruction. */
#define SURELY_EXECUTING_CYCLES 10000

static struct label part_name(const struct machine *machine, int cpu, enum counter_split split)
{
	const struct cpu_info *info = &machine->cpus[cpu];
	int package = MAX(info->package, 0), die = MAX(info->die, 0);

	switch (split) {
	case SPLIT_CORE:
		return format_label("S%d-D%d-C%d", package, die, info->core < 0 ? cpu : info->core);
	case SPLIT_CLUSTER:
		return format_label("S%d-D%d-CLS%d", package, die, info->cluster);
	case SPLIT_DIE:
		return format_label("S%d-D%d", package, die);
	case SPLIT_SOCKET:
		return format_label("S%d", package);
	default:
		return format_label("CPU%d", cpu);
	}
}

static struct counter_part *add_part(struct counter_table *table, struct label name, int index)
{
	struct counter_part *part = ARRAY_PUSH(table->parts, table->part_count);

	*part = (struct counter_part){.name = name, .index = index};
	return part;
}

/* Arm may number the cores from 0 in each cluster, so equal ids need not mean one core. */
static bool belongs_to(const struct machine *machine, const struct counter_part *part, int cpu,
		       enum counter_split split)
{
	const struct cpu_info *first = &machine->cpus[part->index], *info = &machine->cpus[cpu];

	if (split == SPLIT_CORE && (first->cluster != info->cluster || first->core != info->core ||
				    first->topology_cluster != info->topology_cluster))
		return false;
	return text_equal(part->name.text, part_name(machine, cpu, split).text);
}

/* Where the kernel's ids would give two cores one name, each is named after its first CPU. */
static void name_cores_apart(struct counter_table *table)
{
	bool clash = false;

	for (size_t i = 0; i < table->part_count; i++)
		for (size_t earlier = 0; earlier < i; earlier++)
			clash |= text_equal(table->parts[i].name.text,
					    table->parts[earlier].name.text);
	for (struct counter_part *part = table->parts;
	     clash && part < table->parts + table->part_count; part++)
		part->name = format_label("%.*s%d", (int)strcspn(part->name.text, "C") + 1,
					  part->name.text, part->index);
}

/* Makes parts of the CPUs that have slots, and fills in each such CPU's part. */
static void add_cpu_parts(struct counter_table *table, const struct stream_info *info,
			  const struct summary *summary, enum counter_split split, int *part_of_cpu)
{
	const struct machine *machine = &info->machine;
	struct cpuset counted = {0};

	for (size_t i = 0; i < info->counters.slot_count; i++)
		if (cpuset_has(&summary->selected, info->counters.slots[i].cpu))
			cpuset_add(&counted, info->counters.slots[i].cpu);
	FOR_EACH_CPU(cpu, &counted) {
		size_t part = split == SPLIT_CPU ? table->part_count : 0;

		while (part < table->part_count &&
		       !belongs_to(machine, &table->parts[part], cpu, split))
			part++;
		if (part == table->part_count)
			add_part(table, part_name(machine, cpu, split), cpu);
		table->parts[part].cpu_count++;
		part_of_cpu[cpu] = (int)part;
	}
	if (split == SPLIT_CORE)
		name_cores_apart(table);
}

static void add_parts(struct counter_table *table, const struct stream_info *info,
		      const struct summary *summary, enum counter_split split, int *part_of_cpu)
{
	const struct machine *machine = &info->machine;

	if (split == SPLIT_NONE) {
		add_part(table, (struct label){0}, 0);
	} else if (split == SPLIT_THREAD) {
		for (size_t i = 0; i < info->counters.target_count; i++)
			add_part(table, format_label("%s", info->counters.targets[i]), (int)i);
	} else if (split == SPLIT_CLUSTER) {
		for (size_t i = 0; i < machine->cluster_count; i++) {
			const struct cpuset *cpus = &machine->clusters[i].cpus;
			int first = cpuset_next(cpus, 0);

			add_part(table,
				 first < 0 ? (struct label){0} : part_name(machine, first, split),
				 (int)i)
				->cpu_count = cpuset_count(cpus);
		}
	} else {
		add_cpu_parts(table, info, summary, split, part_of_cpu);
	}
}

static int part_of_slot(const struct counter_slot *slot, enum counter_split split,
			const int *part_of_cpu)
{
	if (split == SPLIT_NONE)
		return 0;
	if (split == SPLIT_THREAD)
		return slot->target;
	if (split == SPLIT_CLUSTER)
		return slot->cluster;
	return slot->cpu == NO_INDEX ? NO_INDEX : part_of_cpu[slot->cpu];
}

static bool is_called(const struct counter *counter, const char *name)
{
	return text_equal(counter->canonical ?: "", name);
}

static bool stood_still(const struct counter_layout *layout, const struct counter *counter,
			const struct span_count *span)
{
	const struct count *count = &span->count;
	/* perf wakes a core to read it, but a share of a reading may be all sleep. */
	uint64_t awake_ns =
		MIN(count->running_ns, span->weight_ns - MIN(span->unread_ns, span->weight_ns));

	if (count->value)
		return false;
	if (counter->modifiers)
		return layout->scope == COUNTS_COMMAND && text_equal(counter->modifiers, "u") &&
		       awake_ns >= SURELY_IN_USER_MODE_NS;
	/* The module lets a core sleep, and then nothing counts. */
	return layout->scope != COUNTS_RAW_CPUS && awake_ns >= SURELY_ALIVE_NS;
}

static size_t pool_index(const struct stream_info *info, size_t counter, int cluster)
{
	return counter * (info->machine.cluster_count + 1) + (size_t)(cluster + 1);
}

/* `pools` holds each counter's sum on each cluster. */
static bool lacks_instructions(const struct stream_info *info, size_t index, int cluster,
			       const struct span_count *pools)
{
	const struct counter_layout *layout = &info->counters;
	const struct counter *instructions = &layout->counters[index];
	const struct span_count *pool = &pools[pool_index(info, index, cluster)];

	/* The module's cycle counter may run on while a core sleeps. */
	if (pool->count.value || !pool->count.running_ns || layout->scope == COUNTS_RAW_CPUS)
		return false;
	for (size_t i = 0; i < layout->counter_count; i++)
		if (is_called(&layout->counters[i], "cycles") &&
		    text_equal(layout->counters[i].modifiers ?: "",
			       instructions->modifiers ?: "") &&
		    pools[pool_index(info, i, cluster)].count.value >= SURELY_EXECUTING_CYCLES)
			return true;
	return stood_still(layout, instructions, pool);
}

static bool is_dead(const struct stream_info *info, const struct counter_slot *slot,
		    const struct span_count *count, const struct span_count *pools)
{
	const struct counter_layout *layout = &info->counters;
	const struct counter *counter = &layout->counters[slot->counter];

	if (count->count.value || !count->count.running_ns)
		return false;
	if (is_called(counter, "cycles"))
		return stood_still(layout, counter, count);
	if (is_called(counter, "instructions"))
		return stood_still(layout, counter, count) ||
		       lacks_instructions(info, slot->counter, slot->cluster, pools);
	if (!is_called(counter, "branches") && !is_called(counter, "branch-misses") &&
	    !is_called(counter, "cache-references") && !is_called(counter, "cache-misses"))
		return false;
	/* What stops instructions, and spares cycles, stops all the event counters. */
	for (size_t i = 0; i < layout->counter_count; i++)
		if (is_called(&layout->counters[i], "instructions"))
			return lacks_instructions(info, i, slot->cluster, pools);
	return false;
}

/* A slot that never had a counter is taken to be like its `cluster`, and never like another. */
static void tally_add(struct tally *tally, const struct span_count *span,
		      const struct count *cluster, bool no_scale)
{
	const struct count *count = &span->count;
	const struct count *rate = count->running_ns ? count : cluster;
	uint64_t missed_ns = count->wanted_ns - MIN(count->running_ns, count->wanted_ns);
	double estimated = 0;

	if (!rate->running_ns)
		tally->unknown_ns += missed_ns;
	else if (!no_scale)
		estimated = (double)rate->value * (double)missed_ns / (double)rate->running_ns;
	count_add(&tally->count, count);
	tally->estimated += estimated;
	tally->weight_ns += span->weight_ns;
	tally->unread_ns += span->unread_ns;
	tally->interpolated |= span->starts_in_reading || span->ends_in_reading;
	if (count->wanted_ns)
		tally->per_second +=
			((double)count->value + estimated) * NS_PER_S / (double)count->wanted_ns;
	tally->slots++;
}

static size_t pool_of(const struct stream_info *info, const struct counter_slot *slot)
{
	return pool_index(info, slot->counter, slot->cluster);
}

struct counter_table counter_table_new(const struct stream_info *info,
				       const struct summary *summary, enum counter_split split,
				       bool no_scale)
{
	const struct counter_layout *layout = &info->counters;
	size_t slot_count = MIN(layout->slot_count, summary->slot_count);
	AUTO_FREE int *part_of_cpu = xcalloc((size_t)info->machine.cpu_limit, sizeof(int));
	AUTO_FREE struct span_count *pools =
		xcalloc(layout->counter_count, (info->machine.cluster_count + 1) * sizeof(*pools));
	struct counter_table table = {0};

	add_parts(&table, info, summary, split, part_of_cpu);
	table.tallies = xcalloc(layout->counter_count, table.part_count * sizeof(*table.tallies));
	for (size_t i = 0; i < slot_count; i++)
		span_count_add(&pools[pool_of(info, &layout->slots[i])], &summary->counts[i]);
	for (size_t i = 0; i < slot_count; i++) {
		const struct counter_slot *slot = &layout->slots[i];
		int part = part_of_slot(slot, split, part_of_cpu);

		if (part == NO_INDEX ||
		    (slot->cpu != NO_INDEX && !cpuset_has(&summary->selected, slot->cpu)))
			continue;
		struct tally *tally =
			&table.tallies[counter_table_cell(&table, slot->counter, (size_t)part)];

		if (slot->unsupported) {
			tally->refusal = slot->unsupported;
			continue;
		}
		tally_add(tally, &summary->counts[i], &pools[pool_of(info, slot)].count, no_scale);
		tally->detached |=
			slot->cluster != NO_INDEX && summary_has_total(summary, TOTAL_UNCOUNTED_NS);
		if (slot->cluster != NO_INDEX)
			tally->cluster_mask |= UINT64_C(1) << (slot->cluster % 64);
		if (is_dead(info, slot, &summary->counts[i], pools) && !tally->dead_count++)
			tally->dead = slot;
	}
	return table;
}

void counter_table_deinit(struct counter_table *table)
{
	free(table->parts);
	free(table->tallies);
	*table = (struct counter_table){0};
}

enum count_status tally_status(const struct tally *tally)
{
	const struct count *count = &tally->count;

	if (!tally->slots)
		return COUNT_UNSUPPORTED;
	if (tally->detached)
		return COUNT_DETACHED;
	if (tally->dead)
		return COUNT_DEAD;
	if (!count->wanted_ns && !count->value)
		return COUNT_DID_NOT_RUN;
	if ((double)tally->unread_ns > TOLERABLY_UNREAD * (double)tally->weight_ns)
		return COUNT_UNREAD;
	if (count->running_ns >= count->wanted_ns)
		return tally->interpolated ? COUNT_SCALED : COUNT_EXACT;
	if (!count->running_ns ||
	    (double)tally->unknown_ns > NEGLIGIBLE_SHARE * (double)count->wanted_ns)
		return COUNT_STARVED;
	return COUNT_SCALED;
}

double tally_value(const struct tally *tally)
{
	if (tally_status(tally) > COUNT_SCALED)
		return NAN;
	return (double)tally->count.value + tally->estimated;
}
