/* The columns of the table of CPUs: which there are, and how each draws a cell. */
#pragma once

#include "tui/state.h"

struct column {
	const char *group; /* a title over neighbours, or NULL */
	struct label title;
	int width, widest;
	bool is_chart; /* left-aligned, and the last to be given spare room */
	bool optional; /* shown only if everything fits */

	void (*draw)(const struct view *view, const struct column *column, const struct row *row,
		     struct pen *pen);
	struct label key;	    /* in the row */
	const struct value *source; /* a counter or a metric */
};

/* A zeroed list is empty. The caller frees `items`. */
struct columns {
	struct column *items;
	size_t count;
};

/* At their narrowest, for the latest interval. */
struct columns columns_choose(const struct view *view);
