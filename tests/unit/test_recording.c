/* What is written is what is read. */
#include "base/memory.h"
#include "base/text.h"
#include "recording/format.h"
#include "support/random.h"
#include "support/tape.h"
#include "support/unit.h"

#define SLOTS 5

/* Of any width, so that every length of varint and every class of delay occurs. */
static uint64_t any_number(uint64_t *seed, unsigned int bits)
{
	uint64_t number = random_below(seed, UINT64_C(1) << 32) << 32;

	number |= random_below(seed, UINT64_C(1) << 32);
	return number >> (63 - random_below(seed, bits));
}

static int any_cpu(uint64_t *seed, const struct machine *machine)
{
	return cpuset_next(&machine->present, (int)random_below(seed, machine->cpu_limit));
}

/* Mostly from a few, so that the encoder's guesses are often right. */
static uint32_t any_tid(uint64_t *seed)
{
	return (uint32_t)(random_below(seed, 4) ? random_below(seed, 4) : any_number(seed, 32));
}

static char *any_string(uint64_t *seed, bool may_lack)
{
	size_t length = random_below(seed, 300);
	char *string = xcalloc(length + 1, 1);

	for (size_t i = 0; i < length; i++)
		string[i] = (char)(1 + random_below(seed, 255));
	if (may_lack && random_below(seed, 2))
		free(TAKE(string));
	return string;
}

static void fill_text(uint64_t *seed, char *array, size_t size)
{
	AUTO_FREE char *string = any_string(seed, false);

	text_copy(array, size, string + random_below(seed, strlen(string) + 1));
}
#define FILL_TEXT(seed, array) fill_text(seed, array, sizeof(array))

static void any_cpu_info(uint64_t *seed, struct cpu_info *cpu)
{
	cpu->package = (int)any_number(seed, 32);
	cpu->die = (int)any_number(seed, 32);
	cpu->core = (int)any_number(seed, 32);
	cpu->topology_cluster = (int)random_below(seed, 3) - 1;
	cpu->idle_state_count = (int)random_below(seed, MAX_IDLE_STATES + 1);
	for (int i = 0; i < cpu->idle_state_count; i++) {
		FILL_TEXT(seed, cpu->idle_states[i].name);
		cpu->idle_states[i].target_residency_ns = any_number(seed, 64);
	}
}

static void any_machine(uint64_t *seed, struct machine *machine)
{
	struct cpuset present = {0}, first = {0};

	for (uint64_t count = 1 + any_number(seed, 7); count--;)
		cpuset_add(&present, (int)any_number(seed, 12));
	machine_set_cpus(machine, &present);
	cpuset_remove(&machine->online, any_cpu(seed, machine));
	FOR_EACH_CPU(cpu, &present)
		any_cpu_info(seed, &machine->cpus[cpu]);
	FILL_TEXT(seed, machine->hostname);
	FILL_TEXT(seed, machine->kernel);
	FILL_TEXT(seed, machine->architecture);
	FILL_TEXT(seed, machine->model);
	FILL_TEXT(seed, machine->idle_driver);

	cpuset_add(&first, any_cpu(seed, machine));
	struct cluster *cluster = machine_add_cluster(machine, &first);
	struct frequency_domain *domain = machine_add_domain(machine, &first);

	FILL_TEXT(seed, cluster->core);
	FILL_TEXT(seed, cluster->pmu);
	cluster->core_id = (uint32_t)any_number(seed, 32);
	cluster->capacity = (uint32_t)any_number(seed, 32);
	FILL_TEXT(seed, domain->driver);
	FILL_TEXT(seed, domain->governor);
	domain->lowest_khz = (uint32_t)any_number(seed, 32);
	domain->highest_khz = (uint32_t)any_number(seed, 32);
	domain->silent = random_below(seed, 2);
	machine_finish(machine);
}

static void any_info(uint64_t *seed, struct stream_info *info)
{
	struct counter_layout *layout = &info->counters;

	any_machine(seed, &info->machine);
	for (int i = 0; i < MEASURE_COUNT; i++) {
		info->measures[i].source = random_below(seed, SOURCE_APPROXIMATE + 1);
		FILL_TEXT(seed, info->measures[i].reason);
	}
	FILL_TEXT(seed, info->transport);
	FILL_TEXT(seed, info->remedy);
	FILL_TEXT(seed, info->unfollowed);
	info->started_at = any_number(seed, 64);
	info->own_tid = any_tid(seed);
	size_t words = random_below(seed, 6);

	info->argv = words ? xcalloc(words + 1, sizeof(char *)) : NULL;
	for (size_t i = 0; i < words; i++)
		info->argv[i] = any_string(seed, false);

	layout->scope = random_below(seed, COUNTS_RAW_CPUS + 1);
	for (uint32_t i = 0; i < SLOTS; i++) {
		*ARRAY_PUSH(layout->counters, layout->counter_count) = (struct counter){
			.name = any_string(seed, false),
			.unit = any_string(seed, true),
			.scale = 1.0 / (double)(1 + any_number(seed, 40)),
			.unsupported = any_string(seed, true),
			.canonical = any_string(seed, true),
			.modifiers = any_string(seed, true),
			.hidden = random_below(seed, 2),
		};
		*ARRAY_PUSH(layout->targets, layout->target_count) = any_string(seed, false);
		*ARRAY_PUSH(layout->slots, layout->slot_count) = (struct counter_slot){
			.counter = (uint32_t)random_below(seed, SLOTS),
			.cpu = i ? any_cpu(seed, &info->machine) : NO_INDEX,
			.cluster = (int)random_below(seed, 2) - 1,
			.target = (int)i - 1,
			.unsupported = any_string(seed, true),
		};
		*ARRAY_PUSH(layout->metrics, layout->metric_count) =
			(struct metric){any_string(seed, false), any_string(seed, false),
					any_string(seed, false), any_string(seed, false)};
	}
}

static void any_payload(uint64_t *seed, const struct machine *machine, struct event *event)
{
	switch (event->kind) {
	case EVENT_SWITCH:
		event->next_tid = any_tid(seed);
		event->state = (uint32_t)random_below(seed, LEAVES_DEAD + 1);
		break;
	case EVENT_MIGRATE:
		event->from_cpu = (uint32_t)any_cpu(seed, machine);
		break;
	case EVENT_IDLE:
		event->idle_state = (int)random_below(seed, MAX_IDLE_STATES + 1) - 1;
		break;
	case EVENT_FREQUENCY_LIMITS:
	case EVENT_STATE_LIMITS:
	case EVENT_FORK:
		event->limits = (struct frequency_limits){any_tid(seed), any_tid(seed)};
		break;
	case EVENT_FREQUENCY:
	case EVENT_STATE_FREQUENCY:
	case EVENT_EXEC:
	case EVENT_THREAD_PROCESS:
	case EVENT_SNAPSHOT_END:
	case EVENT_WINDOW_CLOSE:
		event->khz = any_tid(seed);
		break;
	case EVENT_THREAD_NAME:
		FILL_TEXT(seed, event->name);
		break;
	case EVENT_GAP_BEGIN:
	case EVENT_GAP_END:
		event->cpu = random_below(seed, 2) ? event->cpu : EVERY_CPU;
		break;
	case EVENT_COUNT:
		event->tid %= SLOTS;
		event->count = (struct count){any_number(seed, 64), any_number(seed, 64),
					      any_number(seed, 64)};
		break;
	case EVENT_TOTAL:
		event->total.kind = (uint32_t)random_below(seed, TOTAL_KIND_COUNT);
		event->total.key = (uint32_t)random_below(seed, MAX_IDLE_STATES);
		event->total.value = any_number(seed, 64);
		break;
	default:
		break;
	}
}

static struct event *any_events(uint64_t *seed, const struct machine *machine, size_t count)
{
	struct event *events = xcalloc(count, sizeof(*events));
	uint64_t time = any_number(seed, 60);

	for (size_t i = 0; i < count; i++) {
		uint64_t kinds = random_below(seed, 4) ? EVENT_FREQUENCY + 1 : EVENT_KIND_COUNT;

		time += any_number(seed, random_below(seed, 2) ? 9 : 40);
		events[i] = event_at(time, random_below(seed, kinds), any_cpu(seed, machine),
				     any_tid(seed));
		any_payload(seed, machine, &events[i]);
	}
	events[0] = event_at(events[0].time, EVENT_WINDOW_OPEN, 0, 0);
	events[count - 1] = event_at(time, EVENT_WINDOW_CLOSE, 0, 0);
	return events;
}

#define assert_same(member) assert_memory_equal(&a->member, &b->member, sizeof(a->member))
#define assert_same_string(member) assert_string_equal(a->member ?: "(none)", b->member ?: "(none)")

static void assert_same_machine(const struct machine *a, const struct machine *b)
{
	assert_memory_equal(a, b, offsetof(struct machine, cpus));
	assert_same(cluster_count);
	assert_same(domain_count);
	FOR_EACH_CPU(cpu, &a->present) {
		assert_memory_equal(&a->cpus[cpu], &b->cpus[cpu],
				    offsetof(struct cpu_info, idle_state_count));
		assert_same(cpus[cpu].idle_state_count);
		assert_same(cpus[cpu].idle_states);
	}
	for (size_t i = 0; i < a->cluster_count; i++)
		assert_same(clusters[i]);
	assert_memory_equal(a->domains, b->domains, offsetof(struct frequency_domain, silent) + 1);
}

static void assert_same_layout(const struct counter_layout *a, const struct counter_layout *b)
{
	assert_same(scope);
	assert_true(b->counter_count == SLOTS && b->slot_count == SLOTS &&
		    b->target_count == SLOTS && b->metric_count == SLOTS);
	for (size_t i = 0; i < SLOTS; i++) {
		assert_same_string(counters[i].name);
		assert_same_string(counters[i].unit);
		assert_same(counters[i].scale);
		assert_same_string(counters[i].unsupported);
		assert_same_string(counters[i].canonical);
		assert_same_string(counters[i].modifiers);
		assert_same(counters[i].hidden);
		assert_memory_equal(&a->slots[i], &b->slots[i],
				    offsetof(struct counter_slot, unsupported));
		assert_same_string(slots[i].unsupported);
		assert_same_string(targets[i]);
		assert_same_string(metrics[i].name);
		assert_same_string(metrics[i].unit);
		assert_same_string(metrics[i].formula);
		assert_same_string(metrics[i].beside);
	}
}

static void assert_same_info(const struct stream_info *a, const struct stream_info *b)
{
	assert_same_machine(&a->machine, &b->machine);
	assert_same_layout(&a->counters, &b->counters);
	assert_same(measures);
	assert_same(transport);
	assert_same(remedy);
	assert_same(unfollowed);
	assert_same(started_at);
	assert_same(own_tid);
	assert_true(!a->argv == !b->argv);
	for (size_t i = 0; a->argv && b->argv && (a->argv[i] || b->argv[i]); i++)
		assert_same_string(argv[i]);
}

static void round_trip(uint64_t seed, size_t count, size_t per_chunk)
{
	struct stream_info written = {0}, read = {0};
	struct tape tape;

	any_info(&seed, &written);
	AUTO_FREE struct event *events = any_events(&seed, &written.machine, count);
	AUTO_BUFFER struct buffer file = write_recording(&written, events, count, per_chunk);

	assert_ok(read_recording(file.bytes, file.size, 1 + any_number(&seed, 16), &read,
				 tape_sink(&tape)));
	assert_same_info(&written, &read);
	assert_int_equal(tape.count, count);
	assert_memory_equal(tape.events, events, count * sizeof(*events));
	tape_deinit(&tape);
	stream_info_deinit(&written);
	stream_info_deinit(&read);
}

static void any_stream_comes_back_exactly(void **state)
{
	(void)state;
	for (uint64_t seed = 1; seed <= 100; seed++)
		round_trip(seed, 2 + 20 * seed, 1 + seed * seed / 4);
}

static void full_chunks_come_back_exactly(void **state)
{
	(void)state;
	round_trip(7, 2 * MAX_CHUNK_EVENTS + 1, SIZE_MAX / 2);
}

static void what_could_not_be_read_is_not_written(void **state)
{
	const struct stream_info info = {.counters.counter_count = 1025};
	struct recording_writer *writer = recording_writer_new(-1);
	struct sink *sink = recording_writer_sink(writer);

	(void)state;
	assert_ok(sink->begin(sink, &info));
	AUTO_ERROR struct error *err = recording_writer_flush(writer);

	assert_non_null(strstr(err->message, "at most 1024 counters"));
	recording_writer_free(writer);
}

/* Whoever adds a member is sent here: it needs a field in src/recording, and a line above. */
static void the_structs_are_those_that_the_format_knows(void **state)
{
	(void)state;
	if (sizeof(void *) != 8)
		skip();
	assert_int_equal(sizeof(struct stream_info), 2480);
	assert_int_equal(sizeof(struct cpu_info) + sizeof(struct cluster) +
				 sizeof(struct frequency_domain),
			 1432);
	assert_int_equal(
		sizeof(struct counter) + sizeof(struct counter_slot) + sizeof(struct metric), 112);
	assert_int_equal(EVENT_KIND_COUNT, 27);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_stream_comes_back_exactly),
		cmocka_unit_test(full_chunks_come_back_exactly),
		cmocka_unit_test(what_could_not_be_read_is_not_written),
		cmocka_unit_test(the_structs_are_those_that_the_format_knows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
