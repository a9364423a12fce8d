/* Turns each interval's report into rows, their history and the notes below them. */
#include <curses.h>
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "render/notes.h"
#include "report/report.h"
#include "tui/state.h"

struct view *view_new(struct view_controls *controls, bool show_rates)
{
	struct view *view = xcalloc(1, sizeof(*view));

	view->controls = controls;
	view->show_rates = show_rates;
	return view;
}

void view_free(struct view *view)
{
	if (!view)
		return;
	value_free(view->report);
	free(view->rows);
	free(view->notes);
	free(view);
}

double row_share(const struct view *view, const struct row *row, const char *path)
{
	/* A group's depth is one figure for each instant; the rest are sums over its CPUs. */
	int cpus = text_starts_with(path, "depth_ns") ? 1 : row->cpu_count;

	return value_or_zero(row->value, path) / cpus /
	       value_number(view->report, "window.duration_ns");
}

/* Every interval has the same rows, in the same order. */
static void set_row(struct view *view, size_t index, enum row_kind kind, const struct value *value)
{
	struct row *row = index < view->row_count ? &view->rows[index]
						  : ARRAY_PUSH(view->rows, view->row_count);

	row->kind = kind;
	row->value = value;
	row->number = (int)value_or_zero(value, kind == ROW_CPU ? "cpu" : "cluster");
	row->cpu_count = (int)MAX(value_count(value_get(value, "cpus")), 1);
	row->label = kind == ROW_CPU ? format_label("%d", row->number)
				     : format_label("%s", value_text(value, "name") ?: "all");
	memmove(row->history + 1, row->history, sizeof(row->history) - sizeof(row->history[0]));
	row->history[0] = (float)row_cpu_depth(row);
}

static void set_rows(struct view *view)
{
	const struct value *clusters = value_get(view->report, "clusters");
	size_t index = 0;

	set_row(view, index++, ROW_SYSTEM, value_get(view->report, "system"));
	FOR_EACH_VALUE(cluster, clusters) {
		if (value_count(clusters) > 1)
			set_row(view, index++, ROW_CLUSTER, cluster);
		FOR_EACH_VALUE(cpu, value_get(view->report, "cpus"))
			if (value_number(cpu, "cluster") == value_number(cluster, "cluster"))
				set_row(view, index++, ROW_CPU, cpu);
	}
	view->history_length = MIN(view->history_length + 1, HISTORY_LENGTH);
}

static void note_columns(struct view *view, const struct provenance *measures)
{
	const struct value *system = value_get(view->report, "system");
	enum source frequency = measures[MEASURE_FREQUENCY].source;

	view->has_activity = measures[MEASURE_DEPTH].source != SOURCE_NONE;
	view->has_idle = measures[MEASURE_IDLE].source != SOURCE_NONE;
	view->has_requested = frequency != SOURCE_NONE && frequency != SOURCE_MEASURED;
	view->has_delivered |= frequency == SOURCE_MEASURED || value_get(system, "delivered_khz");
	FOR_EACH_VALUE(state, value_get(system, "idle_states"))
		view->has_state[(int)value_number(state, "state")] |=
			value_number(state, "time_ns") > 0;
	FOR_EACH_VALUE(domain, value_get(view->report, "domains"))
		view->highest_khz = fmax(view->highest_khz, value_number(domain, "highest_khz"));
	FOR_EACH_VALUE(cpu, value_get(view->report, "cpus"))
		view->highest_khz =
			fmax(view->highest_khz, fmax(value_number(cpu, "mean_khz"),
						     value_number(cpu, "delivered_khz")));
}

struct error *view_on_step(void *context, const struct findings *step)
{
	struct view *view = context;
	const struct summary *summary = step->summary;

	/* Any thread may come first in one order or another. */
	value_free(view->report);
	view->report = report_build(step, &(struct report_options){.usage_rows = SIZE_MAX});
	view->own_share =
		summary_has_total(summary, TOTAL_OWN_CPU_NS)
			? (double)summary->totals[TOTAL_OWN_CPU_NS] / (double)summary->duration_ns
			: NAN;
	set_rows(view);
	note_columns(view, step->info->measures);
	free(view->notes);
	view->notes = notes_text(view->report);
	return NULL;
}

void view_refresh(struct view *view, struct terminal *terminal)
{
	struct pen pen = {.colour = terminal->colour, .unicode = terminal->unicode};

	for (int key; !view->controls->quit && (key = terminal_key(terminal)) != TERMINAL_NO_KEY;)
		view_press(view, key);
	if (view->controls->quit || !terminal_begin_frame())
		return;
	draw_frame(view, &pen);
	refresh();
}
