/* bpf(2), which the C library does not wrap. Its descriptors close on exec. */
#pragma once

#include <linux/bpf.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"

/* The kernel rejects a request in which any unused byte is set, and an initialiser may leave some.
 */
#define BPF_REQUEST(name)                                                                          \
	union bpf_attr name;                                                                       \
	memset(&(name), 0, sizeof(name))

static inline int bpf_call(enum bpf_cmd command, union bpf_attr *request)
{
	return (int)syscall(SYS_bpf, command, request, sizeof(*request));
}
