/*
 * A thread's name comes first and may hold anything. But it has at most 15 bytes, and the shortest
 * "TID [CPU] SECONDS:" that a tool prints has more, so the first match in a line is the true one.
 */
#include "import/columns.h"

#include "base/cpuset.h"
#include "base/units.h"
#include "import/scan.h"

#define CPU_DIGITS 3
#define LEAST_DECIMALS 6
#define MAX_SECONDS UINT64_C(9000000000) /* nanoseconds stay below 2^63 */

static bool scan_time(const char **position, uint64_t *time)
{
	static const uint64_t ns_per_unit[] = {1000, 100, 10, 1};
	const char *at = *position;
	uint64_t seconds, fraction;

	if (!scan_number(&at, &seconds) || seconds > MAX_SECONDS || !scan_text(&at, "."))
		return false;
	const char *decimals = at;
	if (!scan_number(&at, &fraction) || at - decimals < LEAST_DECIMALS || at - decimals > 9 ||
	    *at != ':')
		return false;
	*time = seconds * NS_PER_S + fraction * ns_per_unit[at - decimals - LEAST_DECIMALS];
	*position = at + 1;
	return true;
}

/* Reads the number that ends at `end`, and returns its start; NULL if there is none. */
static const char *number_before(const char *line, const char *end, uint32_t *number)
{
	const char *start = back_over(line, end, '0', '9'), *at = start;

	return start < end && scan_u32(&at, number) ? start : NULL;
}

static bool parse_thread(const char *line, const char *bracket, struct columns *columns)
{
	const char *at = back_over(line, bracket, ' ', ' ');

	columns->pid = 0;
	if (at > line && at[-1] == ')') {
		const char *pid = number_before(line, at - 1, &columns->pid);

		at = back_over(line, pid ? pid : back_over(line, at - 1, '-', '-'), ' ', ' ');
		if (at == line || at[-1] != '(')
			return false;
		at = back_over(line, at - 1, ' ', ' ');
	}
	at = number_before(line, at, &columns->tid);
	if (!at)
		return false;
	columns->by_perf = at == line || at[-1] != '-';
	if (at > line && at[-1] == '/')
		number_before(line, at - 1, &columns->pid);
	return true;
}

static const char *skip_name(const char *at)
{
	while (*at > ' ' && *at != ':')
		at++;
	return at;
}

static void parse_event(const char *at, struct columns *columns)
{
	const char *after_period = at = skip_blanks(at);
	uint64_t period;

	if (scan_number(&after_period, &period) && *after_period == ' ')
		at = skip_blanks(after_period);

	const char *end = skip_name(at);
	if (end[0] == ':' && end[1] > ' ') {
		columns->by_perf = true;
		at = end + 1;
		end = skip_name(at);
	}
	columns->event = at;
	columns->event_length = (size_t)(end - at);
	columns->payload = skip_blanks(end + (*end == ':'));
}

static bool parse_around(const char *line, const char *bracket, struct columns *columns)
{
	const char *at = bracket + 1;
	uint32_t cpu;

	if (!scan_u32(&at, &cpu) || at - bracket <= CPU_DIGITS || cpu >= MAX_CPUS ||
	    !scan_text(&at, "] "))
		return false;
	at = skip_blanks(at);
	if (!scan_time(&at, &columns->time)) {
		at = skip_blanks(skip_word(at));
		if (!scan_time(&at, &columns->time))
			return false;
	}
	if (!parse_thread(line, bracket, columns))
		return false;
	columns->cpu = (uint16_t)cpu;
	parse_event(at, columns);
	return true;
}

bool columns_parse(const char *line, struct columns *columns)
{
	for (const char *at = line; (at = strchr(at, '[')); at++)
		if (parse_around(line, at, columns))
			return true;
	return false;
}
