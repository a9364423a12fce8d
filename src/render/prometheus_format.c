#include "render/prometheus_format.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

void family_begin(struct family *family, const char *name, const char *help)
{
	*family = (struct family){.file = family->file, .name = name, .help = help};
}

static void announce(struct family *family)
{
	bool is_counter = text_equal(strrchr(family->name, '_') ?: "", "_total");

	fprintf(family->file, "# HELP cpudwell_%s %s\n# TYPE cpudwell_%s %s\n", family->name,
		family->help, family->name, is_counter ? "counter" : "gauge");
	family->announced = true;
}

static void put_quoted(FILE *file, const char *raw)
{
	AUTO_FREE char *text = text_printable(raw);

	fputc('"', file);
	for (const char *byte = text; *byte; byte++) {
		if (*byte == '"' || *byte == '\\')
			fputc('\\', file);
		fputc(*byte, file);
	}
	fputc('"', file);
}

static void put_series(struct family *family, const struct prometheus_label *labels)
{
	char separator = '{';

	if (!family->announced)
		announce(family);
	fprintf(family->file, "cpudwell_%s", family->name);
	for (; labels->name; labels++) {
		if (!labels->value)
			continue;
		fprintf(family->file, "%c%s=", separator, labels->name);
		put_quoted(family->file, labels->value);
		separator = ',';
	}
	fputs(separator == '{' ? " " : "} ", family->file);
}

void family_add_seconds(struct family *family, const struct prometheus_label *labels, uint64_t ns)
{
	put_series(family, labels);
	if (ns % NS_PER_S)
		fprintf(family->file, "%" PRIu64 ".%09" PRIu64 "\n", ns / NS_PER_S, ns % NS_PER_S);
	else
		fprintf(family->file, "%" PRIu64 "\n", ns / NS_PER_S);
}

void family_add(struct family *family, const struct prometheus_label *labels, double value)
{
	put_series(family, labels);
	fprintf(family->file, "%.15g\n", value);
}
