/*
 * bench-load switches BATCHES: two processes on one CPU pass a byte through pipes. Prints the
 *   nanoseconds for each switch, at the 20th percentile of the batches.
 * bench-load server REQUESTS: clients ask a server with a thread for each, over loopback TCP.
 */
#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#define ROUND_TRIPS 200
#define CLIENTS 4
#define REQUEST_SIZE 64
#define LARGEST_REPLY 4096

static int by_size(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void pin_to_last_cpu(void)
{
	cpu_set_t cpus;

	sched_getaffinity(0, sizeof(cpus), &cpus);
	for (int cpu = 0; CPU_COUNT(&cpus) > 1; cpu++)
		CPU_CLR(cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

static void switches(size_t batches)
{
	AUTO_FREE uint64_t *times = xcalloc(batches, sizeof(*times));
	int there[2], back[2];
	char byte = 0;

	pin_to_last_cpu();
	if (pipe(there) != 0 || pipe(back) != 0)
		err(1, "pipe");
	if (fork() == 0) {
		close(there[1]);
		while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
			continue;
		_exit(0);
	}
	close(back[1]);
	for (size_t batch = 0; batch < batches; batch++) {
		uint64_t began = monotonic_ns();

		for (int trip = 0; trip < ROUND_TRIPS; trip++)
			if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
				errx(1, "the other process has gone");
		times[batch] = monotonic_ns() - began;
	}
	close(there[1]);
	wait(NULL);
	qsort(times, batches, sizeof(*times), by_size);
	uint64_t low = times[batches / 5];

	printf("%.1f\n", (double)low / (2 * ROUND_TRIPS));
}

static bool receive(int fd, void *bytes, size_t size)
{
	return recv(fd, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

/* A request says how long its reply is, so that the work varies. */
static void *serve(void *listener)
{
	AUTO_CLOSE int fd = accept(*(int *)listener, NULL, NULL);
	uint32_t request[REQUEST_SIZE / sizeof(uint32_t)];
	static const char reply[LARGEST_REPLY];

	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
	while (receive(fd, request, sizeof(request)) &&
	       send(fd, reply, MIN(request[0], sizeof(reply)), MSG_NOSIGNAL) > 0)
		continue;
	return NULL;
}

static void ask(const struct sockaddr_in *server, size_t requests, unsigned int seed)
{
	AUTO_CLOSE int fd = socket(AF_INET, SOCK_STREAM, 0);
	uint32_t request[REQUEST_SIZE / sizeof(uint32_t)] = {0};
	char reply[LARGEST_REPLY];

	if (connect(fd, (const struct sockaddr *)server, sizeof(*server)) != 0)
		err(1, "connect");
	for (size_t i = 0; i < requests; i++) {
		request[0] = 1 + (uint32_t)rand_r(&seed) % LARGEST_REPLY;
		if (send(fd, request, sizeof(request), 0) < 0 || !receive(fd, reply, request[0]))
			errx(1, "the server has gone");
	}
}

static void server(size_t requests)
{
	struct sockaddr_in address = {.sin_family = AF_INET,
				      .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
	AUTO_CLOSE int listener = socket(AF_INET, SOCK_STREAM, 0);
	pthread_t threads[CLIENTS];

	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) != 0 ||
	    listen(listener, CLIENTS) != 0 ||
	    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof(address)}) != 0)
		err(1, "cannot listen on loopback");
	for (unsigned int i = 0; i < CLIENTS; i++) {
		if (fork() == 0) {
			ask(&address, requests / CLIENTS, i);
			_exit(0);
		}
	}
	for (int i = 0; i < CLIENTS; i++)
		pthread_create(&threads[i], NULL, serve, &listener);
	for (int status; wait(&status) > 0;)
		if (status)
			errx(1, "a client failed");
	for (int i = 0; i < CLIENTS; i++)
		pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
	size_t count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;

	if (count && text_equal(argv[1], "switches"))
		switches(count);
	else if (count && text_equal(argv[1], "server"))
		server(count);
	else
		errx(64, "usage: bench-load switches BATCHES | server REQUESTS");
	return 0;
}
