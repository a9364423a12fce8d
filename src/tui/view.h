/* The live view: it takes intervals and keys, and draws the latest interval. */
#pragma once

#include "analysis/analysis.h"
#include "tui/terminal.h"

/* What keys change and the caller must act on. */
struct view_controls {
	uint64_t interval_ns;
	bool paused, quit;
};

struct view;

/* With `show_rates`, each counter gets a column, and not only the figures made from them. */
struct view *view_new(struct view_controls *controls, bool show_rates);
void view_free(struct view *view);

/* An on_step for an analysis with usage_per_step. Its context is the view. */
struct error *view_on_step(void *view, const struct findings *step);

/* Acts on the keys that are waiting, then draws. */
void view_refresh(struct view *view, struct terminal *terminal);
