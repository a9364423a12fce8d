/* What the parts of `doctor` share. */
#pragma once

#include "host/access.h"
#include "model/stream.h"
#include "perf/diagnosis_probe.h"
#include "report/value.h"

enum verdict {
	VERDICT_OK,
	VERDICT_LIMITED,
	VERDICT_NO
};

struct doctor {
	const struct sysroot *root;
	const struct stream_info *info; /* of a capture, as `stat` would make it */
	struct access access;
	struct prober prober;
	struct value *tree, *checks;
};

/* The finding and the remedy, which may be NULL, may each have several lines. */
void doctor_say(struct doctor *doctor, const char *name, enum verdict verdict, const char *finding,
		const char *remedy);

void check_counters(struct doctor *doctor);
void check_user_reads(struct doctor *doctor);
