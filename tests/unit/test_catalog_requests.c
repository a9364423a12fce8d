/* Lists of events: their syntax, modifiers, groups, presets and metrics, and the tables behind. */
#include <errno.h>

#include "base/memory.h"
#include "base/text.h"
#include "catalog/data.h"
#include "catalog/generic.h"
#include "catalog/listing.h"
#include "model/formula.h"
#include "support/fake_machine.h"
#include "support/unit.h"

/* The names, each with its group after '@', and with '~' if it is hidden or '?' if optional. */
#define assert_list(machine, expected)                                                             \
	do {                                                                                       \
		AUTO_FREE char *text_ = describe_list(&(machine)->list);                           \
		assert_string_equal(text_, expected);                                              \
	} while (0)

static char *describe_list(const struct event_list *list)
{
	char *text = NULL;

	for (size_t i = 0; i < list->count; i++) {
		const struct event_spec *spec = &list->specs[i];

		text_append(&text, "%s%s%s%s", i ? " " : "", spec->counter.hidden ? "~" : "",
			    spec->optional ? "?" : "", spec->counter.name);
		if (spec->group)
			text_append(&text, "@%d", spec->group);
	}
	return text;
}

static const char *formula_of(const struct event_list *list, const char *metric)
{
	for (size_t i = 0; i < list->metric_count; i++)
		if (text_equal(list->metrics[i].name, metric))
			return list->metrics[i].formula;
	return "absent";
}

static struct error *ask_preset(struct fake_machine *machine, const char *presets)
{
	AUTO_FREE char *copy = xstrdup(presets);

	return fake_request(machine, &(struct event_request){.presets = &copy, .preset_count = 1});
}

static void errors_point_at_the_place(void **state)
{
	static const struct {
		const char *events, *pointer, *says;
	} cases[] = {
		{"cycles,,faults", "       ^", "expected an event's name"},
		{"cycles,", "       ^", "the text ends"},
		{"", "^", "the text ends"},
		{"cycles faults", "       ^", "',' between events"},
		{"{cycles,faults", "              ^", "closing '}'"},
		{"{cs,{faults}}", "    ^", "another group"},
		{"{cs}:ux", "      ^", "modifier 'x'"},
		{"cs,cycles:uz", "           ^", "modifier 'z'"},
		{"cycles:", "       ^", "a modifier must follow"},
		{"msr/tsc", "       ^", "closing '/'"},
		{"msr//", "    ^", "no event"},
		{"msr/event=/", "          ^", "a value"},
		{"msr/event=1x/", "          ^", "needs a number"},
		{"msr/event=99999999999999999999/", "          ^", "64 bits"},
		{"power/event=256/", "            ^", "0xff"},
		{"power/evnt=1/", "      ^", "did you mean 'event'"},
		{"power/energy-pk/", "      ^", "did you mean 'energy-pkg'"},
		{"cs,powr/energy-pkg/", "   ^", "did you mean 'power'"},
		{"cs,instrucions", "   ^", "did you mean 'instructions'"},
		{"sched:sched_swich", "^", "did you mean 'sched:sched_switch'"},
		{"sched:x*", "^", "must match a tracepoint"},
		{"ticks", "^", "both uncore_arb and uncore_imc_0"},
		{"imc/one/", "    ^", "needs a value for 'channel'"},
		{"mem:0x10:z", "         ^", "breakpoint"},
		{"cs\xc3\xa9", "  ^", "byte 0xc3"},
	};
	struct fake_machine *machine = fake_hybrid();

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_ERROR struct error *err = fake_events(machine, cases[i].events);
		AUTO_FREE char *said =
			err ? xasprintf("%s\n%s\n", err->message, err->remedy) : NULL;
		AUTO_FREE char *lines = xasprintf("\n%s\n%s\n", cases[i].events, cases[i].pointer);

		if (!err || err->errnum != EINVAL || !strstr(said, lines) ||
		    !strstr(said, cases[i].says))
			fail_msg("%s gave: %s", cases[i].events, said ?: "no error");
		assert_int_equal(machine->list.count, 0);
	}
	fake_machine_free(machine);
}

static void limits_hold(void **state)
{
	struct fake_machine *machine = fake_hybrid();
	AUTO_FREE char *many = xstrdup("cs");
	AUTO_FREE char *word = xasprintf("%01000d", 0);

	(void)state;
	for (int i = 1; i < 4096; i++)
		text_append(&many, ",cs");
	assert_ok(fake_events(machine, many));
	text_append(&many, ",cs");
	AUTO_ERROR struct error *too_many = fake_events(machine, many);
	AUTO_ERROR struct error *too_long = fake_events(machine, word);

	assert_non_null(strstr(too_many->message, "more than 4096 events"));
	assert_true(strcspn(too_many->remedy, "\n") < 80);
	assert_non_null(strstr(too_long->message, "longer than 255"));
	fake_machine_free(machine);
}

static void a_list_may_come_from_a_file(void **state)
{
	struct fake_machine *machine = fake_hybrid();

	(void)state;
	assert_ok(fake_events(machine, "\xef\xbb\xbf"
				       "CS\r\nfaults, {cycles, branches}\r\n"));
	assert_list(machine, "CS faults cycles@1 branches@1");
	fake_machine_free(machine);
}

static void modifiers_set_the_bits(void **state)
{
	struct fake_machine *machine = fake_hybrid();
	char events[] = "{cycles,branches:k}:uD,cs:GI,faults:k,{cs,faults:W}";

	(void)state;
	assert_ok(fake_request(machine, &(struct event_request){.events = (char *[]){events},
								.event_count = 1,
								.all_user = true}));
	assert_list(machine, "cycles@1 branches:k@1 cs:GI faults:k cs@2 faults:W@2");
	const struct event_spec *specs = machine->list.specs;
	const struct perf_event_attr *cycles = &specs[0].encodings[1].attr;
	const struct perf_event_attr *branches = &specs[1].encodings[1].attr;
	const struct perf_event_attr *switches = &specs[2].encodings[0].attr;

	assert_true(cycles->exclude_kernel && cycles->exclude_hv && !cycles->exclude_user);
	assert_true(cycles->pinned && !branches->pinned);
	assert_true(!branches->exclude_kernel && !branches->exclude_user);
	assert_true(switches->exclude_host && !switches->exclude_guest && switches->exclude_idle);
	assert_string_equal(specs[2].counter.modifiers, "uGI");
	assert_string_equal(specs[3].counter.modifiers, "k");
	assert_true(!specs[0].weak_group && specs[4].weak_group && specs[5].weak_group);
	fake_machine_free(machine);
}

static void the_default_set_groups_its_ratios(void **state)
{
	struct fake_machine *machine = fake_big_little();

	(void)state;
	assert_ok(fake_request(machine, &(struct event_request){0}));
	assert_list(machine, "task-clock context-switches cpu-migrations page-faults cycles@1 "
			     "instructions@1 branches@2 branch-misses@2 ?cache-references@3 "
			     "?cache-misses@3");
	assert_string_equal(machine->list.specs[0].counter.unit, "ns");
	assert_true(machine->list.specs[4].weak_group);
	assert_string_equal(formula_of(&machine->list, "ipc"), "instructions / cycles");
	assert_string_equal(formula_of(&machine->list, "ghz"), "cycles / task-clock");
	assert_string_equal(formula_of(&machine->list, "branch-mpki"), "absent");

	for (int detail = 1; detail <= 4; detail++) {
		static const size_t counts[] = {10, 14, 20, 22, 22};

		assert_ok(fake_request(
			machine, &(struct event_request){.detail = detail, .system_wide = true}));
		assert_int_equal(machine->list.count, counts[detail]);
		assert_string_equal(machine->list.specs[0].counter.canonical, "cpu-clock");
	}
	fake_machine_free(machine);
}

static void named_events_are_grouped_for_their_ratio(void **state)
{
	struct fake_machine *machine = fake_big_little();

	(void)state;
	assert_ok(fake_events(machine, "inst_retired,cycles,br_pred,cycles:u,instructions:k"));
	assert_list(machine, "inst_retired@1 cycles@1 br_pred cycles:u instructions:k");
	assert_true(machine->list.specs[0].weak_group);
	assert_ok(fake_events(machine, "instructions,cs,cache-misses"));
	assert_string_equal(formula_of(&machine->list, "cache-mpki"),
			    "1000 * cache-misses / instructions");
	fake_machine_free(machine);
}

static void presets_repeat_what_each_group_needs(void **state)
{
	struct fake_machine *machine = fake_big_little();

	(void)state;
	assert_ok(ask_preset(machine, "Cache,cache"));
	assert_list(machine, "instructions@1 L1-dcache-loads@1 L1-dcache-load-misses@1 "
			     "~instructions@3 l2d_cache@3 l2d_cache_refill@3");
	assert_string_equal(machine->list.specs[3].counter.canonical, "instructions.3");
	assert_string_equal(formula_of(&machine->list, "l2-mpki"),
			    "1000 * l2d_cache_refill / instructions.3");
	assert_ok(ask_preset(machine, "ipc"));
	assert_list(machine, "instructions@1 cycles@1");

	AUTO_ERROR struct error *err = ask_preset(machine, "tlb,stals");

	assert_string_equal(err->message, "unknown preset 'stals'");
	assert_non_null(strstr(err->remedy, "did you mean 'stalls'"));
	fake_machine_free(machine);
}

static void resolve_entry(void *machine, const struct catalog_entry *entry)
{
	const struct event_list *list = &((struct fake_machine *)machine)->list;

	if (entry->kind < KIND_PRESET) {
		assert_ok(fake_events(machine, entry->name));
		assert_int_equal(list->count, 1);
		return;
	}
	assert_ok(ask_preset(machine, entry->name));
	if (entry->kind == KIND_METRIC)
		assert_true(formula_is_valid(formula_of(list, entry->name)) &&
			    strchr(formula_of(list, entry->name), '/'));
	assert_true(list->metric_count > 0);
}

static void every_listed_name_resolves(void **state)
{
	struct fake_machine *machine = fake_big_little();

	(void)state;
	assert_ok(fake_events(machine, "cs"));
	struct catalog *catalog = catalog_new(&machine->fake.root, &machine->machine);

	assert_ok(catalog_each(catalog, ALL_KINDS, false, resolve_entry, machine));
	catalog_free(catalog);
	fake_machine_free(machine);
}

static void assert_sets_exist(const struct core_row *core)
{
	AUTO_FREE char *sets = xstrdup(core->sets);

	for (char *rest = sets, *ranges; (ranges = strsep(&rest, " ")) && *ranges;) {
		const char *set = strsep(&ranges, ":");
		bool used = false;

		FOR_EACH_ROW(row, arm_rows)
			used |= text_equal(row->set, set) && core_row_has_event(core, row);
		if (!used || (ranges && ranges[strspn(ranges, "0123456789abcdef,-")]))
			fail_msg("%s: the set '%s' is unknown or malformed", core->name, set);
	}
}

static void the_tables_agree_with_each_other(void **state)
{
	struct generic_event generic;

	(void)state;
	FOR_EACH_ROW(core, core_rows) {
		unsigned long midr = strtoul(core->implementer, NULL, 16) << 24 |
				     strtoul(core->part, NULL, 16) << 4;

		assert_ptr_equal(core_row_find((uint32_t)midr, ""), core);
		assert_sets_exist(core);
	}
	FOR_EACH_ROW(row, generic_rows) {
		AUTO_FREE char *events = xstrdup(row->arm_events);

		assert_true(generic_find(row->name, &generic));
		assert_string_equal(generic.name, row->name);
		for (char *rest = events, *event; (event = strsep(&rest, " ")) && *event;)
			assert_non_null(arm_row_named(event));
	}
	FOR_EACH_ROW(row, arm_rows) {
		assert_int_equal(strspn(row->number, "0123456789abcdef"), strlen(row->number));
		if (arm_row_is_common(row))
			assert_ptr_equal(arm_common_row(arm_row_number(row)), row);
	}
	FOR_EACH_ROW(row, preset_rows)
		assert_true(text_equal(row->when, "always") || text_equal(row->when, "room") ||
			    text_equal(row->when, "available"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(errors_point_at_the_place),
		cmocka_unit_test(limits_hold),
		cmocka_unit_test(a_list_may_come_from_a_file),
		cmocka_unit_test(modifiers_set_the_bits),
		cmocka_unit_test(the_default_set_groups_its_ratios),
		cmocka_unit_test(named_events_are_grouped_for_their_ratio),
		cmocka_unit_test(presets_repeat_what_each_group_needs),
		cmocka_unit_test(every_listed_name_resolves),
		cmocka_unit_test(the_tables_agree_with_each_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
