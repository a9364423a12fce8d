/*
 * touch_pages PAGES [GATE]: makes exactly PAGES more page faults than starting up takes. With a
 * GATE, it waits for a line from that file, makes them in a new thread, and exits.
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void *touch(void *count)
{
	size_t page = (size_t)getpagesize(), size = strtoul(count, NULL, 10) * page;
	volatile char *memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += page)
		memory[at] = 1;
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc < 2)
		errx(1, "usage: touch_pages PAGES [GATE]");
	if (argc == 2) {
		touch(argv[1]);
		return 0;
	}
	FILE *gate = fopen(argv[2], "re");

	if (!gate || fgetc(gate) == EOF)
		err(1, "%s", argv[2]);
	fclose(gate);
	return pthread_create(&thread, NULL, touch, argv[1]) || pthread_join(thread, NULL);
}
