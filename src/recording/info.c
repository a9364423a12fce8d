#include "recording/info.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "recording/fields.h"

#define MAX_COUNTERS 1024
#define MAX_METRICS 1024
#define MAX_SLOTS 131072
#define MAX_ARGUMENTS 1048576

/* Add at the end only. A record may refer only to those before it in the file. */
enum tag {
	TAG_MACHINE,
	TAG_CPU,
	TAG_IDLE_STATE, /* of the last CPU */
	TAG_CLUSTER,
	TAG_DOMAIN,
	TAG_RUN,
	TAG_ARGUMENT,
	TAG_MEASURE,
	TAG_COUNTER,
	TAG_TARGET,
	TAG_SLOT,
	TAG_METRIC,
	TAG_COUNT
};

struct string_record {
	char *text;
};

static const struct field *const fields_of[TAG_COUNT] = {
	[TAG_MACHINE] =
		FIELDS(FIELD(machine, present), FIELD(machine, online), FIELD(machine, hostname),
		       FIELD(machine, kernel), FIELD(machine, architecture), FIELD(machine, model),
		       FIELD(machine, idle_driver)),
	[TAG_CPU] = FIELDS(FIELD(cpu_info, package), FIELD(cpu_info, die), FIELD(cpu_info, core),
			   FIELD(cpu_info, topology_cluster)),
	[TAG_IDLE_STATE] = FIELDS(FIELD(idle_state, name), FIELD(idle_state, target_residency_ns)),
	[TAG_CLUSTER] =
		FIELDS(FIELD(cluster, cpus), FIELD(cluster, name), FIELD(cluster, core),
		       FIELD(cluster, pmu), FIELD(cluster, core_id), FIELD(cluster, capacity)),
	[TAG_DOMAIN] =
		FIELDS(FIELD(frequency_domain, cpus), FIELD(frequency_domain, driver),
		       FIELD(frequency_domain, governor), FIELD(frequency_domain, lowest_khz),
		       FIELD(frequency_domain, highest_khz), FIELD(frequency_domain, silent)),
	[TAG_RUN] = FIELDS(FIELD(stream_info, transport), FIELD(stream_info, remedy),
			   FIELD(stream_info, unfollowed), FIELD(stream_info, started_at),
			   FIELD(stream_info, own_tid), FIELD(stream_info, counters.scope)),
	[TAG_ARGUMENT] = FIELDS(FIELD(string_record, text)),
	[TAG_MEASURE] = FIELDS(FIELD(provenance, source), FIELD(provenance, reason)),
	[TAG_COUNTER] = FIELDS(FIELD(counter, name), FIELD(counter, unit), FIELD(counter, scale),
			       FIELD(counter, unsupported), FIELD(counter, canonical),
			       FIELD(counter, modifiers), FIELD(counter, hidden)),
	[TAG_TARGET] = FIELDS(FIELD(string_record, text)),
	[TAG_SLOT] = FIELDS(FIELD(counter_slot, counter), FIELD(counter_slot, cpu),
			    FIELD(counter_slot, cluster), FIELD(counter_slot, target),
			    FIELD(counter_slot, unsupported)),
	[TAG_METRIC] = FIELDS(FIELD(metric, name), FIELD(metric, unit), FIELD(metric, formula),
			      FIELD(metric, beside)),
};

static void write_record(struct buffer *out, enum tag tag, const void *object)
{
	buffer_varint(out, tag);
	record_write(out, fields_of[tag], object);
}

#define WRITE_EACH(out, tag, array, count)                                                         \
	for (size_t i = 0; i < (size_t)(count); i++)                                               \
	write_record(out, tag, &(array)[i])

struct error *info_check_limits(const struct stream_info *info)
{
	const struct counter_layout *layout = &info->counters;

	if (layout->counter_count <= MAX_COUNTERS && layout->metric_count <= MAX_METRICS &&
	    MAX(layout->slot_count, layout->target_count) <= MAX_SLOTS)
		return NULL;
	return error_remedy(error_new("a recording holds at most %d counters, in %d places",
				      MAX_COUNTERS, MAX_SLOTS),
			    "count fewer events");
}

void info_write_measures(struct buffer *out, const struct stream_info *info)
{
	WRITE_EACH(out, TAG_MEASURE, info->measures, MEASURE_COUNT);
}

void info_write(struct buffer *out, const struct stream_info *info)
{
	const struct machine *machine = &info->machine;
	const struct counter_layout *layout = &info->counters;

	write_record(out, TAG_MACHINE, machine);
	FOR_EACH_CPU(number, &machine->present) {
		const struct cpu_info *cpu = &machine->cpus[number];

		write_record(out, TAG_CPU, cpu);
		WRITE_EACH(out, TAG_IDLE_STATE, cpu->idle_states, cpu->idle_state_count);
	}
	WRITE_EACH(out, TAG_CLUSTER, machine->clusters, machine->cluster_count);
	WRITE_EACH(out, TAG_DOMAIN, machine->domains, machine->domain_count);
	write_record(out, TAG_RUN, info);
	for (char **argument = info->argv; argument && *argument; argument++)
		write_record(out, TAG_ARGUMENT, argument);
	info_write_measures(out, info);
	WRITE_EACH(out, TAG_COUNTER, layout->counters, layout->counter_count);
	WRITE_EACH(out, TAG_TARGET, layout->targets, layout->target_count);
	WRITE_EACH(out, TAG_SLOT, layout->slots, layout->slot_count);
	WRITE_EACH(out, TAG_METRIC, layout->metrics, layout->metric_count);
}

/* Each function below reads one record, and returns false if it is not valid. */
struct reading {
	struct cursor *in;
	struct stream_info *info;
	int cpu; /* of the last TAG_CPU */
	size_t argument_count, measure_count;
};

static void *read_into(struct reading *reading, enum tag tag, void *object)
{
	record_read(reading->in, fields_of[tag], object);
	return object;
}

static bool read_machine(struct reading *reading, struct machine *machine)
{
	if (machine->cpus)
		return false;
	read_into(reading, TAG_MACHINE, machine);
	struct cpuset present = machine->present, online = machine->online;

	machine_set_cpus(machine, &present);
	cpuset_intersect(&machine->online, &online);
	return true;
}

static bool read_cpu(struct reading *reading, struct machine *machine)
{
	reading->cpu = cpuset_next(&machine->present, reading->cpu + 1);
	return reading->cpu >= 0 && read_into(reading, TAG_CPU, &machine->cpus[reading->cpu]);
}

static bool read_idle_state(struct reading *reading, struct machine *machine)
{
	struct cpu_info *cpu = reading->cpu >= 0 ? &machine->cpus[reading->cpu] : NULL;

	return cpu && cpu->idle_state_count < MAX_IDLE_STATES &&
	       read_into(reading, TAG_IDLE_STATE, &cpu->idle_states[cpu->idle_state_count++]);
}

static bool read_cluster(struct reading *reading, struct machine *machine)
{
	struct cluster cluster = {0};

	read_into(reading, TAG_CLUSTER, &cluster);
	FOR_EACH_CPU(cpu, &cluster.cpus)
		if (!cpuset_has(&machine->present, cpu) || machine->cpus[cpu].cluster != NO_INDEX)
			return false;
	*machine_add_cluster(machine, &cluster.cpus) = cluster;
	return cpuset_count(&cluster.cpus) > 0;
}

static bool read_domain(struct reading *reading, struct machine *machine)
{
	struct frequency_domain domain = {0};

	read_into(reading, TAG_DOMAIN, &domain);
	cpuset_intersect(&domain.cpus, &machine->present);
	*machine_add_domain(machine, &domain.cpus) = domain;
	return cpuset_count(&domain.cpus) > 0 &&
	       machine->domain_count <= (size_t)machine->cpu_limit;
}

static bool read_argument(struct reading *reading, struct stream_info *info)
{
	if (!reading->argument_count)
		(void)ARRAY_PUSH(info->argv, reading->argument_count);
	/* The new element is the NULL that ends the list. */
	char **argument = ARRAY_PUSH(info->argv, reading->argument_count) - 1;

	read_into(reading, TAG_ARGUMENT, argument);
	return *argument && reading->argument_count <= MAX_ARGUMENTS;
}

static bool read_measure(struct reading *reading, struct stream_info *info)
{
	struct provenance provenance = {0};

	read_into(reading, TAG_MEASURE, &provenance);
	if (provenance.source > SOURCE_APPROXIMATE)
		provenance =
			(struct provenance){.reason = "a later version of cpudwell measured it"};
	if (reading->measure_count < MEASURE_COUNT && !reading->in->failed)
		info->measures[reading->measure_count++] = provenance;
	return true;
}

static bool read_counter(struct reading *reading, struct counter_layout *layout)
{
	struct counter *counter = ARRAY_PUSH(layout->counters, layout->counter_count);

	read_into(reading, TAG_COUNTER, counter);
	return counter->name && isfinite(counter->scale) && layout->counter_count <= MAX_COUNTERS;
}

static bool read_target(struct reading *reading, struct counter_layout *layout)
{
	char **target = ARRAY_PUSH(layout->targets, layout->target_count);

	read_into(reading, TAG_TARGET, target);
	return *target && layout->target_count <= MAX_SLOTS;
}

static bool is_index(int index, size_t count)
{
	return index == NO_INDEX || (index >= 0 && (size_t)index < count);
}

static bool read_slot(struct reading *reading, struct counter_layout *layout)
{
	const struct machine *machine = &reading->info->machine;
	struct counter_slot *slot = ARRAY_PUSH(layout->slots, layout->slot_count);

	read_into(reading, TAG_SLOT, slot);
	return slot->counter < layout->counter_count &&
	       (slot->cpu == NO_INDEX || cpuset_has(&machine->present, slot->cpu)) &&
	       is_index(slot->cluster, machine->cluster_count) &&
	       is_index(slot->target, layout->target_count) && layout->slot_count <= MAX_SLOTS;
}

static bool read_metric(struct reading *reading, struct counter_layout *layout)
{
	struct metric *metric = ARRAY_PUSH(layout->metrics, layout->metric_count);

	read_into(reading, TAG_METRIC, metric);
	return metric->name && metric->unit && metric->formula && metric->beside &&
	       layout->metric_count <= MAX_METRICS;
}

static bool read_record(struct reading *reading, uint64_t tag)
{
	struct stream_info *info = reading->info;

	switch (tag) {
	case TAG_MACHINE:
		return read_machine(reading, &info->machine);
	case TAG_CPU:
		return read_cpu(reading, &info->machine);
	case TAG_IDLE_STATE:
		return read_idle_state(reading, &info->machine);
	case TAG_CLUSTER:
		return read_cluster(reading, &info->machine);
	case TAG_DOMAIN:
		return read_domain(reading, &info->machine);
	case TAG_RUN:
		read_into(reading, TAG_RUN, info);
		return info->counters.scope <= COUNTS_RAW_CPUS;
	case TAG_ARGUMENT:
		return read_argument(reading, info);
	case TAG_MEASURE:
		return read_measure(reading, info);
	case TAG_COUNTER:
		return read_counter(reading, &info->counters);
	case TAG_TARGET:
		return read_target(reading, &info->counters);
	case TAG_SLOT:
		return read_slot(reading, &info->counters);
	case TAG_METRIC:
		return read_metric(reading, &info->counters);
	default:
		cursor_take_sized(reading->in);
		return true;
	}
}

bool info_read(struct cursor *in, struct stream_info *info)
{
	struct reading reading = {.in = in, .info = info, .cpu = -1};

	while (cursor_left(in))
		if (!read_record(&reading, cursor_varint(in)) || in->failed)
			return false;
	machine_finish(&info->machine);
	return info->machine.cpu_limit > 0;
}

void info_read_measures(struct cursor *in, struct stream_info *info)
{
	struct reading reading = {.in = in, .info = info};

	while (cursor_left(in)) {
		if (cursor_varint(in) == TAG_MEASURE)
			read_measure(&reading, info);
		else
			cursor_take_sized(in);
	}
}
