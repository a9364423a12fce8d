/* The lines of Prometheus's text format. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The metric whose samples are being written. Set `file` and zero the rest. */
struct family {
	FILE *file;
	const char *name, *help;
	bool announced;
};

struct prometheus_label {
	const char *name;
	const char *value; /* any bytes; NULL leaves the label out */
};

#define LABELS(...) ((const struct prometheus_label[]){__VA_ARGS__, {0}})
#define NO_LABELS ((const struct prometheus_label[]){{0}})

/* The name gets the prefix "cpudwell_". One that ends in "_total" is a counter, others gauges. */
void family_begin(struct family *family, const char *name, const char *help);

/* Exact to the nanosecond. */
void family_add_seconds(struct family *family, const struct prometheus_label *labels, uint64_t ns);
void family_add(struct family *family, const struct prometheus_label *labels, double value);
