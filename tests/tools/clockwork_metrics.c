/* Prints monitor's file for the clockwork machine of 8 CPUs, after one minute. */
#include "base/units.h"
#include "render/prometheus.h"
#include "support/clockwork.h"

static struct error *play(struct clockwork *clockwork, struct sink *sink)
{
	TRY(clockwork_begin(clockwork, sink));
	for (int second = 0; second < 60; second++)
		TRY(clockwork_tick(clockwork));
	return NULL;
}

int main(void)
{
	struct prometheus prometheus = {.interval_ns = NS_PER_S, .updated_at = 60 * NS_PER_S};
	struct analysis *analysis = analysis_new(
		&(struct analysis_options){.on_step = prometheus_on_step, .context = &prometheus});
	struct clockwork clockwork;

	clockwork_init(&clockwork, 8);
	AUTO_ERROR struct error *err = play(&clockwork, analysis_sink(analysis));
	struct findings total = analysis_findings(analysis);

	if (!err)
		prometheus_write(stdout, &prometheus, &total);
	prometheus_deinit(&prometheus);
	analysis_free(analysis);
	clockwork_deinit(&clockwork);
	return err != NULL;
}
