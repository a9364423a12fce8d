#include "catalog/pfm.h"

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>

#include "base/memory.h"
#include "base/text.h"

#define FUNCTIONS(X)                                                                               \
	X(pfm_initialize)                                                                          \
	X(pfm_strerror)                                                                            \
	X(pfm_get_pmu_info)                                                                        \
	X(pfm_find_event)                                                                          \
	X(pfm_get_event_next)                                                                      \
	X(pfm_get_event_info)                                                                      \
	X(pfm_get_event_attr_info)                                                                 \
	X(pfm_get_os_event_encoding)

#define DECLARE(function) __typeof__(function) *function;

static struct {
	FUNCTIONS(DECLARE)
	bool ready;
	struct pfm_table tables[PFM_PMU_MAX];
	int table_count;
} library;

#ifdef PFM_IS_LINKED
#define BIND(function) library.function = function;

static bool bind_functions(void)
{
	FUNCTIONS(BIND)
	return true;
}
#else
#define BIND(function) found = found && (library.function = dlsym(handle, #function));

static bool bind_functions(void)
{
	void *handle = dlopen("libpfm.so.4", RTLD_LAZY | RTLD_LOCAL);
	bool found = handle != NULL;

	FUNCTIONS(BIND)
	return found;
}
#endif

static void note_table(pfm_pmu_t number)
{
	pfm_pmu_info_t info = {.size = sizeof(info)};

	/* Its tables of the kernel's generic events would only repeat ours. */
	if (library.pfm_get_pmu_info(number, &info) != PFM_SUCCESS ||
	    info.type == PFM_PMU_TYPE_OS_GENERIC)
		return;
	library.tables[library.table_count] = (struct pfm_table){
		.name = info.name,
		.active = info.is_present,
		.core = info.type == PFM_PMU_TYPE_CORE,
		.arm_core = info.type == PFM_PMU_TYPE_CORE && text_starts_with(info.name, "arm_"),
		.id = library.table_count + 1,
		.first_event = info.first_event,
	};
	library.table_count++;
}

static void load(void)
{
	library.ready = bind_functions() && library.pfm_initialize() == PFM_SUCCESS;
	for (pfm_pmu_t number = 0; library.ready && number < PFM_PMU_MAX; number++)
		note_table(number);
}

bool pfm_is_installed(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return library.ready;
}

bool pfm_next_table(struct pfm_table *table)
{
	if (!pfm_is_installed() || table->id == library.table_count)
		return false;
	*table = library.tables[table->id];
	return true;
}

static bool read_event(int index, struct pfm_event *event)
{
	pfm_event_info_t info = {.size = sizeof(info)};

	if (index < 0 || library.pfm_get_event_info(index, PFM_OS_NONE, &info) != PFM_SUCCESS)
		return false;
	*event = (struct pfm_event){.name = info.name,
				    .description = info.desc ?: "",
				    .number = info.code,
				    .index = index};
	return true;
}

bool pfm_next_event(const struct pfm_table *table, struct pfm_event *event)
{
	return read_event(
		event->name ? library.pfm_get_event_next(event->index) : table->first_event, event);
}

bool pfm_next_attribute(const struct pfm_event *event, struct pfm_attribute *attribute)
{
	pfm_event_attr_info_t info = {.size = sizeof(info)};

	if (library.pfm_get_event_attr_info(event->index, attribute->next++, PFM_OS_NONE, &info) !=
	    PFM_SUCCESS)
		return false;
	attribute->name = info.name;
	attribute->description = info.desc ?: "";
	attribute->unit_mask = info.type == PFM_ATTR_UMASK;
	return true;
}

bool pfm_find(const struct pfm_table *table, const char *text, struct pfm_event *out)
{
	size_t length = strcspn(text, ":.");

	/* libpfm4's own search is much faster, but sees only active tables. */
	if (table->active) {
		AUTO_FREE char *qualified = xasprintf("%s::%.*s", table->name, (int)length, text);

		return read_event(library.pfm_find_event(qualified), out);
	}

	for (*out = (struct pfm_event){0}; pfm_next_event(table, out);)
		if (!strncasecmp(out->name, text, length) && !out->name[length])
			return true;
	return false;
}

/* An Arm event is just its number, so tables that libpfm4 will not encode from still serve. */
bool pfm_arm_number(const char *table, const char *name, uint64_t *number)
{
	struct pfm_event event;

	if (strpbrk(name, ":."))
		return false;
	for (struct pfm_table candidate = {0}; pfm_next_table(&candidate);) {
		if (candidate.arm_core && (!table || !strcasecmp(candidate.name, table)) &&
		    pfm_find(&candidate, name, &event)) {
			*number = event.number;
			return true;
		}
	}
	return false;
}

const char *pfm_encode(const struct pfm_table *table, const char *text, struct perf_event_attr *out)
{
	AUTO_FREE char *qualified = xasprintf("%s::%s", table->name, text);
	pfm_perf_encode_arg_t argument = {.attr = out, .size = sizeof(argument)};

	*out = (struct perf_event_attr){0};
	int result = library.pfm_get_os_event_encoding(qualified, PFM_PLM0 | PFM_PLM3 | PFM_PLMH,
						       PFM_OS_PERF_EVENT, &argument);

	return result == PFM_SUCCESS ? NULL : library.pfm_strerror(result);
}
