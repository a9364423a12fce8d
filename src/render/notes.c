#include "render/notes.h"

#include "base/memory.h"
#include "base/text.h"
#include "render/text.h"

/* A core that slept through the interval was not read, which is no fault. */
static const char *fault_of(const struct value *counter)
{
	bool unread = value_get(counter, "running_ns") && !value_get(counter, "running_share");

	return unread ? NULL : value_text(counter, "reason");
}

/* Neighbours that fail for the same reason share a sentence. */
static void say_counters(struct page *page, const struct value *report)
{
	char *names = NULL;

	FOR_EACH_VALUE(counter, value_get(report, "counters")) {
		const char *fault = fault_of(counter);

		if (!fault)
			continue;
		text_append(&names, "%s%s", names ? ", " : "", value_text(counter, "event"));
		if (text_equal(fault, fault_of(counter->next) ?: ""))
			continue;
		page_say(page, STYLE_PLAIN, "%s: %s.", names, fault);
		free(TAKE(names));
	}
}

char *notes_text(const struct value *report)
{
	char *text = NULL;
	size_t size;
	struct page page = {.file = open_memstream(&text, &size)};

	if (!page.file)
		abort();
	text_sources(&page, report);
	say_counters(&page, report);
	fclose(page.file);
	return text;
}
