/* One small program for each tracepoint. Each packs the tracepoint's arguments into a record. */
#pragma once

#include "capture/bpf/assembler.h"
#include "capture/bpf/kernel.h"
#include "capture/bpf/rings.h"

struct code program_assemble(enum hook hook, const struct kernel_types *types,
			     const struct bpf_rings *rings);
