/* Which CPUs and groups of them are charted, and which measures of each. */
#include "report/series_table.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "report/series_track.h"

/* Beyond these, CPUs are rows of a heat map, and frequencies are charted by cluster. */
#define MOST_CHARTED_CPUS 16
#define MOST_CHARTED_DOMAINS 8
#define MOST_HEAT_ROWS 256 /* beyond this, neighbours in a cluster share a row */

#define TABLE_BYTES ((size_t)10 << 20)
#define USUAL_COLUMNS 4 /* of a track */
#define FEWEST_STEPS 100
#define MOST_STEPS 2000

enum track_kind {
	TRACK_FREQUENCY,
	TRACK_ACTIVE_FREQUENCY,
	TRACK_IDLE,
	TRACK_DEPTH,
	TRACK_BUSY,
	TRACK_MHZ,
	TRACK_KINDS
};

static const struct {
	const char *key;
	double scale; /* 0 for a stack */
} track_kinds[] = {
	[TRACK_FREQUENCY] = {.key = "frequency"},
	[TRACK_ACTIVE_FREQUENCY] = {.key = "active_frequency"},
	[TRACK_IDLE] = {.key = "idle"},
	[TRACK_DEPTH] = {.key = "depth", .scale = 1000},
	[TRACK_BUSY] = {.key = "busy", .scale = 1000},
	[TRACK_MHZ] = {.key = "mhz", .scale = 1},
};

#define WITH(kind) (1U << TRACK_##kind)

enum subject_kind {
	SUBJECT_DOMAIN,
	SUBJECT_CPU,
	SUBJECT_CLUSTER,
	SUBJECT_SYSTEM,
	SUBJECT_COMMAND,
	SUBJECT_KINDS
};

struct subject {
	enum subject_kind kind;
	int index; /* of a domain or cluster; NO_INDEX for CPUs that stand in for a domain */
	struct cpuset cpus;
	unsigned int measures;
	struct track tracks[TRACK_KINDS];
};

#define FOR_EACH_SUBJECT(subject_, table)                                                          \
	for (struct subject *subject_ = (table)->subjects;                                         \
	     subject_ && subject_ < (table)->subjects + (table)->subject_count; subject_++)

static void add_subject(struct series_table *table, enum subject_kind kind, int index,
			struct cpuset cpus, const struct cpuset *selected, unsigned int measures)
{
	cpuset_intersect(&cpus, selected);
	if (cpuset_count(&cpus))
		*ARRAY_PUSH(table->subjects, table->subject_count) = (struct subject){
			.kind = kind, .index = index, .cpus = cpus, .measures = measures};
}

static void add_cpu_rows(struct series_table *table, const struct cpuset *selected,
			 unsigned int measures)
{
	const struct machine *machine = &table->info->machine;
	int each = (cpuset_count(selected) - 1) / MOST_HEAT_ROWS + 1;

	for (size_t i = 0; i < machine->cluster_count; i++) {
		struct cpuset members = machine->clusters[i].cpus, row = {0};

		cpuset_intersect(&members, selected);
		FOR_EACH_CPU(cpu, &members) {
			cpuset_add(&row, cpu);
			if (cpuset_count(&row) < each && cpuset_next(&members, cpu + 1) >= 0)
				continue;
			add_subject(table, SUBJECT_CPU, 0, row, selected, measures);
			row = (struct cpuset){0};
		}
	}
}

static void choose_subjects(struct series_table *table, const struct cpuset *selected)
{
	const struct machine *machine = &table->info->machine;
	bool large = cpuset_count(selected) > MOST_CHARTED_CPUS;
	bool by_domain = !large || machine->domain_count <= MOST_CHARTED_DOMAINS;
	unsigned int frequencies = WITH(FREQUENCY) | WITH(ACTIVE_FREQUENCY);
	struct cpuset without_domain = {0};

	for (int i = 0; by_domain && i < (int)machine->domain_count; i++)
		add_subject(table, SUBJECT_DOMAIN, i, machine->domains[i].cpus, selected,
			    frequencies);
	FOR_EACH_CPU(cpu, selected) {
		struct cpuset alone = {0};

		cpuset_add(&alone, cpu);
		if (!large && machine->cpus[cpu].domain == NO_INDEX)
			add_subject(table, SUBJECT_DOMAIN, NO_INDEX, alone, selected, frequencies);
		else if (!by_domain || machine->cpus[cpu].domain == NO_INDEX)
			cpuset_add(&without_domain, cpu);
	}
	add_cpu_rows(table, selected,
		     WITH(DEPTH) | WITH(BUSY) | (large ? 0 : WITH(IDLE)) |
			     (by_domain ? 0 : WITH(MHZ)));
	for (int i = 0; i < (int)machine->cluster_count; i++) {
		add_subject(table, SUBJECT_DOMAIN, NO_INDEX, machine->clusters[i].cpus,
			    &without_domain, frequencies);
		add_subject(table, SUBJECT_CLUSTER, i, machine->clusters[i].cpus, selected,
			    WITH(DEPTH) | WITH(IDLE));
	}
	add_subject(table, SUBJECT_SYSTEM, 0, *selected, selected, WITH(DEPTH));
	add_subject(table, SUBJECT_COMMAND, 0, *selected, selected, WITH(DEPTH));
}

void table_init(struct series_table *table, const struct stream_info *info,
		const struct cpuset *selected)
{
	size_t step_bytes =
		sizeof(struct series_row) + info->counters.slot_count * sizeof(struct span_count);

	*table = (struct series_table){.info = info, .row_count = 1};
	choose_subjects(table, selected);
	FOR_EACH_SUBJECT(subject, table)
		step_bytes += (size_t)__builtin_popcount(subject->measures) * USUAL_COLUMNS *
			      sizeof(double);
	table->most_steps = MAX(FEWEST_STEPS, MIN(MOST_STEPS, TABLE_BYTES / step_bytes));
	table->rows = xcalloc(1 + table->most_steps, sizeof(*table->rows));
	FOR_EACH_SUBJECT(subject, table)
		for (int kind = 0; kind < TRACK_KINDS; kind++)
			subject->tracks[kind].rows = 1 + table->most_steps;
}

void table_deinit(struct series_table *table)
{
	FOR_EACH_SUBJECT(subject, table)
		for (int kind = 0; kind < TRACK_KINDS; kind++)
			track_deinit(&subject->tracks[kind]);
	for (size_t row = 0; row < table->row_count; row++)
		free(table->rows[row].counts);
	free(table->subjects);
	free(table->rows);
	*table = (struct series_table){0};
}

static void add_frequencies(struct track *track, size_t row, const struct histogram *time,
			    const struct summary *summary)
{
	for (int level = 1; level < histogram_limit(time); level++)
		track_add_band(track, row,
			       level < summary->frequency_limit ? summary->khz[level] : 0,
			       histogram_get(time, level));
}

static void add_active_frequencies(struct track *track, size_t row, const struct cpu_summary *cpu,
				   const struct summary *summary)
{
	uint64_t placed = histogram_from(&cpu->time[CPU_ACTIVE_FREQUENCY], 1);
	uint64_t active = MAX(placed, histogram_get(&cpu->time[CPU_IDLE], 0));

	add_frequencies(track, row, &cpu->time[CPU_ACTIVE_FREQUENCY], summary);
	track_add_band(track, row, BAND_UNKNOWN, active - placed);
	track_add_base(track, row, active);
	track_add_span(track, row, &cpu->time[CPU_IDLE]);
}

static void add_cpu(struct track *track, enum track_kind kind, size_t row,
		    const struct cpu_summary *cpu, const struct summary *summary)
{
	const struct histogram *time = &cpu->time[kind == TRACK_IDLE   ? CPU_IDLE
						  : kind == TRACK_BUSY ? CPU_ACTIVITY
								       : CPU_FREQUENCY];

	track_add_span(track, row, time);
	if (track_kinds[kind].scale == 0)
		track_add_base(track, row, histogram_from(time, LEVEL_UNKNOWN));
	if (kind == TRACK_FREQUENCY)
		add_frequencies(track, row, time, summary);
	for (int level = 0; kind != TRACK_FREQUENCY && level < histogram_limit(time); level++) {
		uint64_t ns = histogram_get(time, level);

		if (kind == TRACK_IDLE)
			track_add_band(track, row, (uint32_t)level, ns);
		else if (kind == TRACK_BUSY)
			track_add_value(track, row, level == ACTIVITY_BUSY, ns);
		else if (ns && level)
			track_add_value(track, row, summary->khz[level] / 1000.0, ns);
	}
}

static void add_depth(struct track *track, size_t row, const struct histogram *time)
{
	track_add_span(track, row, time);
	if (histogram_from(time, 0))
		track_add_value(track, row, histogram_mean(time), histogram_from(time, 0));
}

static const struct histogram *group_depth(const struct subject *subject,
					   const struct summary *summary)
{
	if (subject->kind == SUBJECT_CLUSTER)
		return &summary->clusters[subject->index].time[GROUP_DEPTH];
	return subject->kind == SUBJECT_SYSTEM ? &summary->system.time[GROUP_DEPTH]
					       : &summary->command_depth;
}

static void add_measure(struct subject *subject, enum track_kind kind, size_t row,
			const struct summary *summary)
{
	struct track *track = &subject->tracks[kind];

	if (kind == TRACK_DEPTH && subject->kind != SUBJECT_CPU) {
		add_depth(track, row, group_depth(subject, summary));
		return;
	}
	FOR_EACH_CPU(cpu, &subject->cpus) {
		if (kind == TRACK_DEPTH)
			add_depth(track, row, &summary->cpus[cpu].time[CPU_DEPTH]);
		else if (kind == TRACK_ACTIVE_FREQUENCY)
			add_active_frequencies(track, row, &summary->cpus[cpu], summary);
		else
			add_cpu(track, kind, row, &summary->cpus[cpu], summary);
	}
}

void table_add_counts(struct series_table *table, size_t row, const struct span_count *counts)
{
	struct span_count **sums = &table->rows[row].counts;
	size_t slot_count = table->info->counters.slot_count;

	if (!*sums)
		*sums = xcalloc(slot_count, sizeof(**sums));
	for (size_t slot = 0; slot < slot_count; slot++)
		span_count_add(&(*sums)[slot], &counts[slot]);
}

static void extend_row(struct series_row *row, uint64_t start_ns, uint64_t ns, uint64_t lost_events)
{
	if (!row->duration_ns)
		row->start_ns = start_ns;
	row->duration_ns += ns;
	row->lost_events += lost_events;
}

void table_add(struct series_table *table, size_t row, const struct summary *summary)
{
	extend_row(&table->rows[row], summary->start_ns, summary->duration_ns,
		   summary->totals[TOTAL_LOST_EVENTS]);
	FOR_EACH_SUBJECT(subject, table)
		for (enum track_kind kind = 0; kind < TRACK_KINDS; kind++)
			if (subject->measures >> kind & 1)
				add_measure(subject, kind, row, summary);
}

void table_move(struct series_table *table, size_t from, size_t to)
{
	struct series_row *row = &table->rows[from];

	if (from == to)
		return;
	extend_row(&table->rows[to], row->start_ns, row->duration_ns, row->lost_events);
	table_add_counts(table, to, row->counts);
	free(row->counts);
	*row = (struct series_row){0};
	FOR_EACH_SUBJECT(subject, table)
		for (int kind = 0; kind < TRACK_KINDS; kind++)
			track_move(&subject->tracks[kind], from, to);
}

static bool is_joinable(const struct subject *subject)
{
	return subject->kind == SUBJECT_DOMAIN && subject->index == NO_INDEX && subject->measures;
}

static int cluster_of(const struct series_table *table, const struct subject *subject)
{
	return table->info->machine.cpus[cpuset_next(&subject->cpus, 0)].cluster;
}

static bool moved_together(const struct series_table *table, const struct subject *a,
			   const struct subject *b)
{
	return is_joinable(b) && cluster_of(table, a) == cluster_of(table, b) &&
	       track_agrees(&a->tracks[TRACK_FREQUENCY], &b->tracks[TRACK_FREQUENCY]);
}

/* The first of each set is compared as it was alone, so it takes the others in afterwards. */
void table_join_domains(struct series_table *table)
{
	FOR_EACH_SUBJECT(first, table) {
		if (!is_joinable(first))
			continue;
		FOR_EACH_SUBJECT(other, table)
			if (other > first && moved_together(table, first, other))
				cpuset_add(&first->cpus, cpuset_next(&other->cpus, 0));
		FOR_EACH_SUBJECT(other, table) {
			if (other <= first || !is_joinable(other) ||
			    !cpuset_has(&first->cpus, cpuset_next(&other->cpus, 0)))
				continue;
			for (int kind = TRACK_FREQUENCY; kind <= TRACK_ACTIVE_FREQUENCY; kind++)
				track_absorb(&first->tracks[kind], &other->tracks[kind]);
			other->measures = 0;
		}
	}
}

/* The hardware's range, and the governor if there is only one. */
static void describe_domains(const struct machine *machine, const struct cpuset *cpus,
			     struct value *record)
{
	uint32_t lowest = UINT32_MAX, highest = 0;
	const char *governor = NULL;

	FOR_EACH_CPU(cpu, cpus) {
		if (machine->cpus[cpu].domain == NO_INDEX)
			continue;
		const struct frequency_domain *domain =
			&machine->domains[machine->cpus[cpu].domain];

		lowest = MIN(lowest, domain->lowest_khz);
		highest = MAX(highest, domain->highest_khz);
		governor =
			!governor || text_equal(governor, domain->governor) ? domain->governor : "";
	}
	value_add_text(record, "governor", governor);
	value_known_if(value_add_khz(record, "lowest_khz", lowest), highest);
	value_known_if(value_add_khz(record, "highest_khz", highest), highest);
}

static size_t describe_subject(const struct series_table *table, const struct subject *subject,
			       struct value *record)
{
	const struct machine *machine = &table->info->machine;
	const struct cpu_info *first = &machine->cpus[cpuset_next(&subject->cpus, 0)];
	AUTO_FREE char *cpus = cpuset_format(&subject->cpus);
	bool mixed = false;
	size_t bytes = 0;

	FOR_EACH_CPU(cpu, &subject->cpus)
		mixed |= machine->cpus[cpu].cluster != first->cluster;
	value_add_text(record, "cpus", cpus);
	value_add_integer(record, "cpu_count", cpuset_count(&subject->cpus));
	value_known_if(value_add_integer(record, "cluster", first->cluster), !mixed);
	if (subject->kind == SUBJECT_DOMAIN)
		describe_domains(machine, &subject->cpus, record);
	if (subject->kind == SUBJECT_CPU && subject->measures & WITH(IDLE)) {
		struct value *names = value_add_list(record, "idle_names");

		for (int state = 0; state < first->idle_state_count; state++)
			value_add_text(names, NULL, first->idle_states[state].name);
	}
	for (int kind = 0; kind < TRACK_KINDS; kind++)
		if (subject->measures >> kind & 1)
			bytes += track_describe(&subject->tracks[kind],
						value_add_record(record, track_kinds[kind].key),
						table->row_count, track_kinds[kind].scale);
	return bytes + 4 * sizeof(struct label) + strlen(cpus);
}

size_t table_describe(const struct series_table *table, struct value *parent)
{
	static const char *const keys[] = {[SUBJECT_DOMAIN] = "domains",
					   [SUBJECT_CPU] = "cpus",
					   [SUBJECT_CLUSTER] = "clusters",
					   [SUBJECT_SYSTEM] = "system",
					   [SUBJECT_COMMAND] = "command"};
	struct value *steps = value_add_list(parent, "steps"), *lists[SUBJECT_KINDS];
	size_t bytes = table->row_count * sizeof(struct label);

	for (size_t row = 1; row < table->row_count; row++) {
		struct value *step = value_add_list(steps, NULL);

		value_add_duration(step, NULL, table->rows[row].start_ns);
		value_add_integer(step, NULL, (int64_t)table->rows[row].lost_events);
	}
	for (int kind = 0; kind < SUBJECT_KINDS; kind++)
		lists[kind] = value_add_list(parent, keys[kind]);
	FOR_EACH_SUBJECT(subject, table)
		if (subject->measures)
			bytes += describe_subject(table, subject,
						  value_add_record(lists[subject->kind], NULL));
	return bytes;
}
