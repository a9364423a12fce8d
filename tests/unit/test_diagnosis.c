/* Refusals that the test machine cannot be made to give. */
#include <errno.h>

#include "base/memory.h"
#include "base/text.h"
#include "perf/diagnosis.h"
#include "support/fake_machine.h"
#include "support/unit.h"

#define NO_CAPABILITY "0"
#define ONLY_PERFMON "4000000000"
#define ALL_CAPABILITIES "1ffffffffff"

static const struct perf_event_attr user_cycles = {.exclude_kernel = true}, cycles = {0};
static const struct perf_event_attr tracing = {.type = PERF_TYPE_TRACEPOINT,
					       .sample_type = PERF_SAMPLE_RAW};

static void become(struct fake_machine *machine, const char *paranoid, const char *capabilities)
{
	AUTO_FREE char *status =
		xasprintf("Uid:\t%d\nCapEff:\t%s\nSeccomp:\t0",
			  text_equal(capabilities, ALL_CAPABILITIES) ? 0 : 1000, capabilities);

	fake_file(&machine->fake, status, "proc/self/status");
	fake_file(&machine->fake, paranoid, "proc/sys/kernel/perf_event_paranoid");
}

static void assert_says(struct error *err, const char *cause, const char *remedy)
{
	if (!strstr(err->message, cause) || !strstr(err->remedy ?: "", remedy))
		fail_msg("%s\n%s", err->message, err->remedy ?: "");
	error_free(err);
}

static void the_fix_is_the_highest_level_that_will_do(void **state)
{
	struct fake_machine *machine = fake_hybrid();
	const struct sysroot *root = &machine->fake.root;

	(void)state;
	become(machine, "4", NO_CAPABILITY);
	assert_says(diagnose_open(root, &user_cycles, 0, EACCES), "is 4", "paranoid=2");
	become(machine, "2", NO_CAPABILITY);
	assert_says(diagnose_open(root, &cycles, 0, EACCES), "kernel mode", "paranoid=1");
	assert_says(diagnose_open(root, &cycles, -1, EACCES), "whole system", "paranoid=0");
	become(machine, "0", NO_CAPABILITY);
	assert_says(diagnose_open(root, &tracing, -1, EPERM), "tracing", "paranoid=-1");
	fake_machine_free(machine);
}

static void privilege_that_does_not_count_is_named(void **state)
{
	struct fake_machine *machine = fake_hybrid();
	const struct sysroot *root = &machine->fake.root;

	(void)state;
	become(machine, "3", ONLY_PERFMON);
	assert_says(diagnose_open(root, &cycles, -1, EACCES), "CAP_PERFMON is not enough", "sudo");
	become(machine, "2", ALL_CAPABILITIES);
	assert_says(diagnose_open(root, &cycles, -1, EACCES), "SELinux", "audit");
	fake_file(&machine->fake, "0 100000 65536", "proc/self/uid_map");
	assert_says(diagnose_open(root, &cycles, -1, EACCES), "user namespace", "on the host");
	become(machine, "-1", NO_CAPABILITY);
	fake_file(&machine->fake, "Uid:\t33\t33", "proc/77/status");
	assert_says(diagnose_open(root, &cycles, 77, EACCES), "another user", "sudo");
	fake_machine_free(machine);
}

static void a_missing_pmu_is_not_blamed_on_permissions(void **state)
{
	struct fake_machine *machine = fake_machine_new("6.1.0", 0, 0);
	const struct sysroot *root = &machine->fake.root;

	(void)state;
	assert_says(diagnose_open(root, &cycles, 0, ENOSYS), "no perf events",
		    "CONFIG_PERF_EVENTS");
	become(machine, "3", NO_CAPABILITY);
	assert_says(diagnose_open(root, &cycles, 0, EACCES), "no PMU", "doctor");
	assert_says(diagnose_open(root, &cycles, 0, ENOENT), "no PMU", "doctor");
	fake_machine_free(machine);
}

static void an_event_that_cannot_follow_a_task_asks_for_the_system(void **state)
{
	struct fake_machine *machine = fake_hybrid();
	const struct sysroot *root = &machine->fake.root;

	(void)state;
	assert_says(diagnose_open(root, &(struct perf_event_attr){.type = 12}, 1, EINVAL),
		    "whole system", "-a");
	assert_says(diagnose_open(root, &cycles, 0, ENOENT), "does not have", "list");
	fake_machine_free(machine);
}

static void each_tracefs_failure_has_its_own_message(void **state)
{
	struct fake_machine *machine = fake_hybrid();
	const struct sysroot *root = &machine->fake.root;

	(void)state;
	become(machine, "-1", NO_CAPABILITY);
	assert_says(diagnose_tracefs(root, error_errno(EACCES, "x")), "not readable", "remount");
	assert_says(diagnose_tracefs(root, error_errno(EPERM, "x")), "not mounted", "mount -t");
	assert_says(diagnose_tracefs(root, error_errno(ENODEV, "x")), "no tracefs", "CONFIG_");
	become(machine, "2", ALL_CAPABILITIES);
	assert_says(diagnose_tracefs(root, error_errno(EPERM, "x")), "container", "host's");
	fake_file(&machine->fake, "none integrity [confidentiality]",
		  "sys/kernel/security/lockdown");
	assert_says(diagnose_tracefs(root, error_errno(ENODEV, "x")), "lockdown", "integrity");
	fake_machine_free(machine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_fix_is_the_highest_level_that_will_do),
		cmocka_unit_test(privilege_that_does_not_count_is_named),
		cmocka_unit_test(a_missing_pmu_is_not_blamed_on_permissions),
		cmocka_unit_test(an_event_that_cannot_follow_a_task_asks_for_the_system),
		cmocka_unit_test(each_tracefs_failure_has_its_own_message),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
