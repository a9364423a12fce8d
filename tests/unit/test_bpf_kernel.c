/* The samples are a compiler's account of tests/transports/kernel_types.c. */
#include <fcntl.h>
#include <string.h>

#include "base/memory.h"
#include "capture/bpf/kernel.h"
#include "support/unit.h"

static uint32_t bytes[2048];

static size_t read_sample(const char *name)
{
	AUTO_FREE char *path = xasprintf(TEST_DIR "/fuzz/seeds/btf/%s", name);
	AUTO_CLOSE int fd = open(path, O_RDONLY);
	ssize_t size = read(fd, bytes, sizeof(bytes));

	assert_in_range(size, 1, sizeof(bytes) - 1);
	return (size_t)size;
}

static void assert_field(struct btf_field field, uint32_t offset, uint32_t size)
{
	assert_int_equal(field.offset, offset);
	assert_int_equal(field.size, size);
}

static void assert_declined(size_t size, const char *reason)
{
	struct kernel_types types;
	AUTO_ERROR struct error *err = kernel_types_parse(bytes, size, &types);

	assert_non_null(err);
	assert_non_null(strstr(err->message, reason));
}

static void finds_a_new_kernels_fields(void **state)
{
	struct kernel_types types;

	(void)state;
	assert_null(kernel_types_parse(bytes, read_sample("new"), &types));
	assert_true(types.switch_has_state);
	assert_field(types.task.cpu, 12, 4);
	assert_field(types.task.state, 16, 4);
	assert_field(types.task.exit_state, 24, 4);
	assert_field(types.task.tid, 28, 4);
	assert_field(types.task.pid, 32, 4);
	assert_field(types.task.name, 36, 16);
	assert_field(types.policy.highest_khz, 8, 4);
}

static void finds_an_old_kernels_fields(void **state)
{
	struct kernel_types types;

	(void)state;
	assert_null(kernel_types_parse(bytes, read_sample("old"), &types));
	assert_false(types.switch_has_state);
	assert_int_equal(types.hooks[HOOK_LIMITS], 0);
	assert_field(types.task.state, 8, 8);
	assert_field(types.task.cpu, 16, 4);
	assert_field(types.task.tid, 24, 4);
	assert_field(types.task.name, 32, 16);
}

/* Replaces the first occurrence of a name with another of the same length. */
static void rename_in_sample(size_t size, const char *from, const char *to)
{
	char *at = memmem(bytes, size, from, strlen(from) + 1);

	assert_non_null(at);
	memcpy(at, to, strlen(from) + 1);
}

static void declines_what_it_does_not_know(void **state)
{
	size_t size = read_sample("new");

	(void)state;
	rename_in_sample(size, "tgid", "TGID");
	assert_declined(size, "no field 'tgid'");
	rename_in_sample(size, "btf_trace_cpu_idle", "btf_trace_cpu_busy");
	assert_declined(size, "lacks cpu_idle");

	read_sample("new");
	rename_in_sample(size, "btf_trace_sched_wakeup", "btf_trace_sched_snooze");
	rename_in_sample(size, "btf_trace_sched_switch", "btf_trace_sched_wakeup");
	rename_in_sample(size, "btf_trace_sched_snooze", "btf_trace_sched_switch");
	assert_declined(size, "sched_switch has arguments");
}

static void declines_every_truncation(void **state)
{
	(void)state;
	for (size_t size = read_sample("new"); size-- > 0;)
		assert_declined(size, "BTF");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_a_new_kernels_fields),
		cmocka_unit_test(finds_an_old_kernels_fields),
		cmocka_unit_test(declines_what_it_does_not_know),
		cmocka_unit_test(declines_every_truncation),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
