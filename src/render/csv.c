#include "render/csv.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"

struct place {
	FILE *file;
	const struct value *interval, *row;
	const char *table;
};

static void write_text(FILE *file, const char *raw)
{
	AUTO_FREE char *text = text_printable(raw);
	bool formula = text[0] && strchr("=+-@", text[0]);
	bool quoted = formula || strpbrk(text, "\",;");

	if (quoted)
		fputs(formula ? "\"'" : "\"", file);
	for (const char *c = text; *c; c++) {
		if (*c == '"')
			fputc('"', file);
		fputc(*c, file);
	}
	if (quoted)
		fputc('"', file);
}

void csv_write_scalar(FILE *file, const struct value *scalar)
{
	switch (scalar ? scalar->type : VALUE_UNKNOWN) {
	case VALUE_FLAG:
		fputs(scalar->integer ? "true" : "false", file);
		break;
	case VALUE_INTEGER:
	case VALUE_DURATION:
	case VALUE_KHZ:
		fprintf(file, "%" PRId64, scalar->integer);
		break;
	case VALUE_REAL:
	case VALUE_SHARE:
		fprintf(file, "%.12g", scalar->real);
		break;
	case VALUE_TEXT:
		write_text(file, scalar->text);
		break;
	default:
		break;
	}
}

static void write_values(const struct place *place, const char *key, const struct value *value)
{
	if (value->type == VALUE_RECORD || value->type == VALUE_LIST) {
		size_t index = 0;

		FOR_EACH_VALUE(child, value) {
			const char *dot = *key ? "." : "";
			AUTO_FREE char *path = value->type == VALUE_LIST
						       ? xasprintf("%s%s%zu", key, dot, index++)
						       : xasprintf("%s%s%s", key, dot, child->key);

			write_values(place, path, child);
		}
		return;
	}
	csv_write_scalar(place->file, place->interval);
	fprintf(place->file, ",%s,", place->table);
	csv_write_scalar(place->file, place->row);
	fputc(',', place->file);
	write_text(place->file, key);
	fputc(',', place->file);
	csv_write_scalar(place->file, value);
	fputc('\n', place->file);
}

void csv_write_heading(FILE *file)
{
	fputs("interval_ns,table,row,key,value\n", file);
}

void csv_write(FILE *file, const struct value *record, const struct value *interval)
{
	FOR_EACH_VALUE(table, record) {
		struct place place = {.file = file, .interval = interval, .table = table->key};

		if (table->type != VALUE_LIST || !value_first(value_first(table))) {
			write_values(&place, "", table);
			continue;
		}
		FOR_EACH_VALUE(row, table) {
			place.row = value_first(row);
			write_values(&place, "", row);
		}
	}
}
