#include "import/roster.h"

#include <uthash.h>

#include "base/memory.h"

struct member {
	uint32_t tid, ticket;
	uint64_t since; /* when it was last spilled */
	char name[THREAD_NAME_SIZE];
	UT_hash_handle hh;
};

struct roster {
	struct spill *spill;
	struct member *members;
	uint32_t *pids; /* by ticket */
	size_t ticket_count;
};

struct roster *roster_new(struct spill *spill)
{
	struct roster *roster = xcalloc(1, sizeof(*roster));

	roster->spill = spill;
	return roster;
}

void roster_free(struct roster *roster)
{
	struct member *member, *next;

	HASH_ITER(hh, roster->members, member, next) {
		HASH_DEL(roster->members, member);
		free(member);
	}
	free(roster->pids);
	free(roster);
}

static struct member *find(const struct roster *roster, uint32_t tid)
{
	struct member *member;

	HASH_FIND(hh, roster->members, &tid, sizeof(tid), member);
	return member;
}

static void issue_ticket(struct roster *roster, struct member *member)
{
	member->ticket = (uint32_t)roster->ticket_count;
	(void)ARRAY_PUSH(roster->pids, roster->ticket_count);
}

static struct error *spill_ticket(struct roster *roster, uint64_t time, struct member *member)
{
	struct event event = event_at(time, EVENT_THREAD_PROCESS, 0, member->tid);

	event.pid = member->ticket;
	member->since = time;
	return spill_add(roster->spill, &event);
}

static struct error *mention(struct roster *roster, uint64_t time, uint32_t tid,
			     struct member **out)
{
	struct member *member = find(roster, tid);

	if (!member) {
		member = xcalloc(1, sizeof(*member));
		member->tid = tid;
		member->since = UINT64_MAX;
		issue_ticket(roster, member);
		HASH_ADD(hh, roster->members, tid, sizeof(tid), member);
	}
	*out = member;
	if (time >= member->since)
		return NULL;
	/* In a trace that is out of order, what was spilled may come too late for this line. */
	memset(member->name, 0, sizeof(member->name));
	return spill_ticket(roster, time, member);
}

struct error *roster_name(struct roster *roster, uint64_t time, uint32_t tid, struct name name)
{
	size_t length = MIN(name.length, THREAD_NAME_SIZE - 1);
	struct member *member;

	if (!tid || !name.text)
		return NULL;
	TRY(mention(roster, time, tid, &member));
	if (!member->name[length] && !memcmp(member->name, name.text, length))
		return NULL;

	struct event event = event_at(time, EVENT_THREAD_NAME, 0, tid);
	memcpy(event.name, name.text, length);
	memcpy(member->name, event.name, sizeof(member->name));
	return spill_add(roster->spill, &event);
}

struct error *roster_process(struct roster *roster, uint64_t time, uint32_t tid, uint32_t pid)
{
	struct member *member;

	if (!tid || !pid)
		return NULL;
	TRY(mention(roster, time, tid, &member));
	if (roster->pids[member->ticket] && roster->pids[member->ticket] != pid) {
		issue_ticket(roster, member);
		TRY(spill_ticket(roster, time, member));
	}
	roster->pids[member->ticket] = pid;
	return NULL;
}

void roster_forget(struct roster *roster, uint32_t tid)
{
	AUTO_FREE struct member *member = find(roster, tid);

	if (member)
		HASH_DEL(roster->members, member);
}

uint32_t roster_redeem(const struct roster *roster, uint32_t ticket)
{
	return roster->pids[ticket];
}
