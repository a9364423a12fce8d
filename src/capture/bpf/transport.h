#pragma once

#include "capture/bpf/kernel.h"
#include "capture/transport.h"

/* bpf_transport_open, for a kernel that has been described already. */
struct error *bpf_transport_open_with(const struct transport_request *request,
				      const struct kernel_types *types, struct transport **out);
