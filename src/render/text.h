/* A report as text for a person. */
#pragma once

#include "render/page.h"

/* Zeroed, it folds a large machine into clusters and shortens large numbers. */
struct text_options {
	bool every_cpu;
	bool exact_counts;
};

void text_report(struct page *page, const struct value *report, const struct text_options *options);
void text_step(struct page *page, const struct value *step, const struct text_options *options);

/* The sections, each in a file of its own. Each ends with a gap if it printed anything. */
void text_counters(struct page *page, const struct value *report,
		   const struct text_options *options);
void text_cpus(struct page *page, const struct value *report, const struct text_options *options);
void text_threads(struct page *page, const struct value *report);
