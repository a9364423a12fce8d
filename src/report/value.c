#include "report/value.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"

/* A value, its key and its text share one allocation. */
static struct value *add(struct value *parent, const char *key, enum value_type type,
			 const char *text)
{
	size_t key_size = key ? strlen(key) + 1 : 1, text_size = text ? strlen(text) + 1 : 0;
	struct value *value = xcalloc(1, sizeof(*value) + key_size + text_size);

	value->type = type;
	if (key)
		memcpy(value->key, key, key_size);
	if (text)
		value->text = memcpy(value->key + key_size, text, text_size);
	if (parent) {
		*(parent->last ? &parent->last->next : &parent->first) = value;
		parent->last = value;
	}
	return value;
}

struct value *value_new(void)
{
	return add(NULL, NULL, VALUE_RECORD, NULL);
}

void value_free(struct value *root)
{
	if (!root)
		return;
	for (struct value *child = value_first(root) ? root->first : NULL, *next; child;
	     child = next) {
		next = child->next;
		value_free(child);
	}
	free(root);
}

struct value *value_add_record(struct value *parent, const char *key)
{
	return add(parent, key, VALUE_RECORD, NULL);
}

struct value *value_add_list(struct value *parent, const char *key)
{
	return add(parent, key, VALUE_LIST, NULL);
}

struct value *value_add_unknown(struct value *parent, const char *key)
{
	return add(parent, key, VALUE_UNKNOWN, NULL);
}

static struct value *add_whole(struct value *parent, const char *key, enum value_type type,
			       int64_t integer)
{
	struct value *value = add(parent, key, type, NULL);

	value->integer = integer;
	return value;
}

static struct value *add_fraction(struct value *parent, const char *key, enum value_type type,
				  double real)
{
	struct value *value = add(parent, key, isfinite(real) ? type : VALUE_UNKNOWN, NULL);

	value->real = real;
	return value;
}

struct value *value_add_flag(struct value *parent, const char *key, bool flag)
{
	return add_whole(parent, key, VALUE_FLAG, flag);
}

struct value *value_add_integer(struct value *parent, const char *key, int64_t integer)
{
	return add_whole(parent, key, VALUE_INTEGER, integer);
}

struct value *value_add_duration(struct value *parent, const char *key, uint64_t ns)
{
	return add_whole(parent, key, VALUE_DURATION, (int64_t)ns);
}

struct value *value_add_number(struct value *parent, const char *key, enum value_type type,
			       double number)
{
	if (type == VALUE_REAL || type == VALUE_SHARE)
		return add_fraction(parent, key, type, number);
	if (!(fabs(number) < 0x1p62))
		return value_add_unknown(parent, key);
	return add_whole(parent, key, type, llround(number));
}

struct value *value_add_khz(struct value *parent, const char *key, double khz)
{
	return value_add_number(parent, key, VALUE_KHZ, khz);
}

struct value *value_add_real(struct value *parent, const char *key, double real)
{
	return add_fraction(parent, key, VALUE_REAL, real);
}

struct value *value_add_share(struct value *parent, const char *key, double share)
{
	return add_fraction(parent, key, VALUE_SHARE, share);
}

struct value *value_add_text(struct value *parent, const char *key, const char *text)
{
	return add(parent, key, text ? VALUE_TEXT : VALUE_UNKNOWN, text);
}

struct value *value_add_cpus(struct value *parent, const char *key, const struct cpuset *cpus)
{
	struct value *list = value_add_list(parent, key);

	FOR_EACH_CPU(cpu, cpus)
		value_add_integer(list, NULL, cpu);
	return list;
}

const struct value *value_first(const struct value *container)
{
	bool has_children =
		container && (container->type == VALUE_RECORD || container->type == VALUE_LIST);

	return has_children ? container->first : NULL;
}

const struct value *value_at(const struct value *container, size_t index)
{
	FOR_EACH_VALUE(child, container)
		if (index-- == 0)
			return child;
	return NULL;
}

size_t value_count(const struct value *container)
{
	size_t count = 0;

	FOR_EACH_VALUE(child, container)
		count++;
	return count;
}

const struct value *value_get(const struct value *value, const char *path)
{
	while (value && *path) {
		size_t length = strcspn(path, ".");

		value = value_first(value);
		while (value && (strncmp(value->key, path, length) != 0 || value->key[length]))
			value = value->next;
		path += length + (path[length] == '.');
	}
	return value && value->type != VALUE_UNKNOWN ? value : NULL;
}

double value_number(const struct value *value, const char *path)
{
	value = value_get(value, path);
	if (!value || value->type >= VALUE_TEXT)
		return NAN;
	return value->type >= VALUE_REAL ? value->real : (double)value->integer;
}

double value_or_zero(const struct value *value, const char *path)
{
	double number = value_number(value, path);

	return isnan(number) ? 0 : number;
}

const char *value_text(const struct value *value, const char *path)
{
	value = value_get(value, path);
	return value && value->type == VALUE_TEXT ? value->text : NULL;
}

bool value_is(const struct value *value, const char *path, const char *text)
{
	const char *found = value_text(value, path);

	return found && text_equal(found, text);
}

struct cpuset value_cpus(const struct value *value, const char *path)
{
	struct cpuset cpus = {0};

	FOR_EACH_VALUE(cpu, value_get(value, path))
		cpuset_add(&cpus, (int)cpu->integer);
	return cpus;
}
