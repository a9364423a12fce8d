/* A few lines on what a live run cannot measure, and why. */
#pragma once

#include "report/value.h"

/* Empty if nothing is missing. The caller frees them. */
char *notes_text(const struct value *report);
