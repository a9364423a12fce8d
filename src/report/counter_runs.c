#include "report/counter_runs.h"

#include <math.h>

#include "base/memory.h"
#include "report/counter_table.h"

void spread_add(struct spread *spread, double value)
{
	if (isnan(value))
		return;
	double deviation = value - spread->mean;

	spread->mean += deviation / ++spread->count;
	spread->squares += deviation * (value - spread->mean);
}

double spread_error(const struct spread *spread)
{
	if (spread->count < 2)
		return NAN;
	if (spread->mean == 0)
		return 0;
	return sqrt(spread->squares / (spread->count - 1) / spread->count) / spread->mean;
}

static void add_cells(struct spread **spreads, const struct stream_info *info,
		      const struct summary *summary, enum counter_split split, bool no_scale)
{
	AUTO_TABLE struct counter_table table = counter_table_new(info, summary, split, no_scale);
	size_t cells = info->counters.counter_count * table.part_count;

	if (!*spreads)
		*spreads = xcalloc(cells, sizeof(**spreads));
	for (size_t i = 0; i < cells; i++) {
		const struct tally *tally = &table.tallies[i];

		spread_add(&(*spreads)[i],
			   tally_status(tally) == COUNT_DID_NOT_RUN ? 0 : tally_value(tally));
	}
}

void counter_runs_add(struct counter_runs *runs, const struct stream_info *info,
		      const struct summary *summary, const struct counter_view *view)
{
	if (!runs->count++) {
		runs->sum = summary_new(info);
		runs->sum->selected = summary->selected;
	}
	summary_add(runs->sum, summary);
	spread_add(&runs->elapsed, (double)summary->duration_ns);
	add_cells(&runs->totals, info, summary, SPLIT_NONE, view->no_scale);
	add_cells(&runs->parts, info, summary, view->split, view->no_scale);
}

void counter_runs_deinit(struct counter_runs *runs)
{
	if (runs->sum)
		summary_free(runs->sum);
	free(runs->totals);
	free(runs->parts);
	*runs = (struct counter_runs){0};
}
