/* board-load: workloads whose effect on the scheduler or the PMU is known beforehand. */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sysexits.h>
#include <time.h>
#include <unistd.h>

#include "known_loop.h"

#define MAX_THREADS 256
#define MICROSECOND 1000LL
#define MILLISECOND 1000000LL
#define SECOND 1000000000LL

static const char usage[] =
	"usage: board-load spin|realtime|burst|migrate|pingpong THREADS MILLISECONDS [CPU...]\n"
	"       board-load instructions [CPU:]COUNT...\n"
	"       board-load increments [CPU:]COUNT...";

struct worker {
	pthread_t thread;
	void (*step)(struct worker *worker);
	int cpu; /* negative when it may run anywhere */
	unsigned int seed;
	int input, output; /* pipes from and to its partner */
};

static int64_t deadline;
static cpu_set_t allowed;
static pthread_attr_t thread_attributes;

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

static unsigned long number(const char *text)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (end == text || (*end && *end != ':'))
		errx(EX_USAGE, "'%s' is not a number\n%s", text, usage);
	return value;
}

static bool move_to(unsigned long cpu)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	return sched_setaffinity(0, sizeof(one), &one) == 0;
}

static void pin(unsigned long cpu)
{
	if (!move_to(cpu))
		err(1, "cannot run on CPU %lu", cpu);
}

static void spin_for(int64_t duration)
{
	int64_t end = now() + duration;

	while (now() < end)
		run_instructions(2000);
}

static void spin(struct worker *worker)
{
	(void)worker;
	spin_for(100 * MICROSECOND);
}

/* The pauses range from 0.1 to 26 ms, so that every idle state is worth entering. */
static void burst(struct worker *worker)
{
	spin_for((1 + rand_r(&worker->seed) % 8) * MILLISECOND);
	usleep(100U << rand_r(&worker->seed) % 9);
}

/* A CPU that has gone offline meanwhile is passed over. */
static void migrate(struct worker *worker)
{
	int skip = rand_r(&worker->seed) % CPU_COUNT(&allowed);
	int cpu = 0;

	while (!CPU_ISSET(cpu, &allowed) || skip--)
		cpu++;
	move_to(cpu);
	spin_for(2 * MILLISECOND);
}

static void pingpong(struct worker *worker)
{
	char ball;

	if (read(worker->input, &ball, 1) == 1 && write(worker->output, &ball, 1) != 1)
		err(1, "cannot write to a pipe");
}

static void *work(void *argument)
{
	struct worker *worker = argument;

	if (worker->cpu >= 0)
		pin(worker->cpu);
	while (now() < deadline)
		worker->step(worker);
	if (worker->step == pingpong)
		close(worker->output);
	return NULL;
}

static void pair_up(struct worker *first, struct worker *second)
{
	int there[2], back[2];

	if (pipe(there) || pipe(back) || write(there[1], "o", 1) != 1)
		err(1, "cannot make a pipe");
	first->output = there[1];
	second->input = there[0];
	second->output = back[1];
	first->input = back[0];
}

/* The arguments are THREADS MILLISECONDS [CPU...]; threads take the CPUs in turn. */
static void run_threads(void (*step)(struct worker *), int argc, char **argv)
{
	static struct worker workers[MAX_THREADS];
	unsigned long count = number(argv[0]);

	if (argc < 2 || count > MAX_THREADS || (step == pingpong && count % 2))
		errx(EX_USAGE, "at most %d threads, in pairs for pingpong\n%s", MAX_THREADS, usage);
	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		err(1, "cannot list the CPUs");
	for (unsigned int i = 0; i < count; i++) {
		workers[i].step = step;
		workers[i].seed = i + 1;
		workers[i].cpu = argc > 2 ? (int)number(argv[2 + i % (argc - 2)]) : -1;
		if (step == pingpong && i % 2)
			pair_up(&workers[i - 1], &workers[i]);
	}
	deadline = now() + (int64_t)number(argv[1]) * MILLISECOND;
	for (unsigned int i = 0; i < count; i++)
		if (pthread_create(&workers[i].thread, &thread_attributes, work, &workers[i]))
			errx(1, "cannot start thread %u", i);
	for (unsigned int i = 0; i < count; i++)
		pthread_join(workers[i].thread, NULL);
}

static void run_realtime_threads(int argc, char **argv)
{
	pthread_attr_setinheritsched(&thread_attributes, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setschedpolicy(&thread_attributes, SCHED_FIFO);
	pthread_attr_setschedparam(&thread_attributes, &(struct sched_param){.sched_priority = 1});
	run_threads(spin, argc, argv);
}

static void make_instructions(unsigned long count)
{
	if (count == 0 || count % 2)
		errx(EX_USAGE, "the loop runs an even number of instructions");
	run_instructions(count);
}

static void make_increments(unsigned long count)
{
	int fd = open("/proc/board_increment", O_WRONLY);

	if (fd < 0 || dprintf(fd, "%lu", count) < 0)
		err(1, "cannot write /proc/board_increment");
	close(fd);
}

static void run_counts(void (*make)(unsigned long), char **argv)
{
	for (; *argv; argv++) {
		const char *colon = strchr(*argv, ':');

		if (colon)
			pin(number(*argv));
		make(number(colon ? colon + 1 : *argv));
	}
}

int main(int argc, char **argv)
{
	const char *load = argc > 2 ? argv[1] : "";

	pthread_attr_init(&thread_attributes);
	if (!strcmp(load, "spin"))
		run_threads(spin, argc - 2, argv + 2);
	else if (!strcmp(load, "realtime"))
		run_realtime_threads(argc - 2, argv + 2);
	else if (!strcmp(load, "burst"))
		run_threads(burst, argc - 2, argv + 2);
	else if (!strcmp(load, "migrate"))
		run_threads(migrate, argc - 2, argv + 2);
	else if (!strcmp(load, "pingpong"))
		run_threads(pingpong, argc - 2, argv + 2);
	else if (!strcmp(load, "instructions"))
		run_counts(make_instructions, argv + 2);
	else if (!strcmp(load, "increments"))
		run_counts(make_increments, argv + 2);
	else
		errx(EX_USAGE, "%s", usage);
	return 0;
}
