#include "host/access.h"

#include "base/memory.h"
#include "base/text.h"

#define CAP_SYS_ADMIN_BIT 21
#define CAP_PERFMON_BIT 38
#define SECCOMP_FILTERED 2

static bool is_locked_down(const struct sysroot *root)
{
	AUTO_FREE char *levels = sysroot_read(root, "sys/kernel/security/lockdown");
	AUTO_FREE char *arguments = levels ? NULL : sysroot_read(root, "proc/cmdline");

	/* securityfs is often not mounted. */
	return levels ? strstr(levels, "[confidentiality]") != NULL
		      : arguments && strstr(arguments, "lockdown=confidentiality");
}

struct access access_read(const struct sysroot *root)
{
	AUTO_FREE char *status = sysroot_read(root, "proc/self/status");
	AUTO_FREE char *uid_map = sysroot_read(root, "proc/self/uid_map");
	uint64_t capabilities = strtoull(keyed_value(status, "CapEff") ?: "0", NULL, 16);

	return (struct access){
		.paranoid = (int)sysroot_number(root, PARANOID_UNKNOWN,
						"proc/sys/kernel/perf_event_paranoid"),
		.sys_admin = capabilities >> CAP_SYS_ADMIN_BIT & 1,
		.perfmon = capabilities >> CAP_PERFMON_BIT & 1,
		.user_namespace = uid_map && !strstr(uid_map, " 4294967295"),
		.seccomp =
			strtol(keyed_value(status, "Seccomp") ?: "0", NULL, 10) == SECCOMP_FILTERED,
		.lockdown = is_locked_down(root),
		.uid = strtoll(keyed_value(status, "Uid") ?: "-1", NULL, 10),
	};
}

bool access_allows(const struct access *access, enum access_level level)
{
	bool capable = access->sys_admin || (access->perfmon && access->paranoid <= ACCESS_OWN);

	return access->paranoid <= (int)level || (capable && !access->user_namespace);
}

const char *access_level_meaning(enum access_level level)
{
	switch (level) {
	case ACCESS_TRACING:
		return "tracing";
	case ACCESS_SYSTEM:
		return "counting the whole system";
	case ACCESS_KERNEL:
		return "counting in kernel mode";
	default:
		return "counting your own processes";
	}
}
