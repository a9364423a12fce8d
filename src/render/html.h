/* A report and its series as one page that needs nothing else. The page is in html/. */
#pragma once

#include <stdio.h>

#include "report/series.h"

/* The findings and the series are of the same window, which has closed. */
void html_write(FILE *file, const struct findings *findings, const struct report_options *options,
		struct series *series);
