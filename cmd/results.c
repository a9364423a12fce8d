#include "results.h"

#include "base/memory.h"
#include "render/csv.h"
#include "render/html.h"
#include "render/json.h"

#define THREADS_ON_PAGE 100

/* Intervals are written as they end, so that a long series takes no memory. */
static struct error *print_step(void *context, const struct findings *findings)
{
	struct results *results = context;
	AUTO_VALUE struct value *step = report_build_step(findings, &results->report_options);
	FILE *file = output_file(results->output);
	bool first = results->steps++ == 0;

	if (results->output->format == FORMAT_JSON) {
		fputs(first ? "{\n  \"series\": [\n    " : ",\n    ", file);
		json_write(file, step, JSON_COMPACT);
	} else if (results->output->format == FORMAT_CSV) {
		if (first)
			csv_write_heading(file);
		csv_write(file, step, value_get(step, "window.start_ns"));
	} else {
		struct page page = page_on(file);

		text_step(&page, step, &results->text_options);
	}
	fflush(file);
	return NULL;
}

static struct error *begin_both(struct sink *sink, const struct stream_info *info)
{
	struct results *results = CONTAINER_OF(sink, struct results, both);
	struct sink *whole = analysis_sink(results->analysis),
		    *steps = series_sink(results->charts);

	TRY(whole->begin(whole, info));
	return steps->begin(steps, info);
}

static struct error *feed_both(struct sink *sink, const struct event *events, size_t count)
{
	struct results *results = CONTAINER_OF(sink, struct results, both);
	struct sink *whole = analysis_sink(results->analysis),
		    *steps = series_sink(results->charts);

	TRY(whole->events(whole, events, count));
	return steps->events(steps, events, count);
}

struct sink *results_sink(struct results *results)
{
	bool only_page = results->output->format == FORMAT_HTML;

	results->analysis_options.on_step = results->series && !only_page ? print_step : NULL;
	results->analysis_options.context = results;
	results->analysis = analysis_new(&results->analysis_options);
	if (!only_page && !results->html)
		return analysis_sink(results->analysis);
	results->charts = series_new(&results->analysis_options);
	results->both = (struct sink){.begin = begin_both, .events = feed_both};
	return &results->both;
}

struct value *results_report(struct results *results)
{
	struct findings findings = analysis_findings(results->analysis);

	return report_build(&findings, &results->report_options);
}

/* It has room for more threads than the other formats list unasked. */
static void print_page(struct results *results, struct output *output)
{
	struct findings findings = analysis_findings(results->analysis);
	struct report_options options = results->report_options;

	options.usage_rows = options.usage_rows ?: THREADS_ON_PAGE;
	html_write(output_file(output), &findings, &options, results->charts);
}

void results_print(struct results *results, const struct value *report)
{
	if (results->html)
		print_page(results, results->html);
	if (results->output->format == FORMAT_HTML) {
		print_page(results, results->output);
		return;
	}
	FILE *file = output_file(results->output);

	if (results->output->format == FORMAT_JSON) {
		AUTO_FREE char *text = json_text(report, JSON_INDENTED);

		/* After a series, the object is already open. */
		fprintf(file, "%s%s\n", results->steps ? "\n  ]," : "{", text + 1);
	} else if (results->output->format == FORMAT_CSV) {
		if (!results->steps)
			csv_write_heading(file);
		csv_write(file, report, NULL);
	} else {
		struct page page = page_on(file);

		text_report(&page, report, &results->text_options);
	}
}

void results_deinit(struct results *results)
{
	analysis_free(TAKE(results->analysis));
	series_free(TAKE(results->charts));
}
