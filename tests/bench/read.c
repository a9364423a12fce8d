/* bench-read EVENTS: prints the nanoseconds that cpudwell_read takes. */
#include <cpudwell.h>
#include <err.h>
#include <stdio.h>

#include "base/units.h"

#define READS 200000

int main(int argc, char **argv)
{
	char why[512];
	struct cpudwell *counters = cpudwell_open(argc > 1 ? argv[1] : "", 0, why, sizeof(why));
	struct cpudwell_reading reading;

	if (!counters)
		errx(1, "%s", why);
	uint64_t began = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	for (int i = 0; i < READS; i++)
		cpudwell_read(counters, &reading);
	printf("%.1f\n", (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - began) / READS);
	cpudwell_close(counters);
	return 0;
}
