#include "list_output.h"

#include "render/csv.h"
#include "render/json.h"

bool write_as_data(struct output *output, const struct value *tree)
{
	FILE *file = output_file(output);

	if (output->format == FORMAT_JSON) {
		json_write(file, tree, JSON_INDENTED);
		fputc('\n', file);
	} else if (output->format == FORMAT_CSV) {
		csv_write_heading(file);
		csv_write(file, tree, NULL);
	}
	return output->format != FORMAT_TEXT;
}
