/* From a stream to printed results, for stat and report: analysis, report and a format. */
#pragma once

#include "output.h"
#include "render/text.h"
#include "report/series.h"

struct results {
	/* Set before results_sink. */
	struct output *output;			  /* open; text, JSON, CSV or HTML */
	struct output *html;			  /* open; a page as well, or NULL */
	struct analysis_options analysis_options; /* but not on_step and context */
	struct report_options report_options;
	struct text_options text_options;
	bool series; /* print each interval too */

	struct analysis *analysis;
	size_t steps;
	struct series *charts; /* if there is a page to write */
	struct sink both;
};

struct sink *results_sink(struct results *results);

/* The report of the window that has closed. The caller frees it, and may add to it first. */
struct value *results_report(struct results *results);
void results_print(struct results *results, const struct value *report);

void results_deinit(struct results *results);
