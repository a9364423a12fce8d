#include "import/doubts.h"

#include <uthash.h>

#include "base/memory.h"
#include "import/payload.h"

struct suspect {
	uint32_t tid;
	bool running, woken; /* woken since it began to run */
	bool in_doubt;
	uint16_t cpu;
	uint64_t switch_number; /* of the switch in doubt */
	UT_hash_handle hh;
};

struct doubts {
	struct sink sink;
	enum state_encoding encoding;
	bool waking_only;
	struct suspect *suspects;
	uint64_t surveyed, decoded; /* switches */
	uint64_t *runnable;	    /* a bit for each */
	size_t word_count;
	uint64_t last_idle[MAX_CPUS]; /* the number of the latest switch to the idle task */
};

static struct suspect *find(const struct doubts *doubts, uint32_t tid)
{
	struct suspect *suspect;

	HASH_FIND(hh, doubts->suspects, &tid, sizeof(tid), suspect);
	return suspect;
}

static struct suspect *find_or_add(struct doubts *doubts, uint32_t tid)
{
	struct suspect *suspect = find(doubts, tid);

	if (!suspect) {
		suspect = xcalloc(1, sizeof(*suspect));
		suspect->tid = tid;
		HASH_ADD(hh, doubts->suspects, tid, sizeof(tid), suspect);
	}
	return suspect;
}

static void mark_runnable(struct doubts *doubts, uint64_t switch_number)
{
	while (doubts->word_count <= switch_number / 64)
		(void)ARRAY_PUSH(doubts->runnable, doubts->word_count);
	doubts->runnable[switch_number / 64] |= UINT64_C(1) << (switch_number % 64);
}

static void survey_switch(struct doubts *doubts, const struct event *event)
{
	uint64_t number = doubts->surveyed++;
	struct suspect *leaving = find_or_add(doubts, event->tid);

	leaving->in_doubt = state_is_in_doubt(doubts->encoding, event->state) || leaving->woken;
	leaving->running = leaving->woken = false;
	leaving->cpu = event->cpu;
	leaving->switch_number = number;
	if (state_decode(doubts->encoding, event->state) == LEAVES_DEAD) {
		HASH_DEL(doubts->suspects, leaving);
		free(leaving);
	}

	struct suspect *entering = find_or_add(doubts, event->next_tid);
	if (entering->in_doubt)
		mark_runnable(doubts, entering->switch_number);
	entering->in_doubt = false;
	entering->running = true;
	if (!event->next_tid)
		doubts->last_idle[event->cpu] = number + 1;
}

static void survey_wakeup(struct doubts *doubts, const struct event *event)
{
	struct suspect *suspect = find(doubts, event->tid);

	if (!suspect)
		return;
	suspect->in_doubt = false;
	suspect->woken = suspect->running && doubts->waking_only;
}

static struct error *survey_events(struct sink *sink, const struct event *events, size_t count)
{
	struct doubts *doubts = CONTAINER_OF(sink, struct doubts, sink);

	for (const struct event *event = events; event < events + count; event++)
		if (event->kind == EVENT_SWITCH)
			survey_switch(doubts, event);
		else if (event->kind == (doubts->waking_only ? EVENT_WAKING : EVENT_WAKEUP))
			survey_wakeup(doubts, event);
	return NULL;
}

struct doubts *doubts_new(enum state_encoding encoding, bool waking_only)
{
	struct doubts *doubts = xcalloc(1, sizeof(*doubts));

	doubts->sink.events = survey_events;
	doubts->encoding = encoding;
	doubts->waking_only = waking_only;
	return doubts;
}

void doubts_free(struct doubts *doubts)
{
	struct suspect *suspect, *next;

	HASH_ITER(hh, doubts->suspects, suspect, next) {
		HASH_DEL(doubts->suspects, suspect);
		free(suspect);
	}
	free(doubts->runnable);
	free(doubts);
}

struct sink *doubts_survey(struct doubts *doubts)
{
	bool ambiguous = doubts->encoding == STATES_SHIFTED || doubts->encoding == STATES_RAW;

	return ambiguous || doubts->waking_only ? &doubts->sink : NULL;
}

/* A thread that the trace never shows again was asleep if its CPU went on to be idle. */
static bool runnable_to_the_end(const struct doubts *doubts, uint32_t tid, uint64_t number)
{
	const struct suspect *suspect = find(doubts, tid);

	return suspect && suspect->in_doubt && suspect->switch_number == number &&
	       doubts->last_idle[suspect->cpu] <= number;
}

enum leaving_state doubts_decode(struct doubts *doubts, const struct event *event)
{
	uint64_t number = doubts->decoded++;

	if (!event->tid || (number / 64 < doubts->word_count &&
			    (doubts->runnable[number / 64] >> number % 64 & 1)))
		return LEAVES_RUNNABLE;
	if (!state_is_in_doubt(doubts->encoding, event->state))
		return state_decode(doubts->encoding, event->state);
	return runnable_to_the_end(doubts, event->tid, number) ? LEAVES_RUNNABLE : LEAVES_SLEEPING;
}
