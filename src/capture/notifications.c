#include "capture/notifications.h"

#include <linux/netlink.h>
#include <sys/socket.h>
#include <sys/timerfd.h>

#include "base/memory.h"
#include "base/text.h"

#define KERNEL_UEVENTS 1

int hotplug_listen(void)
{
	const struct sockaddr_nl address = {.nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS};
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
			NETLINK_KOBJECT_UEVENT);

	if (fd >= 0 && bind(fd, (const struct sockaddr *)&address, sizeof(address)) != 0)
		close_fd(&fd);
	return fd;
}

void hotplug_read(int fd, struct cpuset *changed)
{
	static const char *const prefixes[] = {"online@/devices/system/cpu/cpu",
					       "offline@/devices/system/cpu/cpu"};
	char message[128];

	for (ssize_t got; (got = recv(fd, message, sizeof(message) - 1, 0)) > 0;) {
		message[got] = '\0';
		for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
			if (!text_starts_with(message, prefixes[i]))
				continue;
			unsigned long cpu = strtoul(message + strlen(prefixes[i]), NULL, 10);

			if (cpu < MAX_CPUS)
				cpuset_add(changed, (int)cpu);
		}
	}
}

/* A timer that never expires, and that the kernel cancels when the wall clock jumps, as on resume.
 */
static void arm(int fd)
{
	timerfd_settime(fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET,
			&(struct itimerspec){.it_value.tv_sec = INT32_MAX}, NULL);
}

int resume_listen(void)
{
	int fd = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);

	arm(fd);
	return fd;
}

void resume_read(int fd)
{
	uint64_t expirations;

	if (read(fd, &expirations, sizeof(expirations)) < 0)
		arm(fd);
}
