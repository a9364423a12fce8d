#include "render/page.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#define GUTTER 2
#define NARROWEST_ELASTIC 16

struct grid_cell {
	char *text;
	size_t column;
	enum alignment alignment;
};

static const char *setting(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

struct page page_on(FILE *file)
{
	const char *locale = setting("LC_ALL") ?: setting("LC_CTYPE") ?: setting("LANG") ?: "";

	return (struct page){
		.file = file,
		.colour = isatty(fileno(file)) && !setting("NO_COLOR") &&
			  !text_equal(setting("TERM") ?: "dumb", "dumb"),
		.unicode = strcasestr(locale, "utf-8") || strcasestr(locale, "utf8"),
	};
}

static void put_line(struct page *page, enum style style, int indent, const char *text,
		     size_t length)
{
	static const char *const codes[] = {
		[STYLE_HEADING] = "\033[1m",
		[STYLE_FAINT] = "\033[2m",
		[STYLE_GOOD] = "\033[32m",
		[STYLE_WARNING] = "\033[33m",
	};
	bool styled = page->colour && style != STYLE_PLAIN;

	while (length && text[length - 1] == ' ')
		length--;
	fprintf(page->file, "%*s%s%.*s%s\n", indent, "", styled ? codes[style] : "", (int)length,
		text, styled ? "\033[0m" : "");
}

static void put_markdown(struct page *page, const char *text)
{
	for (; *text; text++)
		fprintf(page->file, "%s%c", strchr("\\`*_[]<>|#&~$", *text) ? "\\" : "", *text);
}

void page_say(struct page *page, enum style style, const char *format, ...)
{
	AUTO_FREE char *raw = NULL;

	FORMAT_ARGUMENTS(raw, format);
	AUTO_FREE char *text = text_printable(raw);
	int indent = (int)MIN(strspn(text, " "), PAGE_WIDTH / 2);

	if (page->markdown) {
		const char *emphasis = style == STYLE_HEADING ? "**" : "";

		fputs(emphasis, page->file);
		put_markdown(page, text + strspn(text, " "));
		fprintf(page->file, "%s\n\n", emphasis);
		return;
	}
	for (const char *rest = text; *(rest += strspn(rest, " "));) {
		size_t length =
			page->unwrapped ? strlen(rest) : text_fit(rest, PAGE_WIDTH - indent);
		const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;

		if (space)
			length = (size_t)(space - rest);
		put_line(page, style, indent, rest, length);
		rest += length;
	}
}

void page_gap(struct page *page)
{
	fputc('\n', page->file);
}

void grid_add(struct grid *grid, enum alignment alignment, const char *format, ...)
{
	AUTO_FREE char *raw = NULL;

	FORMAT_ARGUMENTS(raw, format);
	*ARRAY_PUSH(grid->cells, grid->count) = (struct grid_cell){
		.text = text_printable(raw),
		.column = grid->column++,
		.alignment = alignment,
	};
}

void grid_add_value(struct grid *grid, const struct value *value)
{
	double number = value_number(value, "");
	struct label label = {"?"};

	switch (value ? value->type : VALUE_UNKNOWN) {
	case VALUE_TEXT:
		grid_add(grid, ALIGN_LEFT, "%s", value->text);
		return;
	case VALUE_FLAG:
		label = format_label("%s", value->integer ? "yes" : "no");
		break;
	case VALUE_INTEGER:
		label = format_count(number);
		break;
	case VALUE_DURATION:
		label = format_duration((uint64_t)value->integer);
		break;
	case VALUE_KHZ:
		label = format_label("%.0f", number / 1000);
		break;
	case VALUE_REAL:
		label = number < 1000 ? format_label("%.2f", number) : format_count(number);
		break;
	case VALUE_SHARE:
		label = format_share(number);
		break;
	default:
		break;
	}
	grid_add(grid, ALIGN_RIGHT, "%s", label.text);
}

void grid_end_row(struct grid *grid)
{
	grid->column = 0;
}

/* Fills in each column's width, and returns the number of columns. */
static size_t measure(const struct grid *grid, int *widths)
{
	size_t columns = 0, elastic = SIZE_MAX;
	int total = -GUTTER;

	for (const struct grid_cell *cell = grid->cells; cell && cell < grid->cells + grid->count;
	     cell++) {
		if (cell->alignment == ALIGN_SPILL)
			continue;
		widths[cell->column] = MAX(widths[cell->column], text_width(cell->text));
		columns = MAX(columns, cell->column + 1);
		if (cell->alignment == ALIGN_ELASTIC)
			elastic = cell->column;
	}
	for (size_t column = 0; column < columns; column++)
		total += widths[column] + GUTTER;
	if (elastic != SIZE_MAX && total > PAGE_WIDTH && widths[elastic] > NARROWEST_ELASTIC)
		widths[elastic] = MAX(NARROWEST_ELASTIC, widths[elastic] - (total - PAGE_WIDTH));
	return columns;
}

static void append_cell(char **line, const struct grid_cell *cell, int width)
{
	if (cell->alignment == ALIGN_SPILL)
		width = MAX(PAGE_WIDTH - text_width(*line), 1);
	bool cut = text_width(cell->text) > width;
	AUTO_FREE char *text = xstrndup(cell->text, text_fit(cell->text, width - cut));
	int padding = width - cut - text_width(text);
	int before = cell->alignment == ALIGN_RIGHT ? padding : 0;

	text_append(line, "%*s%s%s%*s", before, "", text, cut ? "~" : "", padding - before + GUTTER,
		    "");
}

/* Prints the first column, and those from `first` to before `end`. */
static void print_columns(const struct grid *grid, struct page *page, const int *widths,
			  size_t first, size_t end)
{
	for (size_t i = 0; i < grid->count;) {
		enum style style = i ? STYLE_PLAIN : STYLE_HEADING;
		AUTO_FREE char *line = xstrdup("");

		do {
			const struct grid_cell *cell = &grid->cells[i++];

			if (!cell->column || (cell->column >= first && cell->column < end))
				append_cell(&line, cell, widths[cell->column]);
		} while (i < grid->count && grid->cells[i].column);
		put_line(page, style, 0, line, strlen(line));
	}
}

static void print_markdown(const struct grid *grid, struct page *page)
{
	for (size_t i = 0; i < grid->count; i++) {
		fputs("| ", page->file);
		put_markdown(page, grid->cells[i].text);
		bool ends_row = i + 1 == grid->count || !grid->cells[i + 1].column;

		fputs(ends_row ? " |\n" : " ", page->file);
		for (size_t column = 0; ends_row && i == grid->cells[i].column && column <= i;
		     column++)
			fprintf(page->file, "|---%s%s",
				grid->cells[column].alignment == ALIGN_RIGHT ? ":" : "",
				column == i ? "|\n" : "");
	}
}

static void print_aligned(const struct grid *grid, struct page *page)
{
	AUTO_FREE int *widths = xcalloc(grid->count + 1, sizeof(*widths));
	size_t columns = measure(grid, widths), first = 1;

	do {
		size_t end = first + 1;

		for (int used = widths[0] + GUTTER + widths[MIN(first, grid->count)];
		     end < columns && (used += GUTTER + widths[end]) <= PAGE_WIDTH;)
			end++;
		if (first > 1)
			page_gap(page);
		print_columns(grid, page, widths, first, end < columns ? end : SIZE_MAX);
		first = end;
	} while (first < columns);
}

void grid_print(struct grid *grid, struct page *page)
{
	if (page->markdown)
		print_markdown(grid, page);
	else
		print_aligned(grid, page);

	for (size_t i = 0; i < grid->count; i++)
		free(grid->cells[i].text);
	free(grid->cells);
	*grid = (struct grid){0};
}
