#include "base/units.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

struct unit {
	const char *name;
	uint64_t factor;
};

static bool parse_quantity(const char *text, const struct unit *units, uint64_t *out)
{
	char *suffix;
	double number = strtod(text, &suffix);

	if (suffix == text || (size_t)(suffix - text) > strspn(text, " 0123456789."))
		return false;
	suffix += strspn(suffix, " ");
	for (; units->name; units++) {
		double value = number * (double)units->factor + 0.5;

		if (strcasecmp(suffix, units->name) == 0 && value < 0x1p62) {
			*out = (uint64_t)value;
			return true;
		}
	}
	return false;
}

struct error *parse_duration(const char *text, uint64_t *ns)
{
	static const struct unit units[] = {
		{"ns", 1},
		{"us", NS_PER_US},
		{"ms", NS_PER_MS},
		{"", NS_PER_S},
		{"s", NS_PER_S},
		{"sec", NS_PER_S},
		{"m", 60 * NS_PER_S},
		{"min", 60 * NS_PER_S},
		{"h", 3600 * NS_PER_S},
		{"d", 86400 * NS_PER_S},
		{0},
	};

	if (parse_quantity(text, units, ns))
		return NULL;
	return error_remedy(error_new("'%s' is not a duration", text),
			    "write it like 200ms, 1.5s or 2m");
}

struct error *parse_size(const char *text, uint64_t *bytes)
{
	static const struct unit units[] = {
		{"", 1},	 {"K", 1 << 10}, {"KB", 1 << 10}, {"M", 1 << 20},
		{"MB", 1 << 20}, {"G", 1 << 30}, {"GB", 1 << 30}, {0},
	};

	if (parse_quantity(text, units, bytes))
		return NULL;
	return error_remedy(error_new("'%s' is not a size", text), "write it like 512K or 4M");
}

struct error *parse_integer(const char *text, int64_t lowest, int64_t highest, int64_t *out)
{
	char *end;

	errno = 0;
	int64_t number = strtoll(text, &end, 10);
	if (errno || end == text || *end || number < lowest || number > highest)
		return error_new("'%s' is not a whole number from %" PRId64 " to %" PRId64, text,
				 lowest, highest);
	*out = number;
	return NULL;
}

struct label format_label(const char *format, ...)
{
	struct label label;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(label.text, sizeof(label.text), format, arguments);
	va_end(arguments);
	return label;
}

/* Divides by 1000 until the value is small enough, and names the unit that it then has. */
static struct label format_scaled(double value, const char *const *units)
{
	for (; value >= 999.95 && units[1]; units++)
		value /= 1000;
	return format_label("%.*f %s", value < 99.995 ? 2 : 1, value, *units);
}

struct label format_duration(uint64_t ns)
{
	if (ns < NS_PER_US)
		return format_label("%" PRIu64 " %s", ns, ns ? "ns" : "s");
	return format_scaled((double)ns, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

struct label format_grouped(uint64_t count)
{
	struct label digits = format_label("%" PRIu64, count), grouped = {0};
	size_t length = strlen(digits.text), used = 0;

	for (size_t i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			grouped.text[used++] = ',';
		grouped.text[used++] = digits.text[i];
	}
	return grouped;
}

struct label format_count(double count)
{
	if (count >= 0 && count < 1e6)
		return format_grouped((uint64_t)(count + 0.5));
	return format_scaled(count / 1e6, (const char *const[]){"M", "G", "T", "P", NULL});
}

struct label format_bytes(uint64_t bytes)
{
	if (bytes < 1000)
		return format_label("%" PRIu64 " B", bytes);
	return format_scaled((double)bytes,
			     (const char *const[]){"B", "kB", "MB", "GB", "TB", NULL});
}

/* Rounding never turns "a little" into none, or "nearly all" into all. */
struct label format_share(double share)
{
	if (share > 0 && share < 0.005 + 1e-9)
		return format_label("<1%%");
	if (share < 1 && share >= 0.995 - 1e-9)
		return format_label(">99%%");
	return format_label("%.0f%%", share * 100);
}
