/* Writes a stream as a Perfetto trace while it arrives. Events outside its windows are left out. */
#pragma once

#include <stdio.h>

#include "model/stream.h"

struct perfetto;

/* The file may be a pipe. The caller closes it, and so learns of a failed write. */
struct perfetto *perfetto_new(FILE *file);
void perfetto_free(struct perfetto *perfetto);

struct sink *perfetto_sink(struct perfetto *perfetto);

/* Writes what is still held back. Call it once, after the last event. */
void perfetto_finish(struct perfetto *perfetto);
