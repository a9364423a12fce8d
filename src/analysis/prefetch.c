#include "analysis/prefetch.h"

/* Without a branch, which would cost as much as the miss. A null address would cost a page walk. */
#define PREFETCH_BLOCK(block, otherwise)                                                           \
	do {                                                                                       \
		const char *choices_[] = {(const char *)(block), (const char *)(otherwise)};       \
		const char *address_ = choices_[!choices_[0]];                                     \
		__builtin_prefetch(address_);                                                      \
		__builtin_prefetch(address_ + CACHE_LINE);                                         \
	} while (0)

static const struct id_slot *home_slot(const struct id_table *table, uint32_t id)
{
	return &table->slots[id_table_home(table, id)];
}

/* The thread that leaves a CPU is at hand already. */
static uint32_t wanted_tid(const struct event *event)
{
	const uint32_t choices[] = {event->tid, event->next_tid};

	return choices[event->kind == EVENT_SWITCH];
}

void prefetch_threads(const struct state *state, const struct event *events, size_t count)
{
	const struct id_table *threads = &state->threads.by_tid,
			      *processes = &state->threads.processes;
	uint32_t births_and_deaths[PREFETCH_EVENTS];
	size_t noted = 0;

	for (const struct event *event = events; event < events + count; event++) {
		__builtin_prefetch(home_slot(threads, wanted_tid(event)));
		births_and_deaths[noted] = event->tid;
		noted += (size_t)((event->kind == EVENT_FORK) |
				  ((event->kind == EVENT_SWITCH) & (event->state == LEAVES_DEAD)));
	}
	for (size_t i = 0; i < noted; i++)
		__builtin_prefetch(home_slot(processes, births_and_deaths[i]));
	for (const struct event *event = events; event < events + count; event++)
		PREFETCH_BLOCK(home_slot(threads, wanted_tid(event))->item, state);
	for (size_t i = 0; i < noted; i++) {
		const struct thread *thread = home_slot(threads, births_and_deaths[i])->item;

		PREFETCH_BLOCK(thread ? thread->process : NULL, state);
	}
}
