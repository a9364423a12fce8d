/* A report as text for a person. */
#pragma once

#include "render/page.h"
#include "report/report.h"

/* Less than this share of the time is not worth a sentence. */
#define NOTEWORTHY_SHARE 0.05

/* Zeroed, it folds a large machine into clusters and shortens large numbers. */
struct text_options {
	bool every_cpu;
	bool exact_counts;
	size_t thread_rows; /* if set, list this many of the system's threads, and its processes */
};

void text_report(struct page *page, const struct value *report, const struct text_options *options);
void text_step(struct page *page, const struct value *step, const struct text_options *options);

/* The sections, each in a file of its own. Each ends with a gap if it printed anything. */
void text_counters(struct page *page, const struct value *report,
		   const struct text_options *options);
void text_cpus(struct page *page, const struct value *report, const struct text_options *options);
void text_threads(struct page *page, const struct value *report,
		  const struct text_options *options);
void text_depth(struct page *page, const struct value *report);
void text_quality(struct page *page, const struct value *report);

/* The part of text_quality that says which measures fall short, and why. */
void text_sources(struct page *page, const struct value *report);
