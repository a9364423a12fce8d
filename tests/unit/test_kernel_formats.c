/* What differs between kernels: prev_state, tracepoint layouts, and the width of a ring's head. */
#include "base/memory.h"
#include "base/text.h"
#include "capture/tracepoints.h"
#include "host/threads.h"
#include "perf/ring.h"
#include "support/fake_root.h"
#include "support/random.h"
#include "support/unit.h"

static void prev_state_in_every_encoding(void **unused)
{
	static const struct {
		const char *release;
		uint64_t runnable, preempted, sleeping, blocked, dead;
	} kernels[] = {
		{"4.9.337", 0, 0x1000, 1, 2, 0x40},	 {"4.14.20-vendor", 0, 0x1000, 1, 2, 6},
		{"4.14.87", 1, 0x100, 2, 4, 0x40},	 {"4.14.180", 0, 0x100, 1, 2, 0x20},
		{"4.18.0-80.el8", 1, 0x100, 2, 4, 0x20}, {"4.19.9", 0, 0x100, 1, 2, 0x10},
		{"6.12.1", 0, 0x100, 0x80, 2, 0x20},
	};

	(void)unused;
	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++) {
		enum state_encoding encoding = state_encoding_of(kernels[i].release);

		assert_int_equal(state_decode(encoding, kernels[i].runnable), LEAVES_RUNNABLE);
		assert_int_equal(state_decode(encoding, kernels[i].preempted), LEAVES_RUNNABLE);
		assert_int_equal(state_decode(encoding, kernels[i].sleeping), LEAVES_SLEEPING);
		assert_int_equal(state_decode(encoding, kernels[i].blocked), LEAVES_BLOCKED);
		assert_int_equal(state_decode(encoding, kernels[i].dead), LEAVES_DEAD);
	}
	assert_int_equal(state_encoding_seen(state_encoding_of("4.18.0"), 0), STATES_REPORTED);
	assert_int_equal(state_encoding_seen(state_encoding_of("5.4.0"), 1), STATES_SHIFTED);
}

static struct event decoded[8];
static size_t decoded_count;

static struct error *keep(struct sink *sink, const struct event *events, size_t count)
{
	(void)sink;
	memcpy(decoded + decoded_count, events, count * sizeof(*events));
	decoded_count += count;
	return NULL;
}

/* Fields are "declaration offset size", ending in NULL. */
static void write_format(const struct fake_root *fake, const char *event, int id,
			 const char *const *fields)
{
	AUTO_FREE char *text =
		xasprintf("name: %s\nID: %d\nformat:\n"
			  "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
			  "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n",
			  strchr(event, '/') + 1, id);

	for (; *fields; fields += 3)
		text_append(&text, "\tfield:%s;\toffset:%s;\tsize:%s;\tsigned:0;\n", fields[0],
			    fields[1], fields[2]);
	text_append(&text, "\nprint fmt: \"\"");
	fake_file(fake, text, "events/%s/format", event);
}

#define FIELDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A 32-bit kernel with shifted states, whose fork event holds its name out of line. */
static void layouts_are_read_and_not_assumed(void **unused)
{
	struct fake_root fake;
	struct machine machine = {.kernel = "4.14.87"};
	AUTO_FREE struct hits *hits = xcalloc(1, sizeof(*hits));
	struct merger *merger = merger_new();
	struct tracepoints tracepoints;
	const struct {
		uint32_t id, tid;
		char prev[16];
		uint32_t prev_tid, state;
		char next[16];
		uint32_t next_tid;
	} a_switch = {1, 7, "kworker/0:1", 7, 0x100, "make", 9};
	const struct {
		uint32_t id, tid, name_place, child, flags;
		char name[4];
	} a_fork = {5, 9, 3 << 16 | 20, 10, 0x10000, "cc"};

	(void)unused;
	fake_root_init(&fake);
	write_format(&fake, "sched/sched_switch", 1,
		     FIELDS("char prev_comm[16]", "8", "16", "pid_t prev_pid", "24", "4",
			    "long prev_state", "28", "4", "char next_comm[16]", "32", "16",
			    "pid_t next_pid", "48", "4"));
	write_format(&fake, "sched/sched_wakeup", 2,
		     FIELDS("pid_t pid", "8", "4", "int target_cpu", "12", "4"));
	write_format(&fake, "sched/sched_wakeup_new", 3,
		     FIELDS("pid_t pid", "8", "4", "int target_cpu", "12", "4"));
	write_format(&fake, "sched/sched_migrate_task", 4,
		     FIELDS("pid_t pid", "8", "4", "int orig_cpu", "12", "4"));
	write_format(&fake, "task/task_newtask", 5,
		     FIELDS("__data_loc char[] comm", "8", "4", "pid_t pid", "12", "4",
			    "unsigned long clone_flags", "16", "4"));

	AUTO_ERROR struct error *missing_field =
		tracepoints_load(&fake.root, true, true, &tracepoints);
	assert_non_null(strstr(missing_field->message, "sched_migrate_task"));
	write_format(&fake, "sched/sched_migrate_task", 4,
		     FIELDS("pid_t pid", "8", "4", "int orig_cpu", "12", "4", "int dest_cpu", "16",
			    "4"));
	assert_ok(tracepoints_load(&fake.root, true, true, &tracepoints));

	machine_set_cpus(&machine, &(struct cpuset){{1}});
	hits_init(hits, &fake.root, &machine, merger);
	tracepoints_decode(&tracepoints, hits, (struct hit){.time = 1}, (const char *)&a_switch,
			   sizeof(a_switch));
	tracepoints_decode(&tracepoints, hits, (struct hit){.time = 2}, (const char *)&a_switch,
			   sizeof(a_switch) - 1);
	tracepoints_decode(&tracepoints, hits, (struct hit){.time = 3}, (const char *)&a_fork,
			   sizeof(a_fork));
	assert_ok(merger_flush(merger, 3, &(struct sink){.events = keep}));

	assert_int_equal(decoded_count, 5);
	assert_string_equal(decoded[1].name, "make");
	assert_int_equal(decoded[2].next_tid, 9);
	assert_int_equal(decoded[2].state, LEAVES_SLEEPING);
	assert_string_equal(decoded[3].name, "cc");
	assert_int_equal(decoded[4].tid, 10);
	assert_int_equal(decoded[4].fork.parent_tid, 9);
	assert_true(decoded[4].fork.same_process);
	merger_free(merger);
	machine_deinit(&machine);
	fake_root_deinit(&fake);
}

static void a_ring_is_read_across_its_end_and_the_wrap_of_its_head(void **unused)
{
	static uint64_t data[64];
	static struct perf_event_mmap_page control;
	uint32_t head = UINT32_MAX - 1023;
	struct ring ring = {
		.control = &control, .data = (char *)data, .size = sizeof(data), .tail = head};
	uint64_t random = 1, written = 0, read = 0;

	(void)unused;
	control.data_tail = head;
	for (int round = 0; round < 200; round++) {
		uint64_t records = random_below(&random, 22);

		for (uint64_t i = 0; i < records; i++, head += 24) {
			memcpy(&data[head / 8 % 64], &(struct perf_event_header){.size = 24}, 8);
			data[(head / 8 + 2) % 64] = written++;
		}
		control.data_head = head;
		ring_begin(&ring);
		for (const struct perf_event_header *header; (header = ring_next(&ring));)
			assert_int_equal(((const uint64_t *)(const void *)header)[2], read++);
		assert_int_equal(ring_end(&ring, 24), records == 21);
		assert_int_equal((uint32_t)control.data_tail, head);
	}
	assert_int_equal(read, written);
	free(ring.joined);
}

static void a_thread_name_cannot_pose_as_fields(void **unused)
{
	AUTO_FREE char *text = xstrdup("42 (a) S 1 (b) R 7");
	struct listed_thread thread;

	(void)unused;
	assert_false(thread_stat_parse(text, &thread));
	for (int field = 5; field <= 52; field++)
		text_append(&text, " %d", field);
	assert_true(thread_stat_parse(text, &thread));
	assert_string_equal(thread.name, "a) S 1 (b");
	assert_int_equal(thread.state, 'R');
	assert_int_equal(thread.parent_pid, 7);
	assert_int_equal(thread.cpu, 39);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(prev_state_in_every_encoding),
		cmocka_unit_test(layouts_are_read_and_not_assumed),
		cmocka_unit_test(a_ring_is_read_across_its_end_and_the_wrap_of_its_head),
		cmocka_unit_test(a_thread_name_cannot_pose_as_fields),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
