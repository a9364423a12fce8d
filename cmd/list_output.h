/* What `list` and `doctor` do alike. */
#pragma once

#include "output.h"
#include "report/value.h"

/* Writes the tree if the format is JSON or CSV. Returns false if it is text. */
bool write_as_data(struct output *output, const struct value *tree);
