/* From a record to the hits that it stands for. */
#pragma once

#include "capture/bpf/format.h"
#include "capture/hits.h"

/* `name` is read only for the kinds that have one. */
void record_pass_on(struct hits *hits, struct hit hit, enum record_kind kind, uint64_t fields,
		    const char *name);
