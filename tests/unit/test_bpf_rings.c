/* The reader, against a writer that stops where a real one is only rarely interrupted. */
#include <string.h>

#include "base/memory.h"
#include "capture/bpf/rings.h"
#include "support/unit.h"

#define ORDER 3
#define SLOTS (1U << ORDER)

static struct slot slots[SLOTS];
static struct ring_control control;
static struct ring_reader reader;
static struct bpf_rings rings = {
	.cpu_limit = 1, .order = ORDER, .controls = &control, .slots = slots, .readers = &reader};
static const struct machine machine = {.cpu_limit = 1};
static struct hits hits;
static struct event seen[SLOTS];
static size_t seen_count;

static struct error *collect(struct sink *sink, const struct event *events, size_t count)
{
	(void)sink;
	assert_in_range(count, 1, SLOTS);
	memcpy(seen, events, count * sizeof(*events));
	seen_count = count;
	return NULL;
}

static size_t read_ring(void)
{
	hits.machine = &machine;
	hits.merger = merger_new();
	seen_count = 0;
	bpf_rings_read(&rings, 0, &hits);
	assert_null(merger_flush(hits.merger, UINT64_MAX, &(struct sink){.events = collect}));
	merger_free(hits.merger);
	return seen_count;
}

static int empty_ring(void **state)
{
	(void)state;
	memset(slots, 0, sizeof(slots));
	memset(&hits, 0, sizeof(hits));
	control = (struct ring_control){.head = SLOTS, .tail = SLOTS};
	reader = (struct ring_reader){0};
	return 0;
}

static uint64_t claim(enum record_kind kind)
{
	control.head += (uint64_t)record_slots(kind);
	return control.head - (uint64_t)record_slots(kind);
}

/* A record's time is its position. */
static void fill(uint64_t at, enum record_kind kind, uint64_t fields)
{
	slots[at % SLOTS] = (struct slot){.header = at << HEADER_TIME_SHIFT |
						    kind << HEADER_KIND_SHIFT | (at / SLOTS & 1),
					  .fields = fields};
}

static void fill_name(uint64_t at, const char name[THREAD_NAME_SIZE])
{
	uint64_t halves[2];

	memcpy(halves, name, sizeof(halves));
	fill(at + 1, RECORD_NOTHING, halves[0]);
	fill(at + 2, RECORD_NOTHING, halves[1]);
}

static void names_survive_the_end_of_the_ring(void **state)
{
	(void)state;
	for (uint32_t tid = 1; tid <= 3 * SLOTS; tid++) {
		uint64_t at = claim(RECORD_NAME);

		fill_name(at, "fifteen letters");
		fill(at, RECORD_NAME, tid);
		assert_int_equal(read_ring(), 1);
		assert_int_equal(seen[0].tid, tid);
		assert_int_equal(seen[0].time, at);
		assert_string_equal(seen[0].name, "fifteen letters");
	}
}

static void an_unfinished_record_holds_back_only_its_space(void **state)
{
	(void)state;
	/* A lap of old records, which must not be taken for new ones. */
	for (unsigned int i = 0; i < SLOTS; i++)
		fill(claim(RECORD_WAKEUP), RECORD_WAKEUP, 99);
	assert_int_equal(read_ring(), SLOTS);

	uint64_t preempted = claim(RECORD_NAME);

	fill(claim(RECORD_WAKEUP), RECORD_WAKEUP, 7);
	assert_int_equal(read_ring(), 1);
	assert_int_equal(seen[0].tid, 7);
	assert_int_equal(control.tail, preempted);

	fill_name(preempted, "fifteen letters");
	assert_int_equal(read_ring(), 0);
	fill(preempted, RECORD_NAME, 5);
	assert_int_equal(read_ring(), 1);
	assert_string_equal(seen[0].name, "fifteen letters");
	assert_int_equal(control.tail, control.head);
}

static void a_loss_is_counted_once_and_has_two_ends(void **state)
{
	uint64_t since = hits_now(&hits);

	(void)state;
	control.dropped = 12;
	control.dropped_since = since;
	assert_int_equal(read_ring(), 2);
	assert_int_equal(seen[0].kind, EVENT_GAP_BEGIN);
	assert_int_equal(seen[0].time, since);
	assert_int_equal(seen[1].kind, EVENT_GAP_END);
	assert_in_range(seen[1].time, since, hits_now(&hits));
	assert_int_equal(read_ring(), 0);
	assert_int_equal(hits.lost, 12);
}

static void a_tasks_own_bits_become_leaving_states(void **state)
{
	static const struct {
		uint64_t bits;
		enum leaving_state leaving;
	} cases[] = {
		{0, LEAVES_RUNNABLE},	   {0x200, LEAVES_RUNNABLE}, {0x1, LEAVES_SLEEPING},
		{0x2001, LEAVES_SLEEPING}, {0x402, LEAVES_SLEEPING}, {0x104, LEAVES_SLEEPING},
		{0x2, LEAVES_BLOCKED},	   {0x102, LEAVES_BLOCKED},  {0x1000, LEAVES_BLOCKED},
		{0x8000, LEAVES_BLOCKED},  {0xa0, LEAVES_DEAD},	     {0x90, LEAVES_DEAD},
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		fill(claim(RECORD_SWITCH), RECORD_SWITCH, 5 | cases[i].bits << 2 * FIELD_BITS);
		assert_int_equal(read_ring(), 1);
		assert_int_equal(seen[0].state, cases[i].leaving);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(names_survive_the_end_of_the_ring, empty_ring),
		cmocka_unit_test_setup(an_unfinished_record_holds_back_only_its_space, empty_ring),
		cmocka_unit_test_setup(a_loss_is_counted_once_and_has_two_ends, empty_ring),
		cmocka_unit_test_setup(a_tasks_own_bits_become_leaving_states, empty_ring),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
