/* simulate CPUS THREADS HITS [text]: prints the analysis's nanoseconds for each hit, or a report.
 */
#include "analysis/analysis.h"
#include "base/memory.h"
#include "base/units.h"
#include "render/text.h"
#include "report/report.h"
#include "support/simulator.h"

static struct sink *analysing;
static uint64_t spent;

/* Batches arrive warm in the cache, as they do from a ring or a file. */
static struct error *time_batch(struct sink *sink, const struct event *events, size_t count)
{
	uint64_t began = monotonic_ns();
	struct error *err = analysing->events(analysing, events, count);

	(void)sink;
	spent += monotonic_ns() - began;
	return err;
}

static struct error *begin(struct sink *sink, const struct stream_info *info)
{
	(void)sink;
	return analysing->begin(analysing, info);
}

int main(int argc, char **argv)
{
	if (argc < 4)
		return 64;
	struct simulation simulation = {.seed = 1,
					.cpus = atoi(argv[1]),
					.threads = atoi(argv[2]),
					.sink = &(struct sink){begin, time_batch}};
	struct analysis *analysis = analysis_new(&(struct analysis_options){0});

	analysing = analysis_sink(analysis);
	simulation_start(&simulation);
	simulation_run(&simulation, 0);
	spent = 0;
	simulation_run(&simulation, strtoull(argv[3], NULL, 10));
	uint64_t in_window = spent;
	simulation_close_window(&simulation);

	struct findings findings = analysis_findings(analysis);
	AUTO_VALUE struct value *report = report_build(&findings, &(struct report_options){0});
	struct page page = page_on(stdout);

	if (argc > 4)
		text_report(&page, report, &(struct text_options){0});
	else
		printf("%.1f\n", (double)in_window / (double)findings.summary->hits);
	analysis_free(analysis);
	simulation_deinit(&simulation);
	return 0;
}
