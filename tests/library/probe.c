/*
 * library-probe [-k] EVENTS [STEP...]: counts EVENTS over each step with libcpudwell, and prints
 * JSON. -k forbids user-mode reads. A step is a list of actions, joined by '+':
 *
 *   loop=N  increments=N  touch=PAGES  cpu=N  sleep=MS  sh=COMMAND
 *   storm=N    N regions in each of four threads, while they are moved and signalled
 *   thread, fork    take the second reading in another thread, or in a child
 *
 * A step that is merely switched out is tried again, unless it asks for that.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "board/known_loop.h"
#include "cpudwell.h"

#define STORM_THREADS 4
#define STORM_INCREMENTS 7
#define ATTEMPTS 50

static const char *const statuses[] = {"ok", "migrated", "switched_out", "not_counting", "misused"};
static const char *const methods[] = {"perf_call", "perf_user", "module_call", "module_user"};

static const char *events;
static unsigned int flags;
static struct cpudwell *counters;
static struct cpudwell_reading before, after;
static int increment_fd;
static atomic_int storm_running, storm_valid, storm_invalid, storm_wrong;

static struct cpudwell *open_or_report(void)
{
	char why[512];
	struct cpudwell *handle = cpudwell_open(events, flags, why, sizeof(why));

	if (!handle)
		errx(1, "%s", why);
	return handle;
}

static void increment(const char *count)
{
	if (write(increment_fd, count, strlen(count)) < 0)
		err(1, "cannot write /proc/board_increment");
}

static void move(pthread_t thread, long cpu)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	pthread_setaffinity_np(thread, sizeof(one), &one);
}

static void touch_pages(size_t pages)
{
	size_t size = pages * getpagesize();
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(memory, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += getpagesize())
		((volatile char *)memory)[at] = 1;
	munmap(memory, size);
}

/* The first event must be software increments: each valid region has exactly its own. */
static void *weather_storm(void *regions)
{
	struct cpudwell *own = open_or_report();
	struct cpudwell_reading first, last;
	uint64_t counts[CPUDWELL_MAX_EVENTS];

	for (long region = 0; region < (long)regions; region++) {
		cpudwell_read(own, &first);
		increment((char[]){'0' + STORM_INCREMENTS, 0});
		cpudwell_read(own, &last);
		if (cpudwell_difference(own, &first, &last, counts) != CPUDWELL_OK)
			storm_invalid++;
		else if (counts[0] == STORM_INCREMENTS)
			storm_valid++;
		else
			storm_wrong++;
	}
	cpudwell_close(own);
	storm_running--;
	while (storm_running >= 0)
		usleep(1000);
	return NULL;
}

static void ignore(int signal_number)
{
	(void)signal_number;
}

static void storm(long regions)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	pthread_t threads[STORM_THREADS];
	unsigned int seed = 1;

	signal(SIGUSR1, ignore);
	storm_running = STORM_THREADS;
	for (int i = 0; i < STORM_THREADS; i++)
		pthread_create(&threads[i], NULL, weather_storm, (void *)regions);
	while (storm_running > 0) {
		move(threads[rand_r(&seed) % STORM_THREADS], rand_r(&seed) % cpus);
		pthread_kill(threads[rand_r(&seed) % STORM_THREADS], SIGUSR1);
		usleep(100);
	}
	storm_running = -1;
	for (int i = 0; i < STORM_THREADS; i++)
		pthread_join(threads[i], NULL);
}

struct action {
	enum {
		LOOP,
		INCREMENTS,
		TOUCH,
		CPU,
		SLEEP,
		SHELL,
		STORM,
		THREAD,
		FORK
	} kind;
	const char *text;
	long number;
};

static void act(const struct action *action)
{
	if (action->kind == LOOP)
		run_instructions(action->number);
	else if (action->kind == INCREMENTS)
		increment(action->text);
	else if (action->kind == TOUCH)
		touch_pages(action->number);
	else if (action->kind == CPU)
		move(pthread_self(), action->number);
	else if (action->kind == SLEEP)
		usleep(action->number * 1000);
	else if (action->kind == SHELL && system(action->text))
		errx(1, "'%s' failed", action->text);
	else if (action->kind == STORM)
		storm(action->number);
}

static struct action parse_action(char *text)
{
	static const char *const names[] = {"loop", "increments", "touch",  "cpu", "sleep",
					    "sh",   "storm",	  "thread", "fork"};
	const char *name = strsep(&text, "=");

	for (size_t kind = 0; kind < sizeof(names) / sizeof(*names); kind++)
		if (!strcmp(name, names[kind]))
			return (struct action){kind, text, text ? strtol(text, NULL, 10) : 0};
	errx(64, "unknown action '%s'", name);
}

static void *read_after(void *unused)
{
	cpudwell_read(counters, &after);
	return unused;
}

static enum cpudwell_status read_in_child(uint64_t *counts)
{
	int status;

	if (fork() == 0) {
		read_after(NULL);
		status = cpudwell_difference(counters, &before, &after, counts);
		cpudwell_close(counters);
		_exit(status);
	}
	if (wait(&status) < 0 || !WIFEXITED(status))
		errx(1, "the child crashed");
	return WEXITSTATUS(status);
}

static enum cpudwell_status measure(const struct action *actions, int count, uint64_t *counts)
{
	pthread_t thread;

	cpudwell_read(counters, &before);
	for (int i = 0; i < count; i++)
		act(&actions[i]);
	cpudwell_read(counters, &after);
	if (actions->kind == FORK)
		return read_in_child(counts);
	if (actions->kind == THREAD && !pthread_create(&thread, NULL, read_after, NULL))
		pthread_join(thread, NULL);
	return cpudwell_difference(counters, &before, &after, counts);
}

static void run_step(char *step)
{
	uint64_t counts[CPUDWELL_MAX_EVENTS] = {0};
	struct action actions[16] = {0};
	enum cpudwell_status status;
	int count = 0, attempts = ATTEMPTS;

	for (; step && count < 16; count++) {
		actions[count] = parse_action(strsep(&step, "+"));
		if (actions[count].kind >= CPU)
			attempts = 1;
	}
	do
		status = measure(actions, count, counts);
	while (status == CPUDWELL_SWITCHED_OUT && --attempts);
	printf("{\"status\": \"%s\", \"counts\": [", statuses[status]);
	for (size_t i = 0; i < cpudwell_event_count(counters); i++)
		printf("%s%llu", i ? ", " : "", (unsigned long long)counts[i]);
	printf("]}");
}

/* The least that a region with nothing in it counts of the first event. */
static unsigned long long empty_region(void)
{
	uint64_t counts[CPUDWELL_MAX_EVENTS], least = UINT64_MAX;

	for (int i = 0; i < ATTEMPTS; i++) {
		cpudwell_read(counters, &before);
		cpudwell_read(counters, &after);
		if (cpudwell_difference(counters, &before, &after, counts) == CPUDWELL_OK &&
		    counts[0] < least)
			least = counts[0];
	}
	return least;
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "-k")) {
		flags = CPUDWELL_NO_USER_READS;
		argv++;
	}
	events = *++argv;
	increment_fd = open("/proc/board_increment", O_WRONLY);
	counters = open_or_report();
	printf("{\"method\": \"%s\", \"name\": \"%s\", \"cost\": %llu, \"empty\": %llu, \"steps\": "
	       "[",
	       methods[cpudwell_read_method(counters)], cpudwell_event_name(counters, 0),
	       (unsigned long long)cpudwell_read_cost(counters, 0), empty_region());
	while (*++argv) {
		run_step(*argv);
		printf("%s", argv[1] ? ",\n" : "");
	}
	printf("], \"storm\": {\"valid\": %d, \"invalid\": %d, \"wrong\": %d}}\n", storm_valid,
	       storm_invalid, storm_wrong);
	cpudwell_close(counters);
	return 0;
}
