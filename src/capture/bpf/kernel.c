#include "capture/bpf/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"
#include "model/event.h"

#define BTF_PATH "sys/kernel/btf/vmlinux"
#define HOOK_PREFIX "btf_trace_"

/* An argument is a number (n), a structure (s), or of no concern (-). More may follow. */
static const struct {
	const char *name, *arguments;
	bool required;
} hooks[HOOK_COUNT] = {
	[HOOK_SWITCH] = {.name = "sched_switch", .arguments = "nss", .required = true},
	[HOOK_WAKEUP] = {.name = "sched_wakeup", .arguments = "s", .required = true},
	[HOOK_MIGRATE] = {.name = "sched_migrate_task", .arguments = "sn", .required = true},
	[HOOK_WAKEUP_NEW] = {.name = "sched_wakeup_new", .arguments = "s", .required = true},
	[HOOK_IDLE] = {.name = "cpu_idle", .arguments = "nn", .required = true},
	[HOOK_EXEC] = {.name = "sched_process_exec", .arguments = "sn", .required = true},
	[HOOK_FREQUENCY] = {.name = "cpu_frequency", .arguments = "nn"},
	[HOOK_LIMITS] = {.name = "cpu_frequency_limits", .arguments = "s"},
	[HOOK_HOTPLUG] = {.name = "cpuhp_enter", .arguments = "nnn", .required = true},
	[HOOK_SUSPEND] = {.name = "suspend_resume", .arguments = "-nn", .required = true},
};

const char *hook_name(enum hook hook)
{
	return hooks[hook].name;
}

static void note_hook(void *context, const char *name, uint32_t id)
{
	struct kernel_types *types = context;

	if (*name != *HOOK_PREFIX || !text_starts_with(name, HOOK_PREFIX))
		return;
	for (int hook = 0; hook < HOOK_COUNT; hook++)
		if (text_equal(name + strlen(HOOK_PREFIX), hooks[hook].name))
			types->hooks[hook] = id;
}

/* The function's first parameter is not one of the tracepoint's arguments. */
static const struct btf_type *argument(const struct btf *btf, uint32_t hook_type,
				       unsigned int index)
{
	return btf_target(btf, btf_parameter(btf_target(btf, hook_type), index + 1));
}

static bool has_shape(const struct btf_type *type, char shape)
{
	return type && (shape == '-' || BTF_INFO_KIND(type->info) ==
						(shape == 's' ? BTF_KIND_STRUCT : BTF_KIND_INT));
}

static struct error *check_hook(const struct btf *btf, enum hook hook, uint32_t type)
{
	if (!type && hooks[hook].required)
		return error_new("this kernel's BTF lacks %s", hooks[hook].name);
	for (unsigned int i = 0; type && hooks[hook].arguments[i]; i++)
		if (!has_shape(argument(btf, type, i), hooks[hook].arguments[i]))
			return error_new(
				"this kernel's %s has arguments that cpudwell does not know",
				hooks[hook].name);
	return NULL;
}

struct wanted_field {
	struct btf_field *field;
	const char *path, *older_path;
	uint32_t least_size, most_size;
};

static struct error *find_fields(const struct btf *btf, const struct btf_type *structure,
				 const struct wanted_field *wanted, size_t count)
{
	for (; count; wanted++, count--) {
		struct btf_field field = btf_find_field(btf, structure, wanted->path);

		if (!field.size && wanted->older_path)
			field = btf_find_field(btf, structure, wanted->older_path);
		/* An instruction holds an offset in 16 bits, with a sign. */
		if (field.size < wanted->least_size || field.size > wanted->most_size ||
		    field.offset > INT16_MAX - THREAD_NAME_SIZE)
			return error_new(
				"this kernel's BTF has no field '%s' that cpudwell can read",
				wanted->path);
		*wanted->field = field;
	}
	return NULL;
}

static struct error *describe(const struct btf *btf, struct kernel_types *types)
{
	const struct wanted_field task[] = {
		{&types->task.tid, "pid", NULL, 4, 4},
		{&types->task.pid, "tgid", NULL, 4, 4},
		{&types->task.cpu, "thread_info.cpu", "cpu", 4, 4},
		{&types->task.name, "comm", NULL, THREAD_NAME_SIZE, UINT32_MAX},
		{&types->task.state, "__state", "state", 4, 8},
		{&types->task.exit_state, "exit_state", NULL, 4, 4},
	};
	const struct wanted_field policy[] = {
		{&types->policy.cpu, "cpu", NULL, 4, 4},
		{&types->policy.lowest_khz, "min", NULL, 4, 4},
		{&types->policy.highest_khz, "max", NULL, 4, 4},
	};

	for (int hook = 0; hook < HOOK_COUNT; hook++)
		TRY(check_hook(btf, (enum hook)hook, types->hooks[hook]));
	types->switch_has_state = has_shape(argument(btf, types->hooks[HOOK_SWITCH], 3), 'n');
	TRY(find_fields(btf, argument(btf, types->hooks[HOOK_SWITCH], 1), task, ARRAY_SIZE(task)));
	return find_fields(btf, argument(btf, types->hooks[HOOK_LIMITS], 0), policy,
			   types->hooks[HOOK_LIMITS] ? ARRAY_SIZE(policy) : 0);
}

struct error *kernel_types_parse(const void *btf_bytes, size_t size, struct kernel_types *out)
{
	struct btf btf;

	*out = (struct kernel_types){0};
	if (!btf_open(btf_bytes, size, note_hook, out, &btf))
		return error_new("this kernel's BTF is in a format that cpudwell does not know");
	struct error *err = describe(&btf, out);

	btf_deinit(&btf);
	return err;
}

/* Older kernels do not let it be mapped, and hand it out a page at a time. */
static void *map_or_read(int fd, size_t size)
{
	char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (bytes != MAP_FAILED)
		return bytes;
	bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
		     -1, 0);
	for (size_t done = 0; bytes != MAP_FAILED && done < size;) {
		ssize_t count = read(fd, bytes + done, size - done);

		if (count <= 0) {
			munmap(bytes, size);
			errno = count ? errno : ENODATA;
			return MAP_FAILED;
		}
		done += (size_t)count;
	}
	return bytes;
}

struct error *kernel_types_load(const struct sysroot *root, struct kernel_types *out)
{
	AUTO_CLOSE int fd = openat(root->fd, BTF_PATH, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (fd < 0 && errno == ENOENT)
		return error_new("this kernel was built without CONFIG_DEBUG_INFO_BTF");
	if (fd < 0 || fstat(fd, &status) != 0)
		return error_errno(errno, "cannot open /" BTF_PATH);
	size_t size = (size_t)status.st_size;
	void *bytes = map_or_read(fd, size);

	if (bytes == MAP_FAILED)
		return error_errno(errno, "cannot read /" BTF_PATH);
	struct error *err = kernel_types_parse(bytes, size, out);

	munmap(bytes, size);
	return err;
}
