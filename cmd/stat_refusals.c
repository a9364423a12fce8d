#include "cli.h"
#include "stat_options.h"

/* A hidden option's doc is never shown as help, so it holds the remedy. */
#define REFUSED(code, long_name, remedy)                                                           \
	{                                                                                          \
		.name = (long_name), .key = (code), .arg = "VALUE",                                \
		.flags = OPTION_HIDDEN | OPTION_ARG_OPTIONAL, .doc = (remedy)                      \
	}
#define LONG_ONLY (0x4200 + __COUNTER__)

static const struct argp_option refused[] = {
	REFUSED('b', "bpf-prog", NULL),
	REFUSED('g', "group", "group events with braces: -e '{cycles,instructions}'"),
	REFUSED('n', "null", "'cpudwell compare' times commands"),
	REFUSED('S', "sync", "use --pre sync"),
	REFUSED('T', "transaction", "name the events with -e"),
	REFUSED('v', "verbose", "'cpudwell list EVENT' shows an event's encoding"),
	REFUSED(LONG_ONLY, "bpf-attr-map", NULL),
	REFUSED(LONG_ONLY, "bpf-counters", NULL),
	REFUSED(LONG_ONLY, "cputype", "counts are always split by core type; PMU/EVENT/ picks one"),
	REFUSED(LONG_ONLY, "filter", NULL),
	REFUSED(LONG_ONLY, "for-each-cgroup", "repeat the event: -e cycles,cycles -G a,b"),
	REFUSED(LONG_ONLY, "hybrid-merge", "core types are always summed into one row"),
	REFUSED(LONG_ONLY, "interval-clear", "'cpudwell top' is the live view"),
	REFUSED(LONG_ONLY, "iostat", NULL),
	REFUSED(LONG_ONLY, "metric-no-group", NULL),
	REFUSED(LONG_ONLY, "metric-no-merge", NULL),
	REFUSED(LONG_ONLY, "metric-no-threshold", NULL),
	REFUSED(LONG_ONLY, "metric-only", "--format json lists the metrics apart"),
	REFUSED(LONG_ONLY, "no-csv-summary", NULL),
	REFUSED(LONG_ONLY, "no-merge", "--per-cluster gives a row for each core type"),
	REFUSED(LONG_ONLY, "per-cache", "use --per-cluster, --per-die or --per-socket"),
	REFUSED(LONG_ONLY, "per-node", "use --per-die or --per-socket"),
	REFUSED(LONG_ONLY, "percore-show-thread", NULL),
	REFUSED(LONG_ONLY, "pfm-events", "-e takes libpfm4's names"),
	REFUSED(LONG_ONLY, "quiet", "use -o /dev/null"),
	REFUSED(LONG_ONLY, "smi-cost", NULL),
	REFUSED(LONG_ONLY, "summary", "without -x and -j, the total always follows the intervals"),
	REFUSED(LONG_ONLY, "table", "'cpudwell compare' lists each run"),
	REFUSED(LONG_ONLY, "td-level", "-M stalls gives the front-end and back-end stalls"),
	REFUSED(LONG_ONLY, "topdown", "-M stalls gives the front-end and back-end stalls"),
	{0},
};

static error_t refuse(int key, char *arg, struct argp_state *state)
{
	(void)arg;
	(void)state;
	for (const struct argp_option *option = refused; option->name; option++) {
		if (option->key != key)
			continue;
		struct error *err =
			key < 0x100 ? error_new("perf stat's -%c (--%s) is not supported", key,
						option->name)
				    : error_new("perf stat's --%s is not supported", option->name);

		cli_refuse(error_remedy(err, "%s", option->doc ?: "use perf stat itself for that"));
	}
	return ARGP_ERR_UNKNOWN;
}

const struct argp stat_refusals_argp = {.options = refused, .parser = refuse};
