/*
 * The names and processes of a trace's threads, spilled when they change. A line gives the process
 * only of the thread that logged it, which by then has waited and run. So a thread's first mention
 * spills an EVENT_THREAD_PROCESS whose pid is a ticket, to be redeemed once the trace has been
 * read.
 */
#pragma once

#include "import/payload.h"
#include "import/spill.h"

struct roster;

struct roster *roster_new(struct spill *spill);
void roster_free(struct roster *roster);

struct error *roster_name(struct roster *roster, uint64_t time, uint32_t tid, struct name name);
struct error *roster_process(struct roster *roster, uint64_t time, uint32_t tid, uint32_t pid);

/* The next mention of this id is of another thread. */
void roster_forget(struct roster *roster, uint32_t tid);

/* The pid, or 0 if the trace never gave it. */
uint32_t roster_redeem(const struct roster *roster, uint32_t ticket);
