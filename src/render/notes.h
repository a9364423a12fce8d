/* A few lines on what a live run cannot measure, and why. */
#pragma once

#include "model/stream.h"
#include "report/value.h"

/* Empty if nothing is missing. The caller frees them. */
char *notes_text(const struct stream_info *info, const struct value *report);
