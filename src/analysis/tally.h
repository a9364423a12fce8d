/*
 * A level that changes over time, and the time spent at each. Every nanosecond goes to exactly one
 * level, which is why breakdowns add up to the window. A short journal of recent changes lets time
 * that was booked in good faith be moved to unknown when a later event casts doubt on it.
 */
#pragma once

#include "analysis/histogram.h"

struct span {
	uint64_t start;
	int level;
};

struct tally {
	struct span current;
	struct histogram time;
	struct span *journal;
	uint32_t journal_mask;
	uint32_t journal_first, journal_end;
};

/* `journal_size` is a power of two. The level starts as unknown. */
void tally_init(struct tally *tally, uint32_t journal_size);
void tally_deinit(struct tally *tally);

static inline void tally_book(struct tally *tally, uint64_t time)
{
	int level = tally->current.level;
	uint64_t *bin = level < histogram_limit(&tally->time)
				? &tally->time.bins[level - LEVEL_UNKNOWN]
				: histogram_bin(&tally->time, level);

	*bin += time - tally->current.start;
	tally->journal[tally->journal_end++ & tally->journal_mask] = tally->current;
	tally->current.start = time;
}

static inline void tally_set(struct tally *tally, uint64_t time, int level)
{
	if (level == tally->current.level)
		return;
	tally_book(tally, time);
	tally->current.level = level;
}

/* Makes the time from `from` to `time` unknown, as far back as the journal reaches. */
void tally_retract(struct tally *tally, uint64_t from, uint64_t time);

/* Adds what it holds up to `time` to `into`, and starts afresh. */
void tally_take(struct tally *tally, uint64_t time, struct histogram *into);

/* The sum of several levels. It is unknown while any of them is; offline ones count as zero. */
struct gauge {
	int sum, members, valueless;
	int without_value[-LEVEL_UNKNOWN]; /* members at each negative level */
	struct tally tally;
};

void gauge_add_member(struct gauge *gauge); /* at LEVEL_UNKNOWN */
void gauge_move_slowly(struct gauge *gauge, uint64_t time, int from, int to);

/* One member goes from one level to another. */
static inline void gauge_move(struct gauge *gauge, uint64_t time, int from, int to)
{
	if (gauge->valueless || to < 0) {
		gauge_move_slowly(gauge, time, from, to);
		return;
	}
	gauge->sum += to - from;
	tally_set(&gauge->tally, time, gauge->sum);
}
