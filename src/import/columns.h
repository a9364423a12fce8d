/*
 * The columns that begin an event's line, in any tool's layout:
 *
 *   ftrace, trace-cmd   NAME-TID [(PID)] [CPU] [FLAGS] SECONDS: EVENT: PAYLOAD
 *   perf script         NAME [PID/]TID [CPU] SECONDS: [PERIOD] [SYSTEM:]EVENT: PAYLOAD
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct columns {
	uint64_t time;
	uint16_t cpu;	   /* the one that logged it */
	uint32_t tid, pid; /* what was running there; pid is 0 if it is not given */
	bool by_perf;	   /* whose ids may be those of another PID namespace than the payload's */
	const char *event;
	size_t event_length;
	const char *payload;
};

/* False if the line is no event. */
bool columns_parse(const char *line, struct columns *columns);
