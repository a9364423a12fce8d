/* What differed between runs, other than the commands, in plain words. */
#include <math.h>

#include "base/memory.h"
#include "base/units.h"
#include "report/trials.h"

/* Smaller differences are not worth a reader's attention, however consistent. */
#define CLOCK_DIFFERENCE 0.05
#define CLOCK_RANGE 0.15
#define PLACEMENT_DIFFERENCE 0.2
#define PLACEMENT_RANGE 0.5
#define DELAY_SHARE 0.05
#define LEAST_DELAY_NS 250e3

static void PRINTF_LIKE(4, 5)
	add_finding(struct value *table, size_t command, const char *kind, const char *format, ...)
{
	struct value *row = value_add_record(table, NULL);
	AUTO_FREE char *text = NULL;

	FORMAT_ARGUMENTS(text, format);
	value_add_integer(row, "command", (int64_t)command);
	value_add_text(row, "kind", kind);
	value_add_text(row, "text", text);
}

static bool differ(const struct sample *a, const struct sample *b, double least)
{
	return fabs(a->mean - b->mean) >= least &&
	       contrast_of(a, b).verdict != VERDICT_NO_DIFFERENCE;
}

/* Returns whether it found anything. A difference of core type brings one of clock with it. */
static bool find_placement(struct value *table, const struct trial *trials, size_t index)
{
	const struct trial *trial = &trials[index];

	for (size_t i = 0; i < trial->cluster_count; i++) {
		const struct sample *share = &trial->clusters[i].sample,
				    *first = &trials[0].clusters[i].sample;

		if (share->mean > first->mean && differ(first, share, PLACEMENT_DIFFERENCE))
			add_finding(table, index, "cluster",
				    "%c ran on the %s cores for %s of its time, and A for %s.",
				    letter_of(index), trial->clusters[i].key,
				    format_share(share->mean).text, format_share(first->mean).text);
		else if (share->highest - share->lowest >= PLACEMENT_RANGE)
			add_finding(table, index, "cluster",
				    "%c's time on the %s cores varied from %s to %s between runs.",
				    letter_of(index), trial->clusters[i].key,
				    format_share(share->lowest).text,
				    format_share(share->highest).text);
		else
			continue;
		return true;
	}
	return false;
}

static void find_clock(struct value *table, const struct trial *trials, size_t index)
{
	const struct sample *khz = &trials[index].khz, *first = &trials[0].khz;

	if (differ(first, khz, CLOCK_DIFFERENCE * first->mean))
		add_finding(table, index, "frequency",
			    "%c ran at a %s frequency than A: %.0f MHz against %.0f.",
			    letter_of(index), khz->mean < first->mean ? "lower" : "higher",
			    khz->mean / 1000, first->mean / 1000);
	else if (khz->highest - khz->lowest >= CLOCK_RANGE * khz->mean)
		add_finding(table, index, "frequency",
			    "%c's frequency varied from %.0f to %.0f MHz between runs.",
			    letter_of(index), khz->lowest / 1000, khz->highest / 1000);
}

static double sum_of(const struct sample *sample)
{
	return sample->mean * (double)sample->count;
}

static void find_delays(struct value *table, const struct trial *trial, size_t index)
{
	const struct sample *wall = trial_wall(trial);
	const struct tracked *worst = NULL;
	double all = 0;

	for (const struct tracked *rival = trial->rivals;
	     rival && rival < trial->rivals + trial->rival_count; rival++) {
		all += sum_of(&rival->sample);
		if (!worst || sum_of(&rival->sample) > sum_of(&worst->sample))
			worst = rival;
	}
	/* Every run waits a moment for cpudwell to let go of the CPU. */
	if (worst && all >= MAX(DELAY_SHARE * sum_of(wall), (double)wall->count * LEAST_DELAY_NS))
		add_finding(
			table, index, "waiting",
			"%c waited behind other processes for %s a run; for %s of that, behind %s.",
			letter_of(index),
			format_duration((uint64_t)(all / (double)wall->count)).text,
			format_share(sum_of(&worst->sample) / all).text, worst->key);
	if (trial->throttled_ns.mean >= DELAY_SHARE * wall->mean)
		add_finding(table, index, "throttling",
			    "%c was throttled by a cgroup's CPU limit for %s a run.",
			    letter_of(index),
			    format_duration((uint64_t)trial->throttled_ns.mean).text);
}

void add_confounders(struct value *report, const struct trial *trials, size_t count)
{
	struct value *table = value_add_list(report, "confounders");
	struct value *unseen = value_add_list(report, "not_examined");
	bool clock_known = true;
	double lost = 0;

	for (size_t i = 0; i < count; i++) {
		if (!find_placement(table, trials, i))
			find_clock(table, trials, i);
		find_delays(table, &trials[i], i);
		clock_known &= !isnan(trials[i].khz.mean);
		lost += trials[i].lost_events;
	}
	if (!clock_known)
		value_add_text(unseen, NULL, "frequency, which is not known here");
	if (trials[0].blind_spot || lost > 0) {
		AUTO_FREE char *text =
			xasprintf("waiting (%s)", trials[0].blind_spot ?: "events were lost");

		value_add_text(unseen, NULL, text);
	}
}
