#include "report/trials.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "report/report.h"

#define MAX_RIVALS 1000

static void keep_first(char **kept, const char *text)
{
	if (!*kept && text)
		*kept = xstrdup(text);
}

/* The entry at `index`, which is added if it is the next. */
static struct tracked *entry(struct tracked **list, size_t *count, size_t index, const char *key)
{
	if (index == *count)
		ARRAY_PUSH(*list, *count)->key = xstrdup(key);
	return &(*list)[index];
}

static struct tracked *track(struct trial *trial, size_t index, const char *key, const char *alias,
			     const char *unit)
{
	struct tracked *metric = entry(&trial->metrics, &trial->metric_count, index, key);

	keep_first(&metric->alias, alias);
	keep_first(&metric->unit, unit);
	return metric;
}

static void add_metrics(struct trial *trial, const struct value *report)
{
	const struct value *command = value_get(report, "command");
	size_t index = 0;

	sample_add(&track(trial, index++, "wall_ns", "wall", "ns")->sample,
		   value_number(report, "window.duration_ns"));
	sample_add(&track(trial, index++, "cpu_ns", "cpu", "ns")->sample,
		   value_number(command, "user_ns") + value_number(command, "system_ns"));

	struct tracked *memory = track(trial, index++, "peak_memory_bytes", "memory", "bytes");

	sample_add(&memory->sample, value_number(command, "peak_memory_bytes"));
	if (isnan(memory->sample.mean))
		keep_first(&memory->reason,
			   "it is under the few megabytes that a command inherits before exec");
	FOR_EACH_VALUE(counter, value_get(report, "counters")) {
		struct tracked *metric =
			track(trial, index++, value_text(counter, "event"),
			      value_text(counter, "canonical"), value_text(counter, "unit"));

		sample_add(&metric->sample, value_number(counter, "value"));
		metric->estimated |= value_is(counter, "status", "scaled");
		if (!value_get(counter, "value"))
			keep_first(&metric->reason,
				   value_text(counter, "reason") ?: "it was not counted");
	}
}

static void add_rival(struct trial *trial, const struct value *rival)
{
	const char *name = value_text(rival, "name") ?: "an unnamed process";
	size_t index = 0;

	while (index < trial->rival_count && !text_equal(trial->rivals[index].key, name))
		index++;
	if (index < MAX_RIVALS)
		sample_add(&entry(&trial->rivals, &trial->rival_count, index, name)->sample,
			   value_number(rival, "delay_ns"));
}

void trial_add(struct trial *trial, const struct value *report)
{
	const struct value *command = value_get(report, "command");
	double khz = 0;
	size_t index = 0;

	add_metrics(trial, report);
	FOR_EACH_VALUE(cluster, value_get(command, "clusters")) {
		double share = value_number(cluster, "share");

		sample_add(&entry(&trial->clusters, &trial->cluster_count, index++,
				  value_text(cluster, "name"))
				    ->sample,
			   share);
		if (share != 0)
			khz += share * value_number(cluster, value_get(cluster, "mean_khz")
								     ? "mean_khz"
								     : "delivered_khz");
	}
	sample_add(&trial->khz, khz);
	sample_add(&trial->throttled_ns, value_or_zero(command, "throttled_ns"));
	FOR_EACH_VALUE(rival, value_get(command, "waited_behind"))
		add_rival(trial, rival);
	keep_first(&trial->blind_spot, value_text(command, "reason"));
	trial->lost_events += value_number(report, "quality.lost_events");
}

static void free_tracked(struct tracked *list, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		free(list[i].key);
		free(list[i].alias);
		free(list[i].unit);
		free(list[i].reason);
	}
	free(list);
}

void trial_deinit(struct trial *trial)
{
	free_tracked(trial->metrics, trial->metric_count);
	free_tracked(trial->clusters, trial->cluster_count);
	free_tracked(trial->rivals, trial->rival_count);
	free(trial->blind_spot);
}

const struct tracked *trial_metric(const struct trial *trial, const char *name)
{
	const struct tracked *found = NULL;

	for (const struct tracked *metric = trial->metrics;
	     metric < trial->metrics + trial->metric_count; metric++)
		if (text_equal(metric->key, name) ||
		    (!found && metric->alias && text_equal(metric->alias, name)))
			found = metric;
	return found;
}

static void add_command(struct value *row, const struct trial *trial, size_t index)
{
	value_add_integer(row, "index", (int64_t)index);
	value_add_text(row, "command", trial->command);
	value_add_integer(row, "runs", (int64_t)trial_wall(trial)->count);

	struct value *metrics = value_add_record(row, "metrics");

	for (const struct tracked *metric = trial->metrics;
	     metric < trial->metrics + trial->metric_count; metric++) {
		struct value *figures = value_add_record(metrics, metric->key);

		value_add_real(figures, "mean", metric->sample.mean);
		value_add_real(figures, "deviation", sample_deviation(&metric->sample));
		value_add_real(figures, "min", metric->sample.lowest);
		value_add_real(figures, "max", metric->sample.highest);
		value_add_text(figures, "unit", metric->unit);
		value_add_flag(figures, "estimated", metric->estimated);
		value_add_text(figures, "reason", metric->reason);
	}
}

static void add_comparison(struct value *table, size_t command, const struct tracked *baseline,
			   const struct tracked *metric)
{
	static const char *const verdicts[] = {[VERDICT_NO_DIFFERENCE] = "no_difference",
					       [VERDICT_HIGHER] = "higher",
					       [VERDICT_LOWER] = "lower"};
	struct contrast contrast = contrast_of(&baseline->sample, &metric->sample);

	if (isnan(baseline->sample.mean) || isnan(metric->sample.mean))
		return;
	struct value *row = value_add_record(table, NULL);

	value_add_integer(row, "command", (int64_t)command);
	value_add_text(row, "metric", metric->key);
	value_add_real(row, "ratio", contrast.ratio);
	if (isnan(contrast.lowest)) {
		value_add_unknown(row, "interval");
	} else {
		struct value *interval = value_add_list(row, "interval");

		value_add_real(interval, NULL, contrast.lowest);
		value_add_real(interval, NULL, contrast.highest);
	}
	value_add_text(row, "verdict", verdicts[contrast.verdict]);
}

struct value *trials_report(const struct trial *trials, size_t count)
{
	struct value *report = value_new();

	value_add_integer(report, "schema", REPORT_SCHEMA);
	struct value *commands = value_add_list(report, "commands");
	struct value *comparisons = value_add_list(report, "comparisons");

	for (size_t i = 0; i < count; i++) {
		add_command(value_add_record(commands, NULL), &trials[i], i);
		for (size_t metric = 0; i && metric < trials[i].metric_count; metric++)
			add_comparison(comparisons, i, &trials[0].metrics[metric],
				       &trials[i].metrics[metric]);
	}
	add_confounders(report, trials, count);
	return report;
}
