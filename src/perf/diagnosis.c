#include "perf/diagnosis.h"

#include <errno.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "base/text.h"
#include "host/access.h"
#include "host/pmus.h"
#include "perf/syscall.h"

#define EVERY_FLAG (~0UL)

static bool needs_core_pmu(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ||
	       attr->type == PERF_TYPE_RAW;
}

/* The kernel refuses unknown flags before all else, so any other answer is a filter's. */
static bool is_intercepted(int errnum)
{
	struct perf_event_attr attr = {0};
	AUTO_CLOSE int fd = perf_open(&attr, 0, -1, -1, EVERY_FLAG);

	return fd < 0 && errno == errnum;
}

static struct error *diagnose_filter(void)
{
	return error_remedy(error_new("a seccomp filter blocks perf_event_open"),
			    "allow that call in the container's profile; Docker's does so with "
			    "--cap-add PERFMON");
}

static struct error *diagnose_missing_call(const struct access *access)
{
	if (access->paranoid == PARANOID_UNKNOWN)
		return error_remedy(error_new("this kernel has no perf events"),
				    "use a kernel built with CONFIG_PERF_EVENTS");
	if (access->seccomp)
		return diagnose_filter();
	return error_remedy(error_new("an emulator or sandbox does not pass on perf_event_open"),
			    "run cpudwell directly on the kernel");
}

static enum access_level level_needed(const struct perf_event_attr *attr, pid_t pid)
{
	if (pid == -1 && attr->type == PERF_TYPE_TRACEPOINT && attr->sample_type & PERF_SAMPLE_RAW)
		return ACCESS_TRACING;
	if (pid == -1)
		return ACCESS_SYSTEM;
	return attr->exclude_kernel ? ACCESS_OWN : ACCESS_KERNEL;
}

static struct error *diagnose_paranoid(const struct access *access, enum access_level level)
{
	const char *aside = "";

	if (access->user_namespace && (access->sys_admin || access->perfmon))
		aside = ", and root in a user namespace is an ordinary user";
	else if (access->perfmon)
		aside = ", and above 2 CAP_PERFMON is not enough";
	struct error *err = error_new("kernel.perf_event_paranoid is %d; %s needs %d or lower%s",
				      access->paranoid, access_level_meaning(level), level, aside);

	return error_remedy(err, "%s: sudo sysctl kernel.perf_event_paranoid=%d",
			    access->user_namespace ? "on the host" : "run with sudo, or once",
			    level);
}

static bool is_foreign_process(const struct sysroot *root, const struct access *access, pid_t pid)
{
	AUTO_FREE char *status = pid > 0 ? sysroot_read(root, "proc/%d/status", pid) : NULL;
	const char *uid = keyed_value(status, "Uid");

	return uid && !access->sys_admin && strtoll(uid, NULL, 10) != access->uid;
}

static struct error *diagnose_denial(const struct sysroot *root, const struct access *access,
				     const struct perf_event_attr *attr, pid_t pid)
{
	enum access_level level = level_needed(attr, pid);

	if (is_foreign_process(root, access, pid) && !access->perfmon)
		return error_remedy(error_new("process %d belongs to another user", pid),
				    "run with sudo, or as that user");
	if (!access_allows(access, level))
		return diagnose_paranoid(access, level);
	if (pid > 0 && !access->sys_admin)
		return error_remedy(
			error_new("process %d is privileged, or a security module protects it",
				  pid),
			"run with sudo");
	return error_remedy(error_new("a security module such as SELinux or AppArmor denies it"),
			    "look for the denial in the audit log, or in dmesg");
}

static struct error *diagnose_missing_pmu(void)
{
	return error_remedy(error_new("this machine has no PMU that the kernel can use"),
			    "'cpudwell doctor' shows why");
}

static bool is_per_cpu_only(const struct sysroot *root, uint32_t type)
{
	AUTO_STRINGS char **names = pmus_list(root);
	bool found = false;

	for (char **name = names; *name && !found; name++) {
		struct pmu pmu = {0};

		found = pmu_load(root, *name, &pmu) && pmu.type == type && pmu.per_cpu_only;
		pmu_deinit(&pmu);
	}
	return found;
}

static struct error *diagnose_rejection(const struct sysroot *root,
					const struct perf_event_attr *attr, pid_t pid)
{
	if (pid != -1 && is_per_cpu_only(root, attr->type))
		return error_remedy(error_new("its PMU counts for the whole system only"),
				    "add -a");
	if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv || attr->exclude_idle ||
	    attr->exclude_host || attr->exclude_guest)
		return error_remedy(
			error_new("its PMU refuses the event, or cannot count only some modes"),
			"count it without modifiers, which may need sudo");
	return error_remedy(error_new("its PMU refuses the event, alone or in this group"),
			    "'cpudwell list' shows what it can count");
}

static struct error *diagnose_descriptors(void)
{
	struct rlimit limit = {0};

	getrlimit(RLIMIT_NOFILE, &limit);
	return error_remedy(
		error_new("each event takes a file on each CPU or thread, and the limit is %llu",
			  (unsigned long long)limit.rlim_cur),
		"count fewer events, or raise the hard limit: ulimit -Hn");
}

static struct error *diagnose_event(const struct sysroot *root, const struct perf_event_attr *attr,
				    pid_t pid, int errnum)
{
	switch (errnum) {
	case ENOENT:
	case ENXIO:
		return error_remedy(
			error_new("%s does not have this event",
				  attr->type == PERF_TYPE_SOFTWARE ? "the kernel" : "the PMU"),
			"'cpudwell list' shows what can be counted");
	case EINVAL:
	case EOPNOTSUPP:
		return diagnose_rejection(root, attr, pid);
	case ENODEV:
		return error_new("the CPU is offline, or lacks what the event needs");
	case EBUSY:
		return error_remedy(error_new("another program has the PMU to itself"),
				    "stop that profiler, or wait for it");
	case ENOSPC:
		return error_remedy(error_new("no counter or breakpoint register is left"),
				    "count fewer events at once");
	case EMFILE:
		return diagnose_descriptors();
	case ESRCH:
		return error_new("there is no process %d", pid);
	case E2BIG:
		return error_new("this kernel is too old for the request");
	default:
		return error_errno(errnum, "perf_event_open failed");
	}
}

static struct error *find_cause(const struct sysroot *root, const struct perf_event_attr *attr,
				pid_t pid, int errnum)
{
	bool denied = errnum == EACCES || errnum == EPERM;
	bool unavailable = errnum == ENOENT || errnum == ENODEV || errnum == EOPNOTSUPP;

	/* Permission is checked first, but gaining it would not help here. */
	if (needs_core_pmu(attr) && (errnum == EACCES || unavailable) && !pmus_have_core(root))
		return diagnose_missing_pmu();
	if (!denied && errnum != ENOSYS)
		return diagnose_event(root, attr, pid, errnum);
	struct access access = access_read(root);

	if (errnum == ENOSYS)
		return diagnose_missing_call(&access);
	if (access.seccomp && is_intercepted(errnum))
		return diagnose_filter();
	return diagnose_denial(root, &access, attr, pid);
}

struct error *diagnose_open(const struct sysroot *root, const struct perf_event_attr *attr,
			    pid_t pid, int errnum)
{
	struct error *err = find_cause(root, attr, pid, errnum);

	err->errnum = errnum;
	return err;
}

static struct error *find_tracefs_cause(const struct sysroot *root, const struct error *failure)
{
	struct access access = access_read(root);

	if (access.lockdown)
		return error_remedy(
			error_new("kernel lockdown (confidentiality) hides tracepoints"),
			"boot with lockdown=integrity; sudo does not help");
	if (failure->errnum == ENODEV)
		return error_remedy(
			error_new("this kernel has no tracefs"),
			"use a kernel built with CONFIG_FTRACE and CONFIG_EVENT_TRACING");
	if (failure->errnum == EACCES && !access_allows(&access, ACCESS_TRACING))
		return error_remedy(error_new("tracefs is not readable by this user"),
				    "run with sudo; 'cpudwell doctor' shows how to do without");
	if (failure->errnum == EACCES)
		return error_remedy(error_new("tracefs is not readable by this user"),
				    "run with sudo, or once: " TRACEFS_REMOUNT);
	if (failure->errnum != EPERM)
		return NULL;
	if (access.uid == 0)
		return error_remedy(
			error_new("tracefs is not mounted, and this container may not mount it"),
			"share the host's, as with: -v /sys/kernel/tracing:/sys/kernel/tracing:ro");
	return error_remedy(error_new("tracefs is not mounted, and this user may not mount it"),
			    "run with sudo, or once: " TRACEFS_MOUNT);
}

struct error *diagnose_tracefs(const struct sysroot *root, struct error *err)
{
	struct error *cause = err ? find_tracefs_cause(root, err) : NULL;

	if (!cause)
		return err;
	cause->errnum = err->errnum;
	error_free(err);
	return cause;
}
