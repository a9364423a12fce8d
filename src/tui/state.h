/* What the parts of the view share. */
#pragma once

#include "base/units.h"
#include "report/value.h"
#include "tui/pen.h"
#include "tui/view.h"

#define HISTORY_LENGTH 60

/* Less of an interval than this is not worth a mark. */
#define NOTICEABLE_SHARE 0.005

enum row_kind {
	ROW_SYSTEM,
	ROW_CLUSTER,
	ROW_CPU
};

/* The system comes first, then each cluster followed by its CPUs. A lone cluster has no row. */
struct row {
	enum row_kind kind;
	int number; /* of the CPU or cluster */
	int cpu_count;
	struct label label;
	const struct value *value;
	float history[HISTORY_LENGTH]; /* mean depth for each CPU, the latest first */
};

enum fold {
	FOLD_NONE,
	FOLD_MAP,
	FOLD_CLUSTERS,
	FOLD_COUNT
};

enum thread_order {
	BY_DEMAND,
	BY_RUN,
	BY_WAIT,
	BY_WORST_WAIT,
	ORDER_COUNT
};

struct view {
	struct view_controls *controls;
	bool show_rates;

	struct value *report; /* of the latest interval, or NULL */
	struct row *rows;
	size_t row_count;
	int history_length;
	double own_share, highest_khz;
	char *notes; /* lines on what is not known, and why */

	/* Columns stay once they have had a value, so that the table holds still. */
	bool has_activity, has_idle, has_requested, has_delivered;
	bool has_state[MAX_IDLE_STATES];

	enum fold fold;
	bool fold_chosen; /* else it follows the room on the screen */
	enum thread_order order;
	bool processes, help;
	int first_line, first_column, page_lines;
};

static inline double row_cpu_depth(const struct row *row)
{
	return value_number(row->value, "mean_depth") / row->cpu_count;
}

/* Whether threads waited for much of the interval. */
static inline enum style depth_style(double cpu_depth)
{
	return cpu_depth > 1.25 ? STYLE_WARNING : STYLE_GOOD;
}

/* An entry of a breakdown, such as "idle_ns.offline", as a share of all the row's time. */
double row_share(const struct view *view, const struct row *row, const char *path);

/* keys.c */
void view_press(struct view *view, int key);

/* frame.c */
void draw_frame(struct view *view, struct pen *pen);

/* cpu_table.c. The height, and `lines`, leave out the two lines of heading. */
int cpu_table_height(const struct view *view, enum fold fold);
void draw_cpu_table(struct view *view, struct pen *pen, int lines);

/* thread_table.c */
void draw_thread_table(const struct view *view, struct pen *pen, int lines);

/* help.c. The caller frees the lines. */
char *help_text(const struct view *view);
