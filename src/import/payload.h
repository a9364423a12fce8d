/* What one event's line says, in the kernel's style, trace-cmd's raw one or its plugins'. */
#pragma once

#include "import/columns.h"
#include "model/event.h"

/* Kinds that exist only until the whole trace has been seen. */
enum {
	EVENT_WAKING = EVENT_KIND_COUNT, /* as EVENT_WAKEUP, but cpu is where it last ran */
	EVENT_NEW_TASK,			 /* an EVENT_FORK whose same_process is known */
	EVENT_FREQUENCY_MARKER,		 /* an EVENT_FREQUENCY that a program wrote */
	IMPORT_KIND_COUNT
};

/* Points into the line. */
struct name {
	const char *text; /* NULL if none is given */
	size_t length;
};

struct payload {
	struct event event; /* a switch's state is the kernel's number, not yet decoded */
	bool state_in_letters;
	uint32_t logger_tid;	     /* the thread that was running */
	struct name name, next_name; /* of event.tid and event.next_tid */
};

enum payload_status {
	PAYLOAD_READ,
	PAYLOAD_OF_NO_USE,
	PAYLOAD_UNREADABLE,
};

enum payload_status payload_parse(const struct columns *columns, struct payload *payload);
