/* A tree of values as JSON. */
#pragma once

#include <stdio.h>

#include "report/value.h"

enum json_layout {
	JSON_COMPACT,
	JSON_INDENTED,
};

/* Without a final newline. */
void json_write(FILE *file, const struct value *value, enum json_layout layout);

/* As allocated text. */
char *json_text(const struct value *value, enum json_layout layout);
