/* What `list` and `doctor` print for a person. */
#pragma once

#include "render/page.h"

enum listing_style {
	LISTING_OVERVIEW, /* as LISTING_WHOLE, with tracepoints folded into their subsystems */
	LISTING_WHOLE,	  /* what cannot be counted is only named */
	LISTING_MATCHES,  /* everything is described */
	LISTING_DETAILS,
};

void text_list(struct page *page, const struct value *listing, enum listing_style style);
void text_doctor(struct page *page, const struct value *diagnosis);

/* `label`, and beside it `text`, wrapped in a column that starts at `column`. */
void page_beside(struct page *page, enum style style, const char *label, int column,
		 const char *text);
