#include "capture/tracepoints.h"

#include <errno.h>
#include <event-parse.h>

#include "base/memory.h"
#include "base/text.h"

/* Every record starts with its type, two bytes of flags and the running thread. */
#define COMMON_TID_OFFSET 4
#define COMMON_SIZE 8

/* Fields are in the order that decode() takes them. */
static const struct description {
	const char *system, *name;
	const char *fields[MAX_TRACEPOINT_FIELDS];
	bool required;
} descriptions[] = {
	[TRACE_SWITCH] = {.system = "sched",
			  .name = "sched_switch",
			  .required = true,
			  .fields = {"prev_pid", "prev_state", "next_pid", "prev_comm",
				     "next_comm"}},
	[TRACE_WAKEUP] = {.system = "sched",
			  .name = "sched_wakeup",
			  .required = true,
			  .fields = {"pid", "target_cpu"}},
	[TRACE_IDLE] = {.system = "power", .name = "cpu_idle", .fields = {"state"}},
	[TRACE_MIGRATE] = {.system = "sched",
			   .name = "sched_migrate_task",
			   .required = true,
			   .fields = {"pid", "orig_cpu", "dest_cpu"}},
	[TRACE_WAKEUP_NEW] = {.system = "sched",
			      .name = "sched_wakeup_new",
			      .required = true,
			      .fields = {"pid", "target_cpu"}},
	[TRACE_FORK] = {.system = "task",
			.name = "task_newtask",
			.required = true,
			.fields = {"pid", "clone_flags", "comm"}},
	[TRACE_EXEC] = {.system = "sched", .name = "sched_process_exec", .fields = {"old_pid"}},
	[TRACE_FREQUENCY] = {.system = "power",
			     .name = "cpu_frequency",
			     .fields = {"cpu_id", "state"}},
	[TRACE_LIMITS] = {.system = "power",
			  .name = "cpu_frequency_limits",
			  .fields = {"cpu_id", "min_freq", "max_freq"}},
	[TRACE_HOTPLUG] = {.system = "cpuhp",
			   .name = "cpuhp_enter",
			   .fields = {"cpu", "target", "idx"}},
	[TRACE_SUSPEND] = {.system = "power",
			   .name = "suspend_resume",
			   .fields = {"action", "start"}},
};

/* libtraceevent can report success for a format that it only half understood, so check it all. */
static bool find_fields(struct tep_event *event, const struct description *description,
			struct tracepoint_layout *layout)
{
	for (int i = 0; i < MAX_TRACEPOINT_FIELDS && description->fields[i]; i++) {
		const struct tep_format_field *field =
			tep_find_field(event, description->fields[i]);

		if (!field || field->offset < 0 || field->size <= 0 ||
		    field->offset + field->size > UINT16_MAX)
			return false;
		layout->fields[i] = (struct tracepoint_field){
			.offset = (uint16_t)field->offset,
			.size = (uint16_t)field->size,
			.elsewhere = (field->flags & TEP_FIELD_IS_DYNAMIC) != 0,
		};
		layout->least_size = (uint16_t)MAX(layout->least_size, field->offset + field->size);
	}
	layout->id = (uint16_t)event->id;
	return true;
}

static struct error *load_layout(const struct sysroot *tracefs, struct tep_handle *parser,
				 const struct description *description,
				 struct tracepoint_layout *out)
{
	AUTO_FREE char *text = sysroot_read(tracefs, "events/%s/%s/format", description->system,
					    description->name);
	struct tep_event *event = NULL;

	if (!text)
		return error_errno(errno, "cannot read the format of %s", description->name);
	/* How the kernel would print it is of no use to us, and is most of the work of parsing. */
	char *printing = strstr(text, "print fmt:");
	if (printing)
		*printing = '\0';
	text_append(&text, "print fmt: \"\"\n");
	tep_parse_format(parser, &event, text, strlen(text), description->system);
	if (!event || !find_fields(event, description, out))
		return error_new("this kernel's %s has a format that cpudwell does not know",
				 description->name);
	return NULL;
}

struct error *tracepoints_load(const struct sysroot *tracefs, bool frequency, bool suspend,
			       struct tracepoints *out)
{
	struct tep_handle *parser = tep_alloc();
	struct error *err = NULL;

	*out = (struct tracepoints){.tracefs = tracefs};
	for (int i = 0; i < TRACEPOINT_COUNT && !err; i++) {
		/* Each one that is opened costs the kernel a grace period to close. */
		if (((i == TRACE_FREQUENCY || i == TRACE_LIMITS) && !frequency) ||
		    (i == TRACE_SUSPEND && !suspend))
			continue;
		err = load_layout(tracefs, parser, &descriptions[i], &out->layouts[i]);
		if (!descriptions[i].required)
			error_free(TAKE(err));
	}
	tep_free(parser);
	return err;
}

void tracepoints_deinit(struct tracepoints *tracepoints)
{
	free(TAKE(tracepoints->strings));
}

bool tracepoints_is_machine_suspend(struct tracepoints *tracepoints, uint64_t action)
{
	if (!tracepoints->strings)
		tracepoints->strings =
			sysroot_read(tracepoints->tracefs, "printk_formats") ?: xstrdup("");
	AUTO_FREE char *line =
		xasprintf("0x%llx : \"machine_suspend\"", (unsigned long long)action);

	return strstr(tracepoints->strings, line);
}

struct record {
	const char *bytes;
	size_t size;
	const struct tracepoint_field *fields;
};

/* Payloads are only 4-byte aligned, and a long is as wide as the kernel's, not ours. */
static inline uint64_t wide(const struct record *record, int index)
{
	const char *at = record->bytes + record->fields[index].offset;
	uint64_t eight;
	uint32_t four;

	if (record->fields[index].size == sizeof(four))
		return *(uint32_t *)memcpy(&four, at, sizeof(four));
	if (record->fields[index].size == sizeof(eight))
		return *(uint64_t *)memcpy(&eight, at, sizeof(eight));
	return (unsigned char)*at;
}

static inline uint32_t number(const struct record *record, int index)
{
	return (uint32_t)wide(record, index);
}

/* Returns THREAD_NAME_SIZE bytes: the field itself where it can, else `spare`. */
static inline const char *name(const struct record *record, int index, char *spare)
{
	size_t offset = record->fields[index].offset, length = record->fields[index].size;

	if (record->fields[index].elsewhere) {
		offset = MIN(number(record, index) & 0xffff, record->size);
		length = MIN(number(record, index) >> 16, record->size - offset);
	}
	if (length >= THREAD_NAME_SIZE)
		return record->bytes + offset;
	memset(spare, 0, THREAD_NAME_SIZE);
	return memcpy(spare, record->bytes + offset, length);
}

static bool is_machine_suspend(struct tracepoints *tracepoints, const struct record *record)
{
	char spare[THREAD_NAME_SIZE];

	if (record->fields[0].elsewhere)
		return text_starts_with(name(record, 0, spare), "machine_suspend");
	return tracepoints_is_machine_suspend(tracepoints, wide(record, 0));
}

static void decode(struct tracepoints *tracepoints, struct hits *hits, struct hit hit, int which,
		   const struct record *record)
{
	char spare[THREAD_NAME_SIZE];
	uint32_t first = number(record, 0);

	switch (which) {
	case TRACE_SWITCH:
		hit.tid = first;
		hit_name(hits, hit, first, name(record, 3, spare));
		hit_name(hits, hit, number(record, 2), name(record, 4, spare));
		hit_switch(hits, hit, wide(record, 1), number(record, 2));
		break;
	case TRACE_WAKEUP:
	case TRACE_WAKEUP_NEW:
		hit_wakeup(hits, hit, first, number(record, 1), which == TRACE_WAKEUP_NEW);
		break;
	case TRACE_IDLE:
		hit_idle(hits, hit, first);
		break;
	case TRACE_MIGRATE:
		hit_migrate(hits, hit, first, number(record, 1), number(record, 2));
		break;
	case TRACE_FORK:
		hit_fork(hits, hit, first, wide(record, 1), name(record, 2, spare));
		break;
	case TRACE_EXEC:
		hit_exec(hits, hit, first);
		break;
	case TRACE_FREQUENCY:
		hit_frequency(hits, hit, first, number(record, 1));
		break;
	case TRACE_LIMITS:
		hit_limits(hits, hit, first,
			   (struct frequency_limits){number(record, 1), number(record, 2)});
		break;
	case TRACE_HOTPLUG:
		hit_hotplug(hits, hit, first, (int)number(record, 1), (int)number(record, 2));
		break;
	default:
		if (is_machine_suspend(tracepoints, record))
			hit_suspend(hits, hit, number(record, 1));
	}
}

void tracepoints_decode(struct tracepoints *tracepoints, struct hits *hits, struct hit hit,
			const char *bytes, size_t size)
{
	uint16_t id;

	if (size < COMMON_SIZE)
		return;
	memcpy(&id, bytes, sizeof(id));
	memcpy(&hit.tid, bytes + COMMON_TID_OFFSET, sizeof(hit.tid));
	for (int which = 0; which < TRACEPOINT_COUNT && id; which++) {
		const struct tracepoint_layout *layout = &tracepoints->layouts[which];

		if (layout->id == id && size >= layout->least_size) {
			decode(tracepoints, hits, hit, which,
			       &(struct record){bytes, size, layout->fields});
			return;
		}
	}
}
