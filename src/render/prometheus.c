/* The file's order, and the metrics that describe the run and the machine. */
#include "base/memory.h"
#include "base/units.h"
#include "render/prometheus_sections.h"

static void write_run(struct family *family, const struct prometheus *prometheus,
		      const struct findings *total)
{
	family_begin(family, "running", "1 until the monitor stops in good order.");
	family_add(family, NO_LABELS, !prometheus->stopped);
	family_begin(family, "start_timestamp_seconds", "When every counter was zero.");
	family_add_seconds(family, NO_LABELS, total->info->started_at);
	family_begin(family, "update_timestamp_seconds", "When this file was written.");
	family_add_seconds(family, NO_LABELS, prometheus->updated_at);
	family_begin(family, "update_interval_seconds", "How often this file should be written.");
	family_add_seconds(family, NO_LABELS, prometheus->interval_ns);
	family_begin(family, "write_failures_total", "Updates that could not be written.");
	family_add(family, NO_LABELS, (double)prometheus->write_failures);
	family_begin(family, "measured_seconds_total",
		     "The time that each breakdown of a CPU, a cluster or the system adds up to.");
	family_add_seconds(family, NO_LABELS, total->summary->duration_ns);
}

static void write_quality(struct family *family, const struct findings *total)
{
	const struct summary *summary = total->summary;

	family_begin(family, "source_info", "How each measure is obtained, and why no better.");
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
		const struct provenance *provenance = &total->info->measures[measure];

		family_add(family,
			   LABELS({"measure", measure_name(measure)},
				  {"source", source_name(provenance->source)},
				  {"reason", provenance->reason[0] ? provenance->reason : NULL}),
			   1);
	}
	family_begin(family, "own_cpu_seconds_total", "CPU time that the monitor's process used.");
	family_add_seconds(family, NO_LABELS, summary->totals[TOTAL_OWN_CPU_NS]);
	if (!total->info->transport[0])
		return;
	family_begin(family, "trace_events_total", "Tracepoint hits that were analysed.");
	family_add(family, NO_LABELS, (double)summary->hits);
	family_begin(family, "lost_events_total", "Tracepoint hits dropped for want of room.");
	family_add(family, NO_LABELS, (double)summary->totals[TOTAL_LOST_EVENTS]);
	family_begin(family, "repairs_total", "Times that an event contradicted the earlier ones.");
	family_add(family, NO_LABELS, (double)summary->repairs);
}

static void write_machine(struct family *family, const struct findings *total)
{
	const struct machine *machine = &total->info->machine;

	family_begin(family, "build_info", "The version of cpudwell.");
	family_add(family, LABELS({"version", CPUDWELL_VERSION}), 1);
	family_begin(family, "cpu_info", "Each CPU's core type.");
	FOR_EACH_CPU(cpu, &total->summary->selected) {
		const struct cluster *cluster = &machine->clusters[machine->cpus[cpu].cluster];

		family_add(family,
			   LABELS({"cpu", format_label("%d", cpu).text},
				  {"cpu_cluster", cluster->name},
				  {"core", cluster->core[0] ? cluster->core : NULL}),
			   1);
	}
}

void prometheus_write(FILE *file, const struct prometheus *prometheus, const struct findings *total)
{
	struct family family = {.file = file};

	write_run(&family, prometheus, total);
	write_quality(&family, total);
	write_machine(&family, total);
	prometheus_residency(&family, total);
	prometheus_events(&family, prometheus, total->info);
}

void prometheus_deinit(struct prometheus *prometheus)
{
	free(TAKE(prometheus->events));
}
