#include "results.h"

#include "base/memory.h"
#include "render/csv.h"
#include "render/json.h"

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

struct sink *results_sink(struct results *results)
{
	results->analysis_options.on_step = results->series ? print_step : NULL;
	results->analysis_options.context = results;
	results->analysis = analysis_new(&results->analysis_options);
	return analysis_sink(results->analysis);
}

struct value *results_report(struct results *results)
{
	struct findings findings = analysis_findings(results->analysis);

	return report_build(&findings, &results->report_options);
}

void results_print(struct results *results, const struct value *report)
{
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
}
