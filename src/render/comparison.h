/* compare's results for a person, on a page that may be Markdown. */
#pragma once

#include "render/page.h"

void text_trials(struct page *page, const struct value *report);
void text_side_by_side(struct page *page, const struct value *report);
