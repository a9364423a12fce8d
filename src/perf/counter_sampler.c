#include "perf/counter_sampler.h"

#include <fcntl.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "host/tracefs.h"
#include "perf/ring.h"

#define SHORTEST_INTERVAL_NS (50 * NS_PER_MS)
#define SURVEY_INTERVAL_NS (900 * NS_PER_MS)
/* /proc/stat rounds to hundredths of a second, so less work than this may be none. */
#define NOTICEABLE_WORK_NS (30 * NS_PER_MS)
#define LONGEST_STAT_LINE 256
#define RING_BYTES 16384

struct sample {
	struct perf_event_header header;
	uint64_t time, count, enabled_ns, running_ns;
	uint64_t values[]; /* the trigger's own comes first */
};

struct feed {
	struct ring ring;
	bool draining;
	uint64_t last_time;
};

struct cpu_rest {
	uint64_t idle_ns, recent_ns;
};

struct sampler {
	const struct counter_plan *plan;
	int64_t tracepoint; /* or -1, which no trigger opens with */
	uint64_t period;
	struct feed *feeds;	/* by tap */
	struct cpu_rest *rests; /* by CPU */
	uint64_t surveyed_at, survey_ns;
	int stat_fd; /* closing it each time would start a grace period, which wakes other cores */
};

static int64_t find_tracepoint(const struct sysroot *root)
{
	struct sysroot tracefs;
	AUTO_ERROR struct error *err = tracefs_open(root, &tracefs);

	if (err)
		return -1;
	int64_t id = sysroot_number(&tracefs, -1, "events/timer/hrtimer_expire_entry/id");

	sysroot_close(&tracefs);
	return id;
}

struct sampler *sampler_new(struct counter_plan *plan)
{
	struct sampler *sampler = xcalloc(1, sizeof(*sampler));
	struct timespec tick = {0};

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	*sampler = (struct sampler){
		.plan = plan,
		.tracepoint = find_tracepoint(plan->root),
		.period = SHORTEST_INTERVAL_NS / MAX((uint64_t)tick.tv_nsec, NS_PER_MS) + 2,
		.feeds = xcalloc(plan->tap_count, sizeof(*sampler->feeds)),
		.stat_fd = openat(plan->root->fd, "proc/stat", O_RDONLY | O_CLOEXEC),
		.rests = xcalloc((size_t)plan->machine->cpu_limit, sizeof(*sampler->rests)),
	};
	struct counter_request anchor = {
		.attr = {.type = PERF_TYPE_TRACEPOINT,
			 .config = (uint64_t)sampler->tracepoint,
			 .disabled = 1},
		.pid = -1,
		.cpu = counter_plan_first_cpu(plan, &plan->cpus),
		.leader = NO_HANDLE,
	};

	if (plan->scope != COUNTS_COMMAND)
		counter_plan_try(plan, perf_backend(), &anchor);
	sampler_survey(sampler, monotonic_ns());
	return sampler;
}

void sampler_free(struct sampler *sampler)
{
	if (!sampler)
		return;
	close_fd(&sampler->stat_fd);
	free(sampler->feeds);
	free(sampler->rests);
	free(sampler);
}

void sampler_adapt(const struct sampler *sampler, const struct tap *tap,
		   struct perf_event_attr *attr)
{
	if (tap->encoding && tap->leader == NO_INDEX)
		return;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	if (tap->encoding)
		return;
	attr->type = PERF_TYPE_TRACEPOINT;
	attr->config = (uint64_t)sampler->tracepoint;
	attr->sample_period = sampler->period;
	attr->sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_READ;
	attr->read_format = PERF_FORMAT_GROUP;
}

bool sampler_attach(struct sampler *sampler, size_t trigger, int fd)
{
	AUTO_ERROR struct error *err =
		ring_map(fd, (size_t)MAX(RING_BYTES, getpagesize()), &sampler->feeds[trigger].ring);

	return !err;
}

void sampler_detach(struct sampler *sampler, size_t trigger)
{
	ring_unmap(&sampler->feeds[trigger].ring);
	sampler->feeds[trigger] = (struct feed){0};
}

static bool is_due(const struct feed *feed, const struct sample *sample)
{
	return sample->header.type == PERF_RECORD_SAMPLE &&
	       sample->time >= feed->last_time + SHORTEST_INTERVAL_NS;
}

static void apply(const struct counter_plan *plan, size_t trigger, const struct sample *sample,
		  struct gauge *gauges)
{
	uint64_t member = 1;

	for (size_t i = trigger + 1;
	     i < plan->tap_count && plan->taps[i].leader == (int)trigger && member < sample->count;
	     i++) {
		if (gauges[i].handle == NO_HANDLE)
			continue;
		/* A direct read may have overtaken the sample. */
		if (sample->enabled_ns > gauges[i].latest.wanted_ns)
			gauges[i].latest = (struct count){.value = sample->values[member],
							  .wanted_ns = sample->enabled_ns,
							  .running_ns = sample->running_ns};
		member++;
	}
}

bool sampler_next(struct sampler *sampler, size_t trigger, struct gauge *gauges, uint64_t *time)
{
	struct feed *feed = &sampler->feeds[trigger];

	if (!feed->ring.control)
		return false;
	if (!feed->draining)
		ring_begin(&feed->ring);
	feed->draining = true;
	for (const struct sample *sample; (sample = (const void *)ring_next(&feed->ring));) {
		if (!is_due(feed, sample))
			continue;
		apply(sampler->plan, trigger, sample, gauges);
		*time = feed->last_time = sample->time;
		return true;
	}
	ring_end(&feed->ring, 0);
	feed->draining = false;
	return false;
}

/* A line is "cpuN user nice system idle iowait ...". */
static void note_rest(struct sampler *sampler, const char *fields)
{
	char *end;
	long cpu = strtol(fields, &end, 10);
	uint64_t ticks = 0;

	if (*fields == ' ' || cpu < 0 || cpu >= sampler->plan->machine->cpu_limit)
		return;
	for (int field = 0; field < 5; field++) {
		uint64_t value = strtoull(end, &end, 10);

		ticks += field >= 3 ? value : 0;
	}
	struct cpu_rest *rest = &sampler->rests[cpu];
	uint64_t idle_ns = ticks * (NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK));

	*rest = (struct cpu_rest){idle_ns, idle_ns - MIN(idle_ns, rest->idle_ns)};
}

bool sampler_survey(struct sampler *sampler, uint64_t now)
{
	if (sampler->surveyed_at && now < sampler->surveyed_at + SURVEY_INTERVAL_NS)
		return false;
	size_t size = ((size_t)sampler->plan->machine->cpu_limit + 1) * LONGEST_STAT_LINE;
	AUTO_FREE char *text = xcalloc(size + 1, 1);

	if (pread(sampler->stat_fd, text, size, 0) < 0)
		text[0] = '\0';
	sampler->survey_ns = now - sampler->surveyed_at;
	sampler->surveyed_at = now;
	for (char *rest = text, *line;
	     (line = strsep(&rest, "\n")) && text_starts_with(line, "cpu");)
		note_rest(sampler, line + strlen("cpu"));
	return true;
}

bool sampler_should_read(const struct sampler *sampler, const struct tap *tap)
{
	/* Reading a thread's event disturbs only a CPU that is running it. */
	if (tap->follows || tap->cluster == NO_INDEX)
		return true;
	uint64_t idle_ns = sampler->rests[tap->cpu].recent_ns;
	const struct feed *feed = tap->leader == NO_INDEX ? NULL : &sampler->feeds[tap->leader];

	if (!feed || !feed->ring.control)
		return idle_ns + NOTICEABLE_WORK_NS < sampler->survey_ns;
	/* Under nohz_full a core can be busy and have no tick. */
	return !idle_ns && feed->last_time + sampler->survey_ns / 2 < sampler->surveyed_at;
}
