/* cmocka, with what it needs included first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

#define assert_ok(call)                                                                            \
	do {                                                                                       \
		struct error *failure_ = (call);                                                   \
		if (failure_)                                                                      \
			fail_msg("%s", failure_->message);                                         \
	} while (0)
