/* From a tracepoint's fields to events, the same for every transport. */
#pragma once

#include "host/sysroot.h"
#include "model/merger.h"
#include "model/thread_state.h"

/* Events that go no further than the watch, which turns them into those of the stream. */
enum {
	NOTICE_CPU_LEAVING = EVENT_KIND_COUNT,
	NOTICE_CPU_DYING,
	NOTICE_CPU_ARRIVING,
	NOTICE_CPU_GONE,
	NOTICE_CPU_TRACED,
};

#define NAME_CACHE_SIZE 4096

struct hits {
	struct merger *merger;
	const struct machine *machine;
	enum state_encoding encoding;
	int64_t clock_offset; /* our time namespace's, which the kernel's stamps lack */
	uint64_t lost;	      /* a transport adds every hit that it drops */

	/* In a PID namespace: a fork by a thread of this name tells us its global id and the
	 * child's. */
	char marker[THREAD_NAME_SIZE];
	uint32_t marked_parent, marked_child;

	struct known_name {
		uint32_t tid;
		char name[THREAD_NAME_SIZE];
	} names[NAME_CACHE_SIZE];
};

/* Where and when a hit was logged. The time is the kernel's CLOCK_MONOTONIC. */
struct hit {
	uint64_t time;
	int cpu;
	uint32_t tid; /* the thread that was running */
};

void hits_init(struct hits *hits, const struct sysroot *root, const struct machine *machine,
	       struct merger *merger);

/* A name is THREAD_NAME_SIZE bytes. Only changes become events. Give it before the switch. */
void hit_name(struct hits *hits, struct hit hit, uint32_t tid, const char *name);

/* hit.tid is leaving, in a state as sched_switch's prev_state gives it. */
void hit_switch(struct hits *hits, struct hit hit, uint64_t state, uint32_t next_tid);
void hit_wakeup(struct hits *hits, struct hit hit, uint32_t tid, uint32_t cpu, bool first);
void hit_migrate(struct hits *hits, struct hit hit, uint32_t tid, uint32_t from_cpu, uint32_t cpu);
void hit_idle(struct hits *hits, struct hit hit, uint32_t state);
void hit_frequency(struct hits *hits, struct hit hit, uint32_t cpu, uint32_t khz);
void hit_limits(struct hits *hits, struct hit hit, uint32_t cpu, struct frequency_limits limits);
void hit_fork(struct hits *hits, struct hit hit, uint32_t tid, uint64_t clone_flags,
	      const char *name);
void hit_exec(struct hits *hits, struct hit hit, uint32_t old_tid);
void hit_hotplug(struct hits *hits, struct hit hit, uint32_t cpu, int target, int step);

/* For suspend_resume's action "machine_suspend" only. */
void hit_suspend(struct hits *hits, struct hit hit, bool begins);

/* Hits on hit.cpu may be missing from hit.time on, or are complete again. */
void hit_gap(struct hits *hits, struct hit hit, bool begins);

/* Now, on the clock of struct hit. */
uint64_t hits_now(const struct hits *hits);
