/* A tree of values as CSV: one value a line, so that every table fits the same five columns. */
#pragma once

#include <stdio.h>

#include "report/value.h"

/* interval_ns,table,row,key,value */
void csv_write_heading(FILE *file);

/*
 * Each member of the record is a table. A list's rows are named by their first field. `interval`
 * is the first column: the start of an interval, or NULL for the whole window.
 */
void csv_write(FILE *file, const struct value *record, const struct value *interval);

/* One field, quoted if need be, and never in a form that a spreadsheet would run. */
void csv_write_scalar(FILE *file, const struct value *scalar);
