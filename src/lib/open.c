/* A handle's life, and the guards that keep the rest of cpudwell's code polite in another program.
 */
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>

#include "base/memory.h"
#include "lib/handle.h"

/* The catalog and the module's device are shared by all threads. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_handlers_once = PTHREAD_ONCE_INIT;
static uint64_t last_thread_number;
static jmp_buf out_of_memory;

__thread uint64_t thread_number;

/* The allocators abort when memory runs out. The library's link sends that call here. */
_Noreturn void __wrap_abort(void);
_Noreturn void __wrap_abort(void)
{
	longjmp(out_of_memory, 1);
}

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
	pthread_mutex_unlock(&lock);
}

static void start_child(void)
{
	thread_number = 0;
	drop_lock();
}

static void add_fork_handlers(void)
{
	pthread_atfork(take_lock, drop_lock, start_child);
}

/* Returns the state for leave. A thread that was cancelled in between would keep the lock. */
static int enter(void)
{
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_once(&fork_handlers_once, add_fork_handlers);
	take_lock();
	return cancel_state;
}

static void leave(int cancel_state)
{
	drop_lock();
	pthread_setcancelstate(cancel_state, NULL);
}

static struct error *open_handle(struct cpudwell *handle, const char *events, unsigned int flags)
{
	if (!events || !*events)
		return error_remedy(error_new("no events were named"),
				    "give a list such as \"cycles,instructions\"");
	if (flags & ~CPUDWELL_NO_USER_READS)
		return error_new("unknown flags %#x", flags);
	if (!thread_number)
		thread_number = ++last_thread_number;
	handle->thread = thread_number;
	TRY(handle_open_events(handle, events, !(flags & CPUDWELL_NO_USER_READS)));
	return handle_calibrate(handle);
}

static int explain_no_memory(char *why, size_t why_size)
{
	snprintf(why, why_size, "out of memory");
	return ENOMEM;
}

/* Returns 0 or an errno. */
static int open_or_explain(struct cpudwell *handle, const char *events, unsigned int flags,
			   char *why, size_t why_size)
{
	if (setjmp(out_of_memory))
		return explain_no_memory(why, why_size);

	AUTO_ERROR struct error *err = open_handle(handle, events, flags);

	if (!err)
		return 0;
	snprintf(why, why_size, "%s%s%s", err->message, err->remedy ? "\n" : "",
		 err->remedy ? err->remedy : "");
	return err->errnum ? err->errnum : EINVAL;
}

struct cpudwell *cpudwell_open(const char *events, unsigned int flags, char *why, size_t why_size)
{
	struct cpudwell *handle = calloc(1, sizeof(*handle));
	size_t room = why ? why_size : 0;
	int cancel_state = enter();
	int errnum = handle ? open_or_explain(handle, events, flags, why, room)
			    : explain_no_memory(why, room);

	leave(cancel_state);
	if (!errnum)
		return handle;
	cpudwell_close(handle);
	errno = errnum;
	return NULL;
}

void cpudwell_close(struct cpudwell *counters)
{
	if (!counters)
		return;

	int cancel_state = enter();

	handle_close_events(counters);
	leave(cancel_state);
	free(counters);
}

size_t cpudwell_event_count(const struct cpudwell *counters)
{
	return counters->event_count;
}

const char *cpudwell_event_name(const struct cpudwell *counters, size_t event)
{
	return event < counters->event_count ? counters->names[event] : NULL;
}
