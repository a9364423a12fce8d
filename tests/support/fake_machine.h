/* Machines with PMUs, as their kernels describe them in sysfs, and a way to ask for their events.
 */
#pragma once

#include "catalog/catalog.h"
#include "fake_root.h"

#define MIDR_A7 0x410fc075
#define MIDR_A15 0x412fc0f1
#define MIDR_A53 0x410fd034
#define MIDR_A55 0x412fd050
#define MIDR_A72 0x410fd083
#define MIDR_A76 0x414fd0b0

struct fake_machine {
	struct fake_root fake;
	struct machine machine;
	struct event_list list; /* from the last request */
};

/* Four CPUs, whose two halves have these MIDRs, or 0. It has three tracepoints and no core PMU. */
struct fake_machine *fake_machine_new(const char *kernel, uint32_t first_midr,
				      uint32_t second_midr);
void fake_machine_free(struct fake_machine *machine);

/* `events` is "NAME=TERMS NAME=TERMS...", and `formats` is "TERM=FORMAT...". */
void fake_pmu(struct fake_machine *machine, const char *name, int type, const char *formats,
	      const char *events);

/* `events` is a list of Arm's names, with spaces between. */
void fake_arm_pmu(struct fake_machine *machine, const char *name, int type, const char *cpus,
		  const char *events);

/* Cortex-A53 (type 8) and A72 (type 9) under Linux 6.1. */
struct fake_machine *fake_big_little(void);

/* Intel's P-cores (type 4) and E-cores (10), with energy, memory controllers and msr. */
struct fake_machine *fake_hybrid(void);

/* These leave the result in machine->list. */
struct error *fake_request(struct fake_machine *machine, const struct event_request *request);
struct error *fake_events(struct fake_machine *machine, const char *events);

/* "PMU CPUS TYPE:CONFIG" or "PMU CPUS -" for each encoding, with ", " between; or "unsupported". */
char *fake_describe(const struct event_spec *spec);
