#include <fcntl.h>

#include "base/memory.h"
#include "base/text.h"
#include "import/import.h"
#include "import/spill.h"
#include "support/random.h"
#include "support/unit.h"

#define AT(cpu, us) "  task-1 [00" #cpu "] d..3 1.0000" #us ": "
#define SWITCH(cpu, us, prev, state, next)                                                         \
	AT(cpu, us)                                                                                \
	"sched_switch: prev_comm=a prev_pid=" #prev " prev_prio=120 prev_state=" state             \
	" ==> next_comm=a next_pid=" #next " next_prio=120\n"
#define WAKE(cpu, us, event, tid)                                                                  \
	AT(cpu, us) #event ": comm=a pid=" #tid " prio=120 target_cpu=00" #cpu "\n"
#define IDLE(cpu, us) AT(cpu, us) "cpu_idle: state=1 cpu_id=" #cpu "\n"
#define US(us) (UINT64_C(1000000000) + (us)*UINT64_C(1000))

static struct stream_info info;
static struct event *events;
static size_t event_count;

static struct error *on_begin(struct sink *sink, const struct stream_info *given)
{
	(void)sink;
	assert_true(given->machine.cpu_limit > 0);
	return NULL;
}

static struct error *on_events(struct sink *sink, const struct event *more, size_t count)
{
	(void)sink;
	for (size_t i = 0; i < count; i++)
		*ARRAY_PUSH(events, event_count) = more[i];
	return NULL;
}

static struct sink collector = {.begin = on_begin, .events = on_events};

static int forget(void **state)
{
	(void)state;
	stream_info_deinit(&info);
	info = (struct stream_info){0};
	free(TAKE(events));
	event_count = 0;
	return 0;
}

static void import(const char *text)
{
	AUTO_CLOSE int fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	struct import_request request = {.fd = fd, .head = text, .head_size = strlen(text)};

	forget(NULL);
	assert_ok(import_trace(&request, &info, &collector));
}

static void import_lines(const char *const *lines)
{
	AUTO_FREE char *text = xstrdup("");

	while (*lines)
		text_append(&text, "%s", *lines++);
	import(text);
}
#define IMPORT(...) import_lines((const char *[]){__VA_ARGS__, NULL})

/* NULL if there are no more than `index`. */
static const struct event *find(enum event_kind kind, size_t index)
{
	for (size_t i = 0; i < event_count; i++)
		if (events[i].kind == kind && index-- == 0)
			return &events[i];
	return NULL;
}

static struct event nth(enum event_kind kind, size_t index)
{
	const struct event *event = find(kind, index);

	assert_non_null(event);
	return event ? *event : (struct event){0};
}

static void a_notice_makes_a_gap_between_the_cpus_own_lines(void **state)
{
	static const struct {
		const char *line;
		uint64_t lost;
	} notices[] = {
		{"CPU:1 [LOST 7 EVENTS]", 7},
		{"CPU:1 [LOST EVENTS]", 1},
		{"CPU:1 [7 EVENTS DROPPED]", 7},
		{"CPU:1 [EVENTS DROPPED]", 1},
		{"task 1/1 [001] 1.000039: PERF_RECORD_LOST lost 7", 7},
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(notices); i++) {
		AUTO_FREE char *text = xasprintf(IDLE(0, 10) IDLE(1, 20)
							 IDLE(0, 30) "%s\n" IDLE(1, 40) IDLE(0, 50),
						 notices[i].line);

		import(text);
		assert_int_equal(nth(EVENT_GAP_BEGIN, 0).time, US(20));
		assert_int_equal(nth(EVENT_GAP_BEGIN, 0).cpu, 1);
		assert_int_equal(nth(EVENT_GAP_END, 0).time, US(40));
		assert_int_equal(nth(EVENT_TOTAL, 0).total.value, notices[i].lost);
		assert_true(find(EVENT_IDLE, 1) < find(EVENT_GAP_BEGIN, 0));
		assert_true(find(EVENT_GAP_END, 0) < find(EVENT_IDLE, 3));
	}
}

static void a_wrapped_ring_is_a_gap_from_the_start(void **state)
{
	(void)state;
	IMPORT("# entries-in-buffer/entries-written: 3/10   #P:2\n", IDLE(0, 10), IDLE(0, 20),
	       "##### CPU 1 buffer started ####\n", IDLE(1, 30));
	assert_int_equal(nth(EVENT_GAP_BEGIN, 0).time, US(10));
	assert_int_equal(nth(EVENT_GAP_END, 0).time, US(30));
	assert_int_equal(nth(EVENT_TOTAL, 0).total.value, 7);
}

static void an_unreadable_event_is_a_lost_one(void **state)
{
	(void)state;
	import(IDLE(0, 10) AT(0, 20) "sched_switch: prev_comm=a prev_\n" IDLE(0, 30));
	assert_int_equal(nth(EVENT_GAP_BEGIN, 0).time, US(20));
	assert_int_equal(nth(EVENT_TOTAL, 0).total.value, 1);
	assert_false(nth(EVENT_WINDOW_CLOSE, 0).cut_short);

	import(IDLE(0, 10) AT(0, 20) "sched_switch: prev_comm=a prev_");
	assert_null(find(EVENT_GAP_BEGIN, 0));
	assert_true(nth(EVENT_WINDOW_CLOSE, 0).cut_short);
}

static void states_are_read_as_their_kernel_meant_them(void **state)
{
	static const struct {
		const char *idle, *state;
		enum leaving_state meaning;
	} cases[] = {
		{"R", "R+", LEAVES_RUNNABLE},	{"R", "S", LEAVES_SLEEPING},
		{"R", "D|K", LEAVES_BLOCKED},	{"R", "D|N", LEAVES_SLEEPING},
		{"R", "I", LEAVES_SLEEPING},	{"R", "x", LEAVES_DEAD},
		{"R", "Z", LEAVES_DEAD},	{"R", "D|S|T", LEAVES_SLEEPING},
		{"0", "256", LEAVES_RUNNABLE},	{"0", "0x400", LEAVES_RUNNABLE},
		{"0", "4096", LEAVES_RUNNABLE}, {"0", "130", LEAVES_BLOCKED},
		{"0", "128", LEAVES_SLEEPING},	{"0", "5", LEAVES_DEAD},
		{"S", "S", LEAVES_RUNNABLE},	{"S", "D", LEAVES_SLEEPING},
		{"S", "T", LEAVES_BLOCKED},	{"S", "P", LEAVES_DEAD},
		{"1", "2", LEAVES_SLEEPING},
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_FREE char *text =
			xasprintf(SWITCH(0, 10, 0, "%s", 5) SWITCH(0, 20, 5, "%s", 6),
				  cases[i].idle, cases[i].state);

		import(text);
		assert_int_equal(nth(EVENT_SWITCH, 0).state, LEAVES_RUNNABLE);
		if (nth(EVENT_SWITCH, 1).state != cases[i].meaning)
			fail_msg("%s, where the idle task leaves as %s", cases[i].state,
				 cases[i].idle);
	}
}

static void an_early_waking_undoes_only_the_sleep_that_it_ends(void **state)
{
	(void)state;
	IMPORT(SWITCH(0, 10, 0, "R", 5), WAKE(0, 11, sched_waking, 5), SWITCH(0, 12, 5, "S", 0),
	       SWITCH(0, 13, 0, "R", 5), WAKE(0, 14, sched_waking, 5), SWITCH(0, 15, 5, "S", 0),
	       WAKE(0, 16, sched_waking, 5), SWITCH(0, 17, 0, "R", 5));
	assert_int_equal(info.measures[MEASURE_DEPTH].source, SOURCE_APPROXIMATE);
	assert_int_equal(nth(EVENT_SWITCH, 1).state, LEAVES_RUNNABLE);
	assert_int_equal(nth(EVENT_SWITCH, 3).state, LEAVES_SLEEPING);
}

static void a_process_is_known_from_its_threads_first_mention(void **state)
{
	(void)state;
	IMPORT(WAKE(0, 10, sched_wakeup, 5), SWITCH(0, 20, 0, "R", 5),
	       "a-5 (4) [000] 1.000030: sched_switch: a:5 [1] S ==> i:0 [1]\n");
	assert_true(find(EVENT_THREAD_PROCESS, 0) < find(EVENT_WAKEUP, 0));
	assert_int_equal(nth(EVENT_THREAD_PROCESS, 0).pid, 4);
	assert_null(find(EVENT_THREAD_PROCESS, 1));
	assert_null(find(EVENT_THREAD_NAME, 1));
}

static void rarer_events_are_read(void **state)
{
	(void)state;
	IMPORT(AT(1, 10) "task_newtask: pid=7 comm=a clone_flags=3d0f00 oom_score_adj=0\n",
	       AT(1, 11) "sched_process_fork: comm=a pid=1 child_comm=a child_pid=7\n",
	       AT(1, 12) "sched_process_exec: filename=/a pid=2 b pid=1 old_pid=7\n",
	       AT(1, 13) "tracing_mark_write: B|1|cpu_frequency: state=9 cpu_id=0\n",
	       AT(1, 14) "print: 0xffff0s: cpu_frequency_devlib:   state=950000 cpu_id=3\n",
	       AT(1, 15) "cpu_frequency_limits: min=1 max=2 cpu_id=0\n",
	       AT(0, 16) "suspend_resume: machine_suspend[3] begin\n",
	       AT(0, 17) "suspend_resume: timekeeping_freeze[0] end\n",
	       AT(0, 18) "suspend_resume: machine_suspend[3] end\n");
	assert_true(nth(EVENT_FORK, 0).fork.same_process);
	assert_null(find(EVENT_FORK, 1));
	assert_int_equal(nth(EVENT_EXEC, 0).tid, 1);
	assert_int_equal(nth(EVENT_EXEC, 0).old_tid, 7);
	assert_int_equal(nth(EVENT_FREQUENCY, 0).khz, 950000);
	assert_int_equal(nth(EVENT_FREQUENCY, 0).cpu, 3);
	assert_int_equal(nth(EVENT_FREQUENCY_LIMITS, 0).limits.highest_khz, 2);
	assert_int_equal(nth(EVENT_SUSPEND, 0).time, US(16));
	assert_int_equal(nth(EVENT_RESUME, 0).time, US(18));
}

static void silent_cpus_stay_unless_a_header_shows_them_offline(void **state)
{
	(void)state;
	import(IDLE(0, 10) IDLE(3, 20));
	assert_int_equal(cpuset_count(&info.machine.present), 4);
	import("cpus=6\n" IDLE(0, 10) IDLE(3, 20));
	assert_int_equal(cpuset_count(&info.machine.present), 6);
	import("# entries-in-buffer/entries-written: 2/2   #P:2\n" IDLE(0, 10) IDLE(3, 20));
	assert_int_equal(cpuset_count(&info.machine.present), 2);
}

static void a_cpu_first_seen_idle_was_idle_from_the_start(void **state)
{
	(void)state;
	IMPORT(SWITCH(0, 10, 4, "S", 0), WAKE(1, 20, sched_wakeup, 5), SWITCH(1, 30, 0, "R", 5));
	assert_true(find(EVENT_IDLE, 0) < find(EVENT_WINDOW_OPEN, 0));
	assert_int_equal(nth(EVENT_IDLE, 0).cpu, 1);
	assert_null(find(EVENT_IDLE, 1));

	IMPORT("# entries-in-buffer/entries-written: 3/10   #P:2\n", SWITCH(0, 10, 4, "S", 0),
	       WAKE(1, 20, sched_wakeup, 5), SWITCH(1, 30, 0, "R", 5));
	assert_null(find(EVENT_IDLE, 0));
}

static void the_spill_sorts_stably(void **state)
{
	struct spill *spill = spill_new();
	uint64_t seed = 1, time = 0;
	const uint32_t total = 100000;

	(void)state;
	for (uint32_t i = 0; i < total; i++) {
		time = random_below(&seed, 9000) ? time + random_below(&seed, 3) : 0;
		struct event event = event_at(time + random_below(&seed, 20), EVENT_WAKEUP, 0, i);

		assert_ok(spill_add(spill, &event));
	}
	forget(NULL);
	assert_ok(spill_replay(spill, &collector));
	spill_free(spill);
	assert_int_equal(event_count, total);
	for (size_t i = 1; i < event_count; i++)
		assert_true(events[i - 1].time < events[i].time ||
			    (events[i - 1].time == events[i].time &&
			     events[i - 1].tid < events[i].tid));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_notice_makes_a_gap_between_the_cpus_own_lines),
		cmocka_unit_test(a_wrapped_ring_is_a_gap_from_the_start),
		cmocka_unit_test(an_unreadable_event_is_a_lost_one),
		cmocka_unit_test(states_are_read_as_their_kernel_meant_them),
		cmocka_unit_test(an_early_waking_undoes_only_the_sleep_that_it_ends),
		cmocka_unit_test(a_process_is_known_from_its_threads_first_mention),
		cmocka_unit_test(rarer_events_are_read),
		cmocka_unit_test(silent_cpus_stay_unless_a_header_shows_them_offline),
		cmocka_unit_test(a_cpu_first_seen_idle_was_idle_from_the_start),
		cmocka_unit_test(the_spill_sorts_stably),
	};

	return cmocka_run_group_tests(tests, NULL, forget);
}
