/* The options of every subcommand that captures: -e, -M, --transport and --ring-size. */
#pragma once

#include <argp.h>

#include "capture/capture.h"

/* An argp child. Its input is a struct capture_plan. */
extern const struct argp capture_argp;

/* Frees what parsing added to the plan. */
void capture_options_deinit(struct capture_plan *plan);

/* The exit status for an error from a capture, which may be NULL. */
int capture_failure_status(const struct capture *capture, const struct error *err, bool wrapping);
