/*
 * Names may look like fields. So what follows a line's last name is found from the line's end, and
 * what follows an earlier name must match a run of fields that is too long for any name to hold.
 */
#include "import/payload.h"

#include <sched.h>

#include "base/cpuset.h"
#include "base/memory.h"
#include "import/scan.h"
#include "import/states.h"
#include "model/machine.h"

static struct name name_between(const char *start, const char *end)
{
	return (struct name){start, (size_t)(end - start)};
}

static const char *find_last(const char *text, const char *key)
{
	const char *last = NULL;

	for (const char *at = text; (at = strstr(at, key)); at++)
		last = at;
	return last;
}

/* Vendors add fields of their own, so a field may lie anywhere further on. */
static bool find_field(const char *text, const char *key, uint32_t *number)
{
	const char *at = strstr(text, key);

	return at && scan_field(&at, key, number);
}

static bool find_cpu(const char *text, const char *key, uint16_t *cpu)
{
	uint32_t number;

	if (!find_field(text, key, &number) || number >= MAX_CPUS)
		return false;
	*cpu = (uint16_t)number;
	return true;
}

/* A deadline task's is negative. */
static bool scan_priority(const char **at)
{
	uint32_t priority;

	return scan_field(at, "-", &priority) || scan_u32(at, &priority);
}

/* prev_comm=NAME prev_pid=1 prev_prio=1 prev_state=S [==>] next_comm=NAME next_pid=1 next_prio=1 */
static bool read_switch_fields(const char *text, struct payload *out)
{
	const char *at, *end;

	if (!scan_text(&text, "prev_comm="))
		return false;
	for (end = text;; end++) {
		at = end = strchr(end, ' ');
		if (!at)
			return false;
		if (scan_field(&at, " prev_pid=", &out->event.tid) &&
		    scan_text(&at, " prev_prio=") && scan_priority(&at) &&
		    scan_text(&at, " prev_state="))
			break;
	}
	out->name = name_between(text, end);
	if (!state_scan(&at, &out->event.state, &out->state_in_letters))
		return false;
	scan_text(&at, " ==>");
	if (!scan_text(&at, " next_comm="))
		return false;
	for (text = end = at; (at = end = strchr(end, ' ')); end++)
		if (scan_field(&at, " next_pid=", &out->event.next_tid) &&
		    scan_text(&at, " next_prio=")) {
			out->next_name = name_between(text, end);
			return true;
		}
	return false;
}

/* ":TID [PRIORITY]" */
static bool scan_plugin_thread(const char **at, uint32_t *tid)
{
	return scan_field(at, ":", tid) && scan_text(at, " [") && scan_priority(at) &&
	       scan_text(at, "]");
}

/* Finds the last ":TID [PRIORITY]" that starts before `end`, and returns its start. */
static const char *last_plugin_thread(const char *text, const char *end, uint32_t *tid)
{
	while ((end = memrchr(text, ':', (size_t)(end - text)))) {
		const char *at = end;

		if (scan_plugin_thread(&at, tid))
			break;
	}
	return end;
}

/*
 * NAME:1 [120] S ==> NAME:2 [120]
 * Here a name can hold the whole middle. The true one leaves two names that fit, and names the
 * thread that logged the line.
 */
static bool read_switch_plugin(const char *text, struct payload *out)
{
	const char *last = last_plugin_thread(text, text + strlen(text), &out->event.next_tid);
	int best = -1;

	if (!last || strchr(last, ']')[1])
		return false;
	for (const char *end = text; (end = strchr(end, ':')) != last; end++) {
		const char *at = end;
		uint32_t tid, state;
		bool letters;

		if (!scan_plugin_thread(&at, &tid) || !scan_text(&at, " ") ||
		    !state_scan(&at, &state, &letters) || !scan_text(&at, " ==> "))
			continue;
		int score = 2 * (end - text < THREAD_NAME_SIZE && last - at < THREAD_NAME_SIZE) +
			    (tid == out->logger_tid);
		if (score <= best)
			continue;
		best = score;
		out->event.tid = tid;
		out->event.state = state;
		out->state_in_letters = letters;
		out->name = name_between(text, end);
		out->next_name = name_between(at, last);
	}
	return best >= 0;
}

static bool read_switch(const char *text, struct payload *out)
{
	return read_switch_fields(text, out) || read_switch_plugin(text, out);
}

/* Reads "comm=NAME pid=1", and returns the rest, which holds no name. */
static const char *read_thread_fields(const char *text, struct payload *out)
{
	if (!scan_text(&text, "comm="))
		return NULL;
	const char *end = find_last(text, " pid="), *at = end;
	if (!at || !scan_field(&at, " pid=", &out->event.tid))
		return NULL;
	out->name = name_between(text, end);
	return at;
}

/* comm=NAME pid=1 prio=1 target_cpu=001, or NAME:1 [120] CPU:001 */
static bool read_wakeup(const char *text, struct payload *out)
{
	const char *rest = read_thread_fields(text, out);

	if (rest && find_cpu(rest, " target_cpu=", &out->event.cpu))
		return true;
	rest = last_plugin_thread(text, text + strlen(text), &out->event.tid);
	if (!rest)
		return false;
	out->name = name_between(text, rest);
	return find_cpu(rest, " CPU:", &out->event.cpu);
}

static bool read_migration(const char *text, struct payload *out)
{
	const char *rest = read_thread_fields(text, out);
	uint16_t from;

	if (!rest || !find_cpu(rest, " orig_cpu=", &from))
		return false;
	out->event.from_cpu = from;
	return find_cpu(rest, " dest_cpu=", &out->event.cpu);
}

static bool read_frequency(const char *text, struct payload *out)
{
	return scan_field(&text, "state=", &out->event.khz) &&
	       find_cpu(text, " cpu_id=", &out->event.cpu);
}

static bool read_idle(const char *text, struct payload *out)
{
	uint32_t state = UINT32_MAX;

	out->event.tid = out->logger_tid;
	if (!scan_text(&text, "state=-1") && !scan_field(&text, "state=", &state))
		return false;
	out->event.idle_state = state == UINT32_MAX ? IDLE_EXIT : (int32_t)state;
	return (state == UINT32_MAX || state < MAX_IDLE_STATES) &&
	       find_cpu(text, " cpu_id=", &out->event.cpu);
}

static bool read_limits(const char *text, struct payload *out)
{
	struct frequency_limits *limits = &out->event.limits;

	return (scan_field(&text, "min=", &limits->lowest_khz) ||
		scan_field(&text, "min_freq=", &limits->lowest_khz)) &&
	       (scan_field(&text, " max=", &limits->highest_khz) ||
		scan_field(&text, " max_freq=", &limits->highest_khz)) &&
	       find_cpu(text, " cpu_id=", &out->event.cpu);
}

/* [parent_]comm=NAME [parent_]pid=1 child_comm=NAME child_pid=2 */
static bool read_fork(const char *text, struct payload *out)
{
	const char *end = find_last(text, " child_pid=");

	if (!end || !find_field(end, " child_pid=", &out->event.tid))
		return false;
	for (; (text = strstr(text, "pid=")); text++) {
		const char *at = text;

		if (scan_field(&at, "pid=", &out->event.fork.parent_tid) &&
		    scan_text(&at, " child_comm=") && at <= end) {
			out->name = name_between(at, end);
			return true;
		}
	}
	return false;
}

/* pid=2 comm=NAME clone_flags=3d0f00 oom_score_adj=0 */
static bool read_new_task(const char *text, struct payload *out)
{
	static const char flags_key[] = " clone_flags=";

	if (!scan_field(&text, "pid=", &out->event.tid) || !scan_text(&text, " comm="))
		return false;
	const char *end = find_last(text, flags_key);
	if (!end)
		return false;
	out->name = name_between(text, end);
	out->event.fork.parent_tid = out->logger_tid;
	out->event.fork.same_process =
		(strtoull(end + strlen(flags_key), NULL, 16) & CLONE_THREAD) != 0;
	return true;
}

/* filename=PATH pid=1 old_pid=2 */
static bool read_exec(const char *text, struct payload *out)
{
	const char *at = find_last(text, " pid=");

	return at && scan_field(&at, " pid=", &out->event.tid) &&
	       scan_field(&at, " old_pid=", &out->event.old_tid);
}

/* machine_suspend[3] begin */
static bool read_suspend(const char *text, struct payload *out)
{
	uint32_t depth;

	out->event.cpu = 0;
	if (!scan_field(&text, "machine_suspend[", &depth))
		return false;
	if (!scan_text(&text, "] end"))
		return scan_text(&text, "] begin");
	out->event.kind = EVENT_RESUME;
	return true;
}

/* [WRITER: | buf=]cpu_frequency[_devlib]: state=1 cpu_id=2 */
static bool read_marker(const char *text, struct payload *out)
{
	const char *at = strstr(text, "cpu_frequency");

	if (!at || (at > text && at[-1] != ' ' && at[-1] != '=') || strchr(text, '|'))
		return false;
	return (scan_text(&at, "cpu_frequency:") || scan_text(&at, "cpu_frequency_devlib:")) &&
	       read_frequency(skip_blanks(at), out);
}

#define NAMED(text) .name = (text), .length = sizeof(text) - 1

static const struct reader {
	const char *name;
	size_t length;
	bool (*read)(const char *text, struct payload *out);
	int kind;
	bool optional; /* a line that does not match hides nothing that time depends on */
} readers[] = {
	{NAMED("sched_switch"), .read = read_switch, .kind = EVENT_SWITCH},
	{NAMED("sched_wakeup"), .read = read_wakeup, .kind = EVENT_WAKEUP},
	{NAMED("sched_waking"), .read = read_wakeup, .kind = EVENT_WAKING},
	{NAMED("cpu_idle"), .read = read_idle, .kind = EVENT_IDLE},
	{NAMED("cpu_frequency"), .read = read_frequency, .kind = EVENT_FREQUENCY},
	{NAMED("sched_migrate_task"), .read = read_migration, .kind = EVENT_MIGRATE},
	{NAMED("sched_wakeup_new"), .read = read_wakeup, .kind = EVENT_WAKEUP_NEW},
	{NAMED("tracing_mark_write"), .read = read_marker, .kind = EVENT_FREQUENCY_MARKER,
	 .optional = true},
	{NAMED("print"), .read = read_marker, .kind = EVENT_FREQUENCY_MARKER, .optional = true},
	{NAMED("cpu_frequency_limits"), .read = read_limits, .kind = EVENT_FREQUENCY_LIMITS,
	 .optional = true},
	{NAMED("sched_process_fork"), .read = read_fork, .kind = EVENT_FORK, .optional = true},
	{NAMED("task_newtask"), .read = read_new_task, .kind = EVENT_NEW_TASK, .optional = true},
	{NAMED("sched_process_exec"), .read = read_exec, .kind = EVENT_EXEC, .optional = true},
	{NAMED("suspend_resume"), .read = read_suspend, .kind = EVENT_SUSPEND, .optional = true},
};

enum payload_status payload_parse(const struct columns *columns, struct payload *payload)
{
	for (const struct reader *reader = readers; reader < readers + ARRAY_SIZE(readers);
	     reader++) {
		if (reader->length != columns->event_length ||
		    memcmp(reader->name, columns->event, reader->length) != 0)
			continue;
		const char *text = columns->payload;

		/* libtraceevent's words for a print format that it cannot follow. */
		scan_text(&text, "[FAILED TO PARSE] ");
		*payload = (struct payload){.event = event_at(columns->time,
							      (enum event_kind)reader->kind,
							      columns->cpu, 0),
					    .logger_tid = columns->tid};
		if (reader->read(text, payload))
			return PAYLOAD_READ;
		return reader->optional ? PAYLOAD_OF_NO_USE : PAYLOAD_UNREADABLE;
	}
	return PAYLOAD_OF_NO_USE;
}
