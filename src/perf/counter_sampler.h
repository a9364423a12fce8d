/*
 * Counts over time, without waking a core to read them. A trigger leads each group on each CPU:
 * an event that counts expiring timers, and every few ticks' worth writes the group's totals to a
 * ring. The tick runs while a core is awake, whether or not it ever switches or idles, and stops
 * when it sleeps. Totals are cumulative, so a dropped sample loses detail and no counts.
 */
#pragma once

#include "perf/counter_gauge.h"

struct sampler;

struct sampler *sampler_new(struct counter_plan *plan);
void sampler_free(struct sampler *sampler);

/* Turns a request for a trigger, or for a member of its group, into what it needs to be. */
void sampler_adapt(const struct sampler *sampler, const struct tap *tap,
		   struct perf_event_attr *attr);

/* Starts to take a trigger's samples, or stops. The first returns false if it cannot. */
bool sampler_attach(struct sampler *sampler, size_t trigger, int fd);
void sampler_detach(struct sampler *sampler, size_t trigger);

/* Updates the group's gauges from its next sample, and gives its time; false if there is none. */
bool sampler_next(struct sampler *sampler, size_t trigger, struct gauge *gauges, uint64_t *time);

/* Returns true about once a second, having looked at how busy each CPU was. */
bool sampler_survey(struct sampler *sampler, uint64_t now);

/* After a survey: whether a tap that no sample has served should be read directly. */
bool sampler_should_read(const struct sampler *sampler, const struct tap *tap);
