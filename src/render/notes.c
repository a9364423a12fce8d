#include "render/notes.h"

#include "base/memory.h"
#include "base/text.h"
#include "render/page.h"

/* Neighbours that fall short for the same reason share a sentence. */
struct sentence {
	struct page page;
	char *subjects;
	const char *reason;
};

/* With no reason, it only finishes the sentence before. */
static void explain(struct sentence *sentence, const char *subject, const char *reason)
{
	if (sentence->subjects && !(reason && text_equal(reason, sentence->reason))) {
		page_say(&sentence->page, STYLE_PLAIN, "%s: %s.", sentence->subjects,
			 sentence->reason);
		free(TAKE(sentence->subjects));
	}
	if (!reason)
		return;
	text_append(&sentence->subjects, "%s%s", sentence->subjects ? ", " : "", subject);
	sentence->reason = reason;
}

static void say_sources(struct sentence *sentence, const struct stream_info *info)
{
	static const char *const nouns[] = {[MEASURE_FREQUENCY] = "frequency",
					    [MEASURE_IDLE] = "idle time",
					    [MEASURE_DEPTH] = "queues or threads"};
	static const char *const kinds[] = {[SOURCE_NONE] = "no",
					    [SOURCE_TRACEPOINT] = "partial",
					    [SOURCE_MEASURED] = "only a mean",
					    [SOURCE_KERNEL_TOTALS] = "only totals of",
					    [SOURCE_APPROXIMATE] = "approximate"};

	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
		const struct provenance *provenance = &info->measures[measure];
		AUTO_FREE char *subject =
			xasprintf("%s %s", kinds[provenance->source], nouns[measure]);

		explain(sentence, subject, provenance->reason[0] ? provenance->reason : NULL);
	}
	explain(sentence, NULL, NULL);
	if (info->remedy[0])
		page_say(&sentence->page, STYLE_PLAIN, "to get the rest: %s", info->remedy);
}

char *notes_text(const struct stream_info *info, const struct value *report)
{
	const struct value *system = value_get(report, "system");
	char *text = NULL;
	size_t size;
	struct sentence sentence = {.page.file = open_memstream(&text, &size)};

	if (!sentence.page.file)
		abort();
	if ((info->measures[MEASURE_IDLE].source == SOURCE_KERNEL_TOTALS &&
	     !value_get(system, "idle_ns.active")) ||
	    (info->measures[MEASURE_FREQUENCY].source == SOURCE_KERNEL_TOTALS &&
	     !value_get(system, "mean_khz")))
		page_say(&sentence.page, STYLE_PLAIN,
			 "the interval is too short for the kernel's totals: lengthen it.");
	say_sources(&sentence, info);
	/* A core that slept through the interval was not read, which is no fault. */
	FOR_EACH_VALUE(counter, value_get(report, "counters"))
		if (value_get(counter, "running_share") || !value_get(counter, "running_ns"))
			explain(&sentence, value_text(counter, "event"),
				value_text(counter, "reason"));
	explain(&sentence, NULL, NULL);
	fclose(sentence.page.file);
	return text;
}
