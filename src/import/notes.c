/* The lines between a trace's events: each tool's header, and its notices of loss. */
#include "base/memory.h"
#include "base/text.h"
#include "import/scan.h"
#include "import/trace.h"

/* "CPU:2 [LOST 9 EVENTS]" from the kernel, "CPU:2 [9 EVENTS DROPPED]" from trace-cmd. */
static void read_loss(struct trace *trace, const char *at)
{
	uint64_t count = 1; /* the least that a notice without a number can mean */
	uint32_t cpu;

	if (!scan_field(&at, "CPU:", &cpu) || !scan_text(&at, " ["))
		return;
	scan_text(&at, "LOST ");
	scan_number(&at, &count);
	if (text_starts_with(skip_blanks(at), "EVENTS"))
		trace_note_loss(trace, cpu, count);
}

/* The rings wrapped, and this one lost more of its past than another. */
static void read_wrap(struct trace *trace, const char *at)
{
	uint32_t cpu;

	if (!scan_field(&at, "##### CPU ", &cpu) || !scan_text(&at, " buffer started"))
		return;
	trace_note_loss(trace, cpu, trace->overwritten);
	trace->overwritten = 0;
}

static void read_ftrace_header(struct trace *trace, const char *at)
{
	uint64_t kept, written;

	if (!scan_text(&at, "# entries-in-buffer/entries-written: ") || !scan_number(&at, &kept) ||
	    !scan_text(&at, "/") || !scan_number(&at, &written))
		return;
	trace->wrapped = written > kept;
	trace->overwritten = trace->wrapped ? written - kept : 0;
	at = skip_blanks(at);
	scan_field(&at, "#P:", &trace->online_cpu_count);
}

static void read_perf_header(struct trace *trace, const char *at)
{
	struct machine *machine = &trace->machine;

	if (scan_text(&at, "# hostname : "))
		TEXT_COPY(machine->hostname, at);
	else if (scan_text(&at, "# os release : "))
		TEXT_COPY(machine->kernel, at);
	else if (scan_text(&at, "# arch : "))
		TEXT_COPY(machine->architecture, at);
	else if (scan_text(&at, "# cpudesc : "))
		TEXT_COPY(machine->model, at);
	else if (scan_text(&at, "# event : name = sched:sched_migrate_task,"))
		trace->lists_migrations = true;
	else
		scan_field(&at, "# nrcpus online : ", &trace->online_cpu_count);
}

static void read_header(struct trace *trace, const char *at)
{
	read_ftrace_header(trace, at);
	read_perf_header(trace, at);
	if (scan_field(&at, "cpus=", &trace->cpu_count))
		trace->format = "trace-cmd text";
	else if (text_starts_with(at, "<!-- BEGIN TRACE"))
		trace->format = "systrace HTML";
	else if (!trace->first_unreadable_line && strstr(at, "sched_switch: "))
		trace->first_unreadable_line = trace->lines;
}

void trace_read_note(struct trace *trace, const char *line)
{
	if (*line == '\t') /* a frame of a call stack */
		return;
	const char *at = skip_blanks(line);

	read_loss(trace, at);
	read_wrap(trace, at);
	/* Further down, a thread's name with a line break in it could pass for a header. */
	if (!trace->event_lines)
		read_header(trace, at);
}
