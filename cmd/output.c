#include "output.h"

#include <errno.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli.h"
#include "input.h"
#include "render/csv.h"
#include "render/json.h"

enum {
	OPTION_FORMAT = 0x4000
};

static const struct {
	const char *name, *ending;
} formats[] = {
	[FORMAT_TEXT] = {.name = "text", .ending = ".txt"},
	[FORMAT_JSON] = {.name = "json", .ending = ".json"},
	[FORMAT_CSV] = {.name = "csv", .ending = ".csv"},
	[FORMAT_HTML] = {.name = "html", .ending = ".html"},
	[FORMAT_PERFETTO] = {.name = "perfetto", .ending = ".pftrace"},
	[FORMAT_MARKDOWN] = {.name = "markdown", .ending = ".md"},
};

static bool offers(const struct output *output, size_t format)
{
	return format <= FORMAT_CSV || (output->extra_formats & FORMAT_BIT(format));
}

static enum format format_named(const struct output *output, const char *name)
{
	const char *names[ARRAY_SIZE(formats) + 1] = {0};
	enum format offered[ARRAY_SIZE(formats)] = {0};
	size_t count = 0;

	for (size_t format = 0; format < ARRAY_SIZE(formats); format++) {
		if (!offers(output, format))
			continue;
		offered[count] = (enum format)format;
		names[count++] = formats[format].name;
	}
	return offered[cli_choice("--format", name, names)];
}

static enum format format_by_ending(const struct output *output)
{
	const char *ending = strrchr(output->path, '.');

	for (size_t format = 0; ending && format < ARRAY_SIZE(formats); format++)
		if (offers(output, format) && strcasecmp(ending, formats[format].ending) == 0)
			return (enum format)format;
	return FORMAT_TEXT;
}

void output_set_path(struct output *output, const char *path)
{
	if (input_is_recording(path))
		cli_refuse(error_remedy(
			error_new("the results would overwrite %s, which is a recording", path),
			"name another file for them; a file to read takes no option"));
	output->path = path;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct output *output = state->input;

	if (key == OPTION_FORMAT) {
		output->format = format_named(output, arg);
		output->format_given = true;
	} else if (key == 'o') {
		output_set_path(output, arg);
		if (!output->format_given)
			output->format = format_by_ending(output);
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static char *list_formats(int key, const char *text, void *input)
{
	char *help = text ? xstrdup(text) : NULL;

	for (size_t format = FORMAT_HTML;
	     key == OPTION_FORMAT && input && format < ARRAY_SIZE(formats); format++)
		if (offers(input, format))
			text_append(&help, ", %s", formats[format].name);
	return help;
}

const struct argp output_argp = {
	.options =
		(const struct argp_option[]){
			{.name = "format",
			 .key = OPTION_FORMAT,
			 .arg = "FORMAT",
			 .doc = "One of text, json, csv"},
			{.name = "output",
			 .key = 'o',
			 .arg = "FILE",
			 .doc = "Write the results to FILE; its ending picks the format"},
			{0},
		},
	.parser = parse_option,
	.help_filter = list_formats,
};

static bool is_own_file(const struct output *output)
{
	return output->path && !text_equal(output->path, "-");
}

struct error *output_open(struct output *output)
{
	if (!is_own_file(output)) {
		output->file = output->path ? stdout : output->fallback;
		return NULL;
	}
	output->file = fopen(output->path, "ae");
	return output->file ? NULL : error_errno(errno, "cannot write to %s", output->path);
}

FILE *output_file(struct output *output)
{
	if (is_own_file(output) && !output->append) {
		/* This fails on a pipe or a device, which has nothing to empty. */
		if (ftruncate(fileno(output->file), 0) == 0)
			rewind(output->file);
		output->append = true;
	}
	return output->file;
}

bool output_write_data(struct output *output, const struct value *tree)
{
	FILE *file = output_file(output);

	if (output->format == FORMAT_JSON) {
		json_write(file, tree, JSON_INDENTED);
		fputc('\n', file);
	} else if (output->format == FORMAT_CSV) {
		csv_write_heading(file);
		csv_write(file, tree, NULL);
	}
	return output->format == FORMAT_JSON || output->format == FORMAT_CSV;
}

struct error *output_close(struct output *output)
{
	FILE *file = TAKE(output->file);

	if (!file)
		return NULL;
	bool failed = ferror(file);
	if ((is_own_file(output) ? fclose(file) : fflush(file)) == 0 && !failed)
		return NULL;
	return error_errno(errno, "cannot write the results to %s",
			   is_own_file(output) ? output->path
			   : file == stderr    ? "stderr"
					       : "stdout");
}
