/* simulate CPUS THREADS HITS [text]: prints the analysis's nanoseconds for each hit, or a report.
 */
#include "analysis/analysis.h"
#include "base/memory.h"
#include "base/units.h"
#include "render/text.h"
#include "report/report.h"
#include "support/simulator.h"

/* Keeps the stream, so that the simulator's own time and cache misses stay out of the figure. */
static struct event *events;
static size_t count;

static struct error *ignore(struct sink *sink, const struct stream_info *info)
{
	(void)sink;
	(void)info;
	return NULL;
}

static struct error *keep(struct sink *sink, const struct event *batch, size_t size)
{
	(void)sink;
	for (size_t i = 0; i < size; i++)
		*ARRAY_PUSH(events, count) = batch[i];
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc < 4)
		return 64;
	struct simulation simulation = {.seed = 1,
					.cpus = atoi(argv[1]),
					.threads = atoi(argv[2]),
					.sink = &(struct sink){ignore, keep}};
	struct analysis *analysis = analysis_new(&(struct analysis_options){0});
	struct sink *sink = analysis_sink(analysis);

	simulation_start(&simulation);
	simulation_run(&simulation, 0);
	size_t before_window = count;
	simulation_run(&simulation, strtoull(argv[3], NULL, 10));
	simulation_close_window(&simulation);
	if (sink->begin(sink, &simulation.info) || sink->events(sink, events, before_window))
		return 1;

	uint64_t began = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	if (sink->events(sink, events + before_window, count - before_window - 1))
		return 1;
	uint64_t spent = clock_ns(CLOCK_THREAD_CPUTIME_ID) - began;
	if (sink->events(sink, events + count - 1, 1))
		return 1;

	struct findings findings = analysis_findings(analysis);
	AUTO_VALUE struct value *report = report_build(&findings, &(struct report_options){0});
	struct page page = page_on(stdout);

	if (argc > 4)
		text_report(&page, report, &(struct text_options){0});
	else
		printf("%.1f\n", (double)spent / (double)findings.summary->hits);
	analysis_free(analysis);
	simulation_deinit(&simulation);
	free(events);
	return 0;
}
