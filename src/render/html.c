#include "render/html.h"

#include "base/memory.h"
#include "base/text.h"
#include "html_page.h"
#include "render/json.h"
#include "render/text.h"

#define MOST_PAGE_BYTES ((size_t)1950 * 1000)
#define LEAST_SERIES_BYTES ((size_t)1000 * 1000)

/* What the page does not show, or takes from the series. These grow with the machine. */
static bool is_left_out(const char *key, bool top)
{
	static const char *const anywhere[] = {"per_cpu", "per_cpu_per_second", "frequency_ns",
					       "frequency_active_ns"};
	static const char *const at_top[] = {"cpus", "domains", "processes", "counter_parts"};

	for (size_t i = 0; i < ARRAY_SIZE(anywhere); i++)
		if (text_equal(key, anywhere[i]))
			return true;
	for (size_t i = 0; top && i < ARRAY_SIZE(at_top); i++)
		if (text_equal(key, at_top[i]))
			return true;
	return false;
}

static void copy_members(struct value *copy, const struct value *container, bool top)
{
	FOR_EACH_VALUE(member, container) {
		const char *key = container->type == VALUE_LIST ? NULL : member->key;

		if (is_left_out(member->key, top))
			continue;
		if (member->type == VALUE_RECORD) {
			copy_members(value_add_record(copy, key), member, false);
		} else if (member->type == VALUE_LIST) {
			copy_members(value_add_list(copy, key), member, false);
		} else if (member->type == VALUE_TEXT) {
			value_add_text(copy, key, member->text);
		} else if (member->type == VALUE_FLAG) {
			value_add_flag(copy, key, member->integer);
		} else if (member->type == VALUE_REAL || member->type == VALUE_SHARE) {
			value_add_real(copy, key, member->real);
		} else {
			value_known_if(value_add_integer(copy, key, member->integer),
				       member->type != VALUE_UNKNOWN);
		}
	}
}

/* The page says what the terminal says, in the same words. */
static void add_prose(struct value *parent, const char *key, const struct value *report,
		      void (*say)(struct page *page, const struct value *report))
{
	AUTO_FREE char *text = NULL;
	size_t size;
	struct page page = {
		.file = open_memstream(&text, &size), .unicode = true, .unwrapped = true};

	if (!page.file)
		return;
	say(&page, report);
	fclose(page.file);
	value_add_text(parent, key, text);
}

static char *report_json(const struct findings *findings, const struct report_options *options)
{
	AUTO_VALUE struct value *report = report_build(findings, options);
	AUTO_VALUE struct value *shown = value_new();

	copy_members(shown, report, true);
	value_add_text(shown, "version", CPUDWELL_VERSION);
	add_prose(shown, "depth_prose", report, text_depth);
	add_prose(shown, "quality_prose", report, text_quality);
	return json_text(shown, JSON_COMPACT);
}

/* With no '<', no text in the data can end its element or start a comment. */
static void write_data(FILE *file, const char *id, const char *json)
{
	fprintf(file, "<script type=\"application/json\" id=\"%s\">", id);
	while (*json) {
		json += fwrite(json, 1, strcspn(json, "<"), file);
		if (ferror(file))
			return;
		if (*json == '<') {
			fputs("\\u003c", file);
			json++;
		}
	}
	fputs("</script>\n", file);
}

void html_write(FILE *file, const struct findings *findings, const struct report_options *options,
		struct series *series)
{
	AUTO_FREE char *report = report_json(findings, options);
	size_t used = sizeof(page_head) + sizeof(page_tail) + strlen(report);
	size_t room = MOST_PAGE_BYTES - MIN(used, MOST_PAGE_BYTES - LEAST_SERIES_BYTES);
	AUTO_VALUE struct value *columns =
		series_describe(series, findings->summary, &options->counters, room);
	AUTO_FREE char *charts = json_text(columns, JSON_COMPACT);

	fwrite(page_head, 1, sizeof(page_head), file);
	write_data(file, "report-data", report);
	write_data(file, "series-data", charts);
	fwrite(page_tail, 1, sizeof(page_tail), file);
}
