/* The groups of metrics, each in a file of its own. */
#pragma once

#include "render/prometheus.h"
#include "render/prometheus_format.h"

void prometheus_residency(struct family *family, const struct findings *total);
void prometheus_events(struct family *family, const struct prometheus *prometheus,
		       const struct stream_info *info);
