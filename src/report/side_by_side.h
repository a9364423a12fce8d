/* Several recordings' figures in one table. They may be of different machines and lengths. */
#pragma once

#include "report/value.h"

/* `reports` are from report_build. The caller frees the tree. */
struct value *side_by_side(char *const *paths, struct value *const *reports, size_t count);
