/* Finds out what can be counted by opening it, disabled, and closing it again. */
#pragma once

#include <sys/types.h>

#include "host/sysroot.h"
#include "model/event_spec.h"

/* Set root and machine, and zero the rest. */
struct prober {
	const struct sysroot *root;
	const struct machine *machine;
	bool own_tasks_only; /* learnt from the first refusal */
};

/* NULL if it opens. `user_only` is set if it does so only when narrowed to user mode. */
struct error *probe_encoding(struct prober *prober, const struct event_encoding *encoding,
			     bool levels_given, bool *user_only);

/* Whether a software event opens for this pid (0 or -1), in user mode alone or in all. */
struct error *probe_permission(const struct prober *prober, pid_t pid, bool user_only);

/* How many copies of the event one core holds, and how many are free now; -1 if not known. */
struct counter_room {
	int total, free;
};
struct counter_room probe_counter_room(const struct prober *prober,
				       const struct event_encoding *encoding);
