/* cpudwell monitor: keeps a file of Prometheus metrics up to date. */
#include <errno.h>
#include <signal.h>

#include "base/memory.h"
#include "base/units.h"
#include "capture_options.h"
#include "cli.h"
#include "commands.h"
#include "monitor_file.h"
#include "render/notes.h"
#include "render/prometheus.h"
#include "report/report.h"
#include "schedule.h"

#define USUAL_INTERVAL_NS (5 * NS_PER_S)

enum {
	OPTION_TEXTFILE = 0x100
};

struct monitor {
	const char *path;
	struct capture_plan plan;
	struct schedule schedule;
	struct textfile textfile;
	struct prometheus prometheus;
	struct analysis *analysis;
	struct capture *capture;
	bool failing;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct monitor *monitor = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &monitor->schedule;
		state->child_inputs[1] = &monitor->plan;
		return 0;
	case OPTION_TEXTFILE:
		monitor->path = arg;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{.name = "textfile",
			 .key = OPTION_TEXTFILE,
			 .arg = "FILE",
			 .doc = "The file to keep up to date; its name ends in .prom"},
			{0},
		},
	.parser = parse_option,
	.args_doc = "--textfile FILE",
	.doc = "Rewrites FILE every 5 seconds with running totals of frequency, idle time, "
	       "run-queue depth and counters, for node_exporter's textfile collector. It opens no "
	       "port.\vExample:\n"
	       "  cpudwell monitor --textfile /var/lib/prometheus/node-exporter/cpudwell.prom",
	.children =
		(const struct argp_child[]){{.argp = &schedule_argp}, {.argp = &capture_argp}, {0}},
};

static struct error *publish(struct monitor *monitor)
{
	struct findings total = analysis_findings(monitor->analysis);
	AUTO_FREE char *text = NULL;
	size_t size = 0;
	FILE *memory = open_memstream(&text, &size);

	if (!memory)
		abort();
	monitor->prometheus.updated_at = clock_ns(CLOCK_REALTIME);
	prometheus_write(memory, &monitor->prometheus, &total);
	if (fclose(memory) != 0)
		abort();
	return textfile_replace(&monitor->textfile, text, size);
}

/* The totals live in memory, so a full disk costs nothing but delay. It is logged only once. */
static struct error *publish_or_carry_on(struct monitor *monitor)
{
	AUTO_ERROR struct error *err = publish(monitor);
	bool was_failing = monitor->failing;

	if (err && err->errnum == EBUSY)
		return TAKE(err);
	monitor->failing = err != NULL;
	monitor->prometheus.write_failures += monitor->failing;
	if (err && !was_failing)
		cli_fail(error_remedy(TAKE(err), "still measuring; each update will try again"), 0);
	else if (!err && was_failing)
		fputs("cpudwell: the file is up to date again\n", stderr);
	return NULL;
}

static void log_what_is_missing(const struct monitor *monitor)
{
	struct findings total = analysis_findings(monitor->analysis);
	AUTO_VALUE struct value *report = report_build(&total, &(struct report_options){0});
	AUTO_FREE char *notes = notes_text(report);

	fputs(notes, stderr);
}

static struct error *run(struct monitor *monitor)
{
	bool explained = false;

	TRY(schedule_start(&monitor->schedule, &monitor->plan, analysis_sink(monitor->analysis),
			   &monitor->capture));
	TRY(publish(monitor));
	for (enum tick tick = TICK_STEP;;) {
		TRY(schedule_wait(&monitor->schedule, monitor->capture, -1, &tick));
		if (tick == TICK_INPUT)
			continue;
		if (!explained)
			log_what_is_missing(monitor);
		explained = true;
		if (tick != TICK_STEP)
			break;
		TRY(publish_or_carry_on(monitor));
	}
	monitor->prometheus.stopped = true;
	return publish(monitor);
}

int monitor_main(int argc, char **argv)
{
	struct monitor monitor = {
		.plan.counters.over_time = true,
		.schedule.interval_ns = USUAL_INTERVAL_NS,
	};

	cli_parse(&argp, argc, argv, &monitor);
	if (!monitor.path)
		cli_refuse(error_remedy(error_new("monitor needs --textfile FILE"),
					"name a .prom file in node_exporter's textfile directory"));
	monitor.prometheus.interval_ns = monitor.schedule.interval_ns;
	monitor.analysis = analysis_new(&(struct analysis_options){.on_step = prometheus_on_step,
								   .context = &monitor.prometheus});
	/* Neither a closed log nor a limit on file sizes is a reason to stop measuring. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	struct error *err = textfile_init(&monitor.textfile, monitor.path) ?: run(&monitor);
	int status = err ? capture_failure_status(monitor.capture, err, false) : 0;

	capture_free(monitor.capture);
	analysis_free(monitor.analysis);
	prometheus_deinit(&monitor.prometheus);
	textfile_deinit(&monitor.textfile);
	capture_options_deinit(&monitor.plan);
	return cli_fail(err, status);
}
