#include "perf/diagnosis.h"

#include <errno.h>
#include <string.h>

struct error *diagnose_open(const struct sysroot *root, const struct perf_event_attr *attr,
			    pid_t pid, int errnum)
{
	struct error *err = error_new("%s", strerror(errnum));

	(void)root;
	(void)attr;
	(void)pid;
	err->errnum = errnum;
	return errnum == EACCES ? error_remedy(err, "run with sudo") : err;
}

struct error *diagnose_tracefs(const struct sysroot *root, struct error *err)
{
	(void)root;
	return error_remedy(err, "run with sudo");
}
