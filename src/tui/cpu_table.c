/* The table of CPUs: fits its columns to the screen, and folds and scrolls its rows. */
#include <curses.h>

#include "base/memory.h"
#include "base/text.h"
#include "render/text.h"
#include "tui/columns.h"

#define LABEL_WIDTH 8 /* with the mark for unknown time */
#define MAP_GROUP 8

/* The last column is left for the mark that says more lie to the right. */
static int room_for_columns(void)
{
	return COLS - LABEL_WIDTH - 1;
}

static int total_width(const struct column *columns, size_t count)
{
	int width = 0;

	for (size_t i = 0; i < count; i++)
		width += columns[i].width + 1;
	return width;
}

static void drop_optional(struct columns *columns)
{
	size_t kept = 0;

	for (size_t i = 0; i < columns->count; i++)
		if (!columns->items[i].optional)
			columns->items[kept++] = columns->items[i];
	columns->count = kept;
}

static void widen(struct column *columns, size_t count, bool charts)
{
	int spare = room_for_columns() - total_width(columns, count);

	for (int before = 0; spare != before;) {
		before = spare;
		for (size_t i = 0; i < count && spare > 0; i++) {
			bool grows = columns[i].is_chart == charts &&
				     columns[i].width < columns[i].widest;

			columns[i].width += grows;
			spare -= grows;
		}
	}
}

/* Returns those that are on the screen, as a part of `all`. */
static struct columns fit(struct view *view, struct columns *all)
{
	size_t first = 0, count = 0;

	if (total_width(all->items, all->count) > room_for_columns())
		drop_optional(all);
	while (first < (size_t)view->first_column &&
	       total_width(all->items + first, all->count - first) > room_for_columns())
		first++;
	view->first_column = (int)first;
	while (first + count < all->count &&
	       total_width(all->items + first, count + 1) <= room_for_columns())
		count++;
	widen(all->items + first, count, false);
	widen(all->items + first, count, true);
	return (struct columns){all->items + first, count};
}

static void draw_headings(const struct columns *columns, struct pen *pen, bool more_left,
			  bool more_right)
{
	pen->column = LABEL_WIDTH + 1;
	for (size_t i = 0, count; i < columns->count; i += count) {
		const struct column *first = &columns->items[i];

		for (count = 1; i + count < columns->count && first[count].group == first->group;)
			count++;
		pen_field(pen, STYLE_FAINT, 1 - total_width(first, count), first->group ?: "");
	}
	pen_next_line(pen);
	pen_field(pen, STYLE_HEADING, -LABEL_WIDTH, more_left ? "CPU    <" : "CPU");
	for (const struct column *column = columns->items; column < columns->items + columns->count;
	     column++)
		pen_field(pen, STYLE_HEADING, column->is_chart ? -column->width : column->width,
			  column->title.text);
	pen->column = COLS - 1;
	if (more_right)
		pen_say(pen, STYLE_WARNING, ">");
	pen_next_line(pen);
}

static bool is_offline(const struct view *view, const struct row *row)
{
	return row_share(view, row, "idle_ns.offline") == 1;
}

/* Whether the row's figures leave out a noticeable part of the interval. */
static bool is_partial(const struct view *view, const struct row *row)
{
	double missing = row->kind == ROW_CPU ? row_share(view, row, "idle_ns.offline") : 0;

	if (view->has_activity)
		missing = MAX(missing, row_share(view, row, "depth_ns.unknown"));
	if (view->has_idle)
		missing = MAX(missing, row_share(view, row, "idle_ns.unknown"));
	if (view->has_requested)
		missing = MAX(missing, row_share(view, row, "frequency_ns.unknown"));
	return missing >= NOTICEABLE_SHARE;
}

static void draw_row(const struct view *view, const struct columns *columns, const struct row *row,
		     struct pen *pen)
{
	bool is_cpu = row->kind == ROW_CPU, offline = is_offline(view, row);

	pen_field(pen, is_cpu ? STYLE_PLAIN : STYLE_HEADING, 1 - LABEL_WIDTH,
		  is_cpu ? format_label("%4s", row->label.text).text : row->label.text);
	pen->column--;
	pen_say(pen, STYLE_WARNING, "%s ", !offline && is_partial(view, row) ? "*" : " ");
	if (offline)
		pen_say(pen, STYLE_FAINT, "offline");
	for (size_t i = 0; !offline && i < columns->count; i++)
		columns->items[i].draw(view, &columns->items[i], row, pen);
}

/* Without tracing there is no queue, but a CPU that is active has at least one thread. */
static double map_depth(const struct view *view, const struct row *row)
{
	const struct value *idle = value_get(row->value, "idle_ns");
	double active = value_number(idle, "active");

	return view->has_activity ? row_cpu_depth(row) : active / (active + known_ns(idle));
}

static void draw_map_line(const struct view *view, const struct row *rows, size_t count,
			  struct pen *pen)
{
	pen_field(pen, STYLE_FAINT, -LABEL_WIDTH, format_label("%4s..", rows->label.text).text);
	for (size_t i = 0; i < count; i++) {
		double depth = map_depth(view, &rows[i]);

		if (is_offline(view, &rows[i]))
			pen_say(pen, STYLE_FAINT, "x");
		else
			pen_level(pen, depth_style(depth), depth / 2);
		pen->column += (i + 1) % MAP_GROUP == 0;
	}
}

static size_t cpus_on_map_line(void)
{
	size_t groups = 1;

	while ((int)(2 * groups * (MAP_GROUP + 1) - 1) <= room_for_columns())
		groups *= 2;
	return groups * MAP_GROUP;
}

static bool is_hidden(const struct row *row, enum fold fold)
{
	return row->kind == ROW_CPU && fold == FOLD_CLUSTERS;
}

static size_t rows_on_line(const struct view *view, enum fold fold, size_t first)
{
	size_t count = 1;

	while (fold == FOLD_MAP && view->rows[first].kind == ROW_CPU &&
	       first + count < view->row_count && view->rows[first + count].kind == ROW_CPU &&
	       count < cpus_on_map_line())
		count++;
	return count;
}

int cpu_table_height(const struct view *view, enum fold fold)
{
	int height = 0;

	for (size_t i = 0; i < view->row_count; i += rows_on_line(view, fold, i))
		height += !is_hidden(&view->rows[i], fold);
	return height;
}

void draw_cpu_table(struct view *view, struct pen *pen, int lines)
{
	struct columns all = columns_choose(view);
	int line = 0;

	if (!all.count)
		return;
	struct columns shown = fit(view, &all);

	draw_headings(&shown, pen, shown.items != all.items,
		      shown.count + (size_t)view->first_column < all.count);
	for (size_t i = 0, count; i < view->row_count && line < view->first_line + lines;
	     i += count) {
		const struct row *row = &view->rows[i];

		count = rows_on_line(view, view->fold, i);
		if (is_hidden(row, view->fold) || line++ < view->first_line)
			continue;
		if (row->kind == ROW_CPU && view->fold == FOLD_MAP)
			draw_map_line(view, row, count, pen);
		else
			draw_row(view, &shown, row, pen);
		pen_next_line(pen);
	}
	free(all.items);
}
