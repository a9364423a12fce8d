#include "base/memory.h"
#include "base/text.h"
#include "render/text_catalog.h"

#define DESCRIPTION_COLUMN 30
#define DETAIL_COLUMN 16
#define MASK_COLUMN 32

static const struct {
	const char *kind, *title;
} sections[] = {
	{"hardware", "Hardware events"},
	{"cache", "Cache events"},
	{"software", "Software events"},
	{"pmu", "Events of this machine's PMUs"},
	{"libpfm4", "Events by libpfm4's names"},
	{"tracepoint", "Tracepoints"},
	{"other", "Events"},
	{"preset", "Presets, for -M"},
	{"metric", "Metrics, for -M"},
};

void page_beside(struct page *page, enum style style, const char *label, int column,
		 const char *text)
{
	AUTO_FREE char *printable = text_printable(text);
	const char *rest = printable;

	if (text_width(label) + 2 > column || !*rest) {
		page_say(page, style, "%s", label);
		label = "";
	}
	for (; *(rest += strspn(rest, " ")); label = "") {
		size_t length = text_fit(rest, PAGE_WIDTH - column);
		const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;

		if (space)
			length = (size_t)(space - rest);
		page_say(page, style, "%-*s%.*s", column, label, (int)length, rest);
		rest += length;
	}
}

static bool is_usable(const struct value *entry)
{
	return value_or_zero(entry, "usable") != 0;
}

static char *joined(const struct value *list)
{
	char *text = xstrdup("");

	FOR_EACH_VALUE(item, list)
		text_append(&text, "%s%s", *text ? ", " : "", item->text);
	return text;
}

static void print_row(struct page *page, const struct value *entry)
{
	const char *other = value_text(entry, "other_name");
	AUTO_FREE char *label = xasprintf("  %s", value_text(entry, "name"));
	AUTO_FREE char *text = xstrdup(value_text(entry, "description") ?: "");

	if (other && !value_is(entry, "kind", "libpfm4"))
		text_append(&text, " (also %s)", other);
	if (value_text(entry, "unit") && !*text)
		text_append(&text, "In %s", value_text(entry, "unit"));
	if (is_usable(entry) && value_text(entry, "reason")) {
		AUTO_FREE char *types = joined(value_get(entry, "core_types"));

		text_append(&text, " [only on %s]", types);
	}
	if (is_usable(entry) && value_or_zero(entry, "system_wide_only") != 0)
		text_append(&text, " [whole system]");
	page_beside(page, STYLE_PLAIN, label, DESCRIPTION_COLUMN, text);
}

/* Wraps a growing list of words without keeping all of it. */
static void flow(struct page *page, char **line, const char *word, size_t length)
{
	if (*line && (!word || strlen(*line) + 1 + length > PAGE_WIDTH - 4)) {
		page_say(page, STYLE_PLAIN, "    %s", *line);
		free(TAKE(*line));
	}
	if (word)
		text_append(line, "%s%.*s", *line ? " " : "", (int)length, word);
}

static void print_subsystems(struct page *page, const struct value *entries)
{
	const char *last = "";
	char *line = NULL;
	size_t count = 0;

	FOR_EACH_VALUE(entry, entries) {
		const char *name = value_text(entry, "name");
		size_t length = strcspn(name, ":");

		if (!value_is(entry, "kind", "tracepoint"))
			continue;
		if (strncmp(name, last, length + 1) != 0)
			flow(page, &line, name, length);
		last = name;
		count++;
	}
	flow(page, &line, NULL, 0);
	page_say(page, STYLE_FAINT, "  These subsystems have %zu; try: cpudwell list 'sched:*'",
		 count);
}

/* There are thousands, and nearly all are safe to print as they are. */
static void print_tracepoint(struct page *page, const char *name)
{
	size_t plain = 0;

	while (name[plain] > ' ' && name[plain] <= '~')
		plain++;
	if (name[plain] || plain > PAGE_WIDTH - 2)
		page_say(page, STYLE_PLAIN, "  %s", name);
	else
		fprintf(page->file, "  %s\n", name);
}

static void print_usable(struct page *page, const struct value *entries, enum listing_style style)
{
	const char *kind = "";

	FOR_EACH_VALUE(entry, entries) {
		if (!is_usable(entry))
			continue;
		bool opens_section = !value_is(entry, "kind", kind);

		if (opens_section && *kind)
			page_gap(page);
		kind = value_text(entry, "kind");
		for (size_t i = 0; i < ARRAY_SIZE(sections) && opens_section; i++)
			if (text_equal(sections[i].kind, kind))
				page_say(page, STYLE_HEADING, "%s", sections[i].title);
		if (!text_equal(kind, "tracepoint"))
			print_row(page, entry);
		else if (style != LISTING_OVERVIEW)
			print_tracepoint(page, value_text(entry, "name"));
		else if (opens_section)
			print_subsystems(page, entries);
	}
	if (*kind)
		page_gap(page);
}

static void print_with_reason(struct page *page, const struct value *first,
			      enum listing_style style)
{
	const char *reason = value_text(first, "reason");
	char *line = NULL;
	size_t folded = 0;

	page_say(page, STYLE_WARNING, "  %s:", reason);
	for (const struct value *entry = first; entry; entry = entry->next) {
		const char *name = value_text(entry, "name");

		if (is_usable(entry) || !value_is(entry, "reason", reason))
			continue;
		if (style == LISTING_OVERVIEW && value_is(entry, "kind", "tracepoint"))
			folded++;
		else if (style == LISTING_MATCHES)
			print_row(page, entry);
		else
			flow(page, &line, name, strlen(name));
	}
	flow(page, &line, NULL, 0);
	if (folded)
		page_say(page, STYLE_PLAIN, "    %zu tracepoints", folded);
}

static void print_unusable(struct page *page, const struct value *entries, const char *title,
			   enum listing_style style)
{
	AUTO_FREE const char **reasons = NULL;
	size_t count = 0;

	FOR_EACH_VALUE(entry, entries) {
		bool printed = is_usable(entry);

		for (size_t i = 0; i < count && !printed; i++)
			printed = value_is(entry, "reason", reasons[i]);
		if (printed)
			continue;
		if (!count)
			page_say(page, STYLE_HEADING, "%s", title);
		*ARRAY_PUSH(reasons, count) = value_text(entry, "reason");
		print_with_reason(page, entry, style);
	}
	if (count)
		page_gap(page);
}

static void print_detail(struct page *page, const char *label, const char *text)
{
	if (text && *text)
		page_beside(page, STYLE_PLAIN, label, DETAIL_COLUMN, text);
}

static void print_encoding(struct page *page, const struct value *encoding)
{
	struct cpuset cpus = value_cpus(encoding, "cpus");
	AUTO_FREE char *where = cpuset_format(&cpus);
	AUTO_FREE char *text =
		xasprintf("%s on CPUs %s: ", value_text(encoding, "pmu") ?: "no PMU", where);

	if (value_get(encoding, "type"))
		text_append(&text, "type=%.0f", value_number(encoding, "type"));
	else
		text_append(&text, "%s", value_text(encoding, "reason"));
	FOR_EACH_VALUE(field, encoding)
		if (text_starts_with(field->key, "config") &&
		    (text_equal(field->key, "config") || !text_equal(field->text, "0x0")))
			text_append(&text, " %s=%s", field->key, field->text);
	print_detail(page, "  encoding", text);
}

static void print_attributes(struct page *page, const char *title, const struct value *attributes)
{
	if (value_first(attributes))
		page_say(page, STYLE_PLAIN, "  %s", title);
	FOR_EACH_VALUE(attribute, attributes) {
		AUTO_FREE char *label = xasprintf("    :%s", value_text(attribute, "name"));

		page_beside(page, STYLE_PLAIN, label, MASK_COLUMN,
			    value_text(attribute, "description"));
	}
}

static void print_details(struct page *page, const struct value *entry)
{
	const char *reason = value_text(entry, "reason");
	AUTO_FREE char *types = joined(value_get(entry, "core_types"));
	AUTO_FREE char *events = joined(value_get(entry, "events"));
	AUTO_FREE char *usable = !is_usable(entry) ? xasprintf("no: %s", reason)
				 : reason	   ? xasprintf("only on %s", types)
						   : xstrdup("yes");

	page_say(page, STYLE_HEADING, "%s", value_text(entry, "name"));
	page_say(page, STYLE_PLAIN, "  %s", value_text(entry, "description") ?: "");
	print_detail(page, "  kind", value_text(entry, "kind"));
	print_detail(page, "  also called", value_text(entry, "other_name"));
	print_detail(page, "  usable", usable);
	if (value_text(entry, "unit")) {
		AUTO_FREE char *unit = xasprintf("%g %s a count", value_number(entry, "scale"),
						 value_text(entry, "unit"));

		print_detail(page, "  unit", unit);
	}
	FOR_EACH_VALUE(encoding, value_get(entry, "encodings"))
		print_encoding(page, encoding);
	print_attributes(page, "unit masks", value_get(entry, "unit_masks"));
	print_attributes(page, "modifiers", value_get(entry, "modifiers"));
	print_detail(page, "  events", events);
	FOR_EACH_VALUE(metric, value_get(entry, "metrics")) {
		AUTO_FREE char *text = xasprintf("%s = %s", value_text(metric, "name"),
						 value_text(metric, "formula"));

		print_detail(page, "  metric", text);
	}
	page_gap(page);
}

static void print_core_types(struct page *page, const struct value *types)
{
	if (value_count(types) < 2)
		return;
	page_say(page, STYLE_HEADING, "Core types");
	FOR_EACH_VALUE(type, types) {
		struct cpuset cpus = value_cpus(type, "cpus");
		AUTO_FREE char *where = cpuset_format(&cpus);

		page_say(page, STYLE_PLAIN, "  %-8s CPUs %s: %s, %s", value_text(type, "name"),
			 where, value_text(type, "core") ?: "an unnamed core",
			 value_text(type, "pmu") ?: "no PMU in perf");
	}
	page_gap(page);
}

void text_list(struct page *page, const struct value *listing, enum listing_style style)
{
	const struct value *events = value_get(listing, "events");
	const struct value *presets = value_get(listing, "presets");

	if (style == LISTING_DETAILS) {
		FOR_EACH_VALUE(entry, events)
			print_details(page, entry);
		FOR_EACH_VALUE(entry, presets)
			print_details(page, entry);
	} else {
		if (style != LISTING_MATCHES)
			print_core_types(page, value_get(listing, "core_types"));
		print_usable(page, events, style);
		print_usable(page, presets, style);
		print_unusable(page, events, "Known, but not countable here", style);
		print_unusable(page, presets, "Presets and metrics that are not countable here",
			       style);
	}
	FOR_EACH_VALUE(note, value_get(listing, "notes"))
		page_say(page, STYLE_PLAIN, "%s", note->text);
}
