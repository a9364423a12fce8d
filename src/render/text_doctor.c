#include "base/memory.h"
#include "base/text.h"
#include "render/text_catalog.h"

#define FINDING_COLUMN 22
#define REMEDY_INDENT 6

static void print_check(struct page *page, const struct value *check)
{
	bool works = value_is(check, "status", "ok");
	AUTO_FREE char *label =
		xasprintf("%-7s  %s", value_text(check, "status"), value_text(check, "name"));
	AUTO_FREE char *finding = xstrdup(value_text(check, "finding"));
	AUTO_FREE char *remedy = xstrdup(value_text(check, "remedy") ?: "");

	for (char *rest = finding, *line; (line = strsep(&rest, "\n"));)
		page_beside(page, works ? STYLE_PLAIN : STYLE_WARNING, line == finding ? label : "",
			    FINDING_COLUMN, line);
	/* A command gets the page's width, so that it can be copied in one piece. */
	for (char *rest = remedy, *line; (line = strsep(&rest, "\n")) && *line;)
		page_beside(page, STYLE_PLAIN, line == remedy ? "fix:" : "", REMEDY_INDENT, line);
	if (value_get(check, "remedy") && check->next)
		page_gap(page);
}

void text_doctor(struct page *page, const struct value *diagnosis)
{
	const struct value *machine = value_get(diagnosis, "machine");
	const char *model = value_text(machine, "model");
	double cpus = value_number(machine, "cpus_online");

	page_say(page, STYLE_HEADING, "Linux %s on %s, %.0f CPU%s%s%s",
		 value_text(machine, "kernel"), value_text(machine, "architecture"), cpus,
		 cpus == 1 ? "" : "s", model ? ": " : "", model ?: "");
	page_gap(page);
	FOR_EACH_VALUE(check, value_get(diagnosis, "checks"))
		print_check(page, check);
}
