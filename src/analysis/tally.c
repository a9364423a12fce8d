#include "analysis/tally.h"

#include "base/memory.h"

void tally_init(struct tally *tally, uint32_t journal_size)
{
	*tally = (struct tally){
		.current.level = LEVEL_UNKNOWN,
		.journal = xreallocarray(NULL, journal_size, sizeof(struct span)),
		.journal_mask = journal_size - 1,
	};
}

void tally_deinit(struct tally *tally)
{
	histogram_deinit(&tally->time);
	free(tally->journal);
}

void tally_retract(struct tally *tally, uint64_t from, uint64_t time)
{
	uint64_t reached = time;

	tally_book(tally, time);
	if (tally->journal_end - tally->journal_first > tally->journal_mask)
		tally->journal_first = tally->journal_end - tally->journal_mask - 1;
	while (reached > from && tally->journal_end != tally->journal_first) {
		const struct span *span =
			&tally->journal[(tally->journal_end - 1) & tally->journal_mask];
		uint64_t start = MAX(span->start, from);

		if (span->level == LEVEL_OFFLINE || span->level == LEVEL_SUSPENDED)
			break;
		*histogram_bin(&tally->time, span->level) -= reached - start;
		reached = start;
		tally->journal_end -= span->start >= from;
	}

	int level = tally->current.level;

	tally->current = (struct span){reached, LEVEL_UNKNOWN};
	tally_book(tally, time);
	tally->current.level = level;
}

void tally_take(struct tally *tally, uint64_t time, struct histogram *into)
{
	tally_book(tally, time);
	histogram_add(into, &tally->time);
	histogram_clear(&tally->time);
	tally->journal_first = tally->journal_end;
}

static void count_member(struct gauge *gauge, int level, int change)
{
	if (level >= 0) {
		gauge->sum += change * level;
		return;
	}
	gauge->valueless += change;
	gauge->without_value[level - LEVEL_UNKNOWN] += change;
}

void gauge_add_member(struct gauge *gauge)
{
	gauge->members++;
	count_member(gauge, LEVEL_UNKNOWN, 1);
}

static int members_at(const struct gauge *gauge, int level)
{
	return gauge->without_value[level - LEVEL_UNKNOWN];
}

void gauge_move_slowly(struct gauge *gauge, uint64_t time, int from, int to)
{
	count_member(gauge, from, -1);
	count_member(gauge, to, 1);

	int level = gauge->sum;

	if (members_at(gauge, LEVEL_SUSPENDED))
		level = LEVEL_SUSPENDED;
	else if (members_at(gauge, LEVEL_UNKNOWN))
		level = LEVEL_UNKNOWN;
	else if (members_at(gauge, LEVEL_OFFLINE) == gauge->members)
		level = LEVEL_OFFLINE;
	tally_set(&gauge->tally, time, level);
}
