/* Units, CPU sets, other people's text in each format, and the merger. */
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "model/merger.h"
#include "render/csv.h"
#include "render/json.h"
#include "render/page.h"
#include "support/random.h"
#include "support/unit.h"

static void durations_read_as_people_type_them(void **unused)
{
	static const struct {
		const char *text;
		uint64_t ns;
	} good[] = {{"200ms", 200000000},
		    {"1.5s", 1500000000},
		    {"2m", 120000000000},
		    {"3", 3000000000},
		    {".1 S", 100000000}};
	static const char *const bad[] = {
		"", "-1", "ms", "1x", "nan", "1e3", "0x10", "1,5s", "99999999999999h"};
	uint64_t ns;

	(void)unused;
	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		assert_ok(parse_duration(good[i].text, &ns));
		assert_int_equal(ns, good[i].ns);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		AUTO_ERROR struct error *err = parse_duration(bad[i], &ns);

		assert_non_null(err);
	}
}

static void rounding_never_claims_all_or_nothing(void **unused)
{
	(void)unused;
	assert_string_equal(format_share(0.0001).text, "<1%");
	assert_string_equal(format_share(0.9999).text, ">99%");
	assert_string_equal(format_share(1).text, "100%");
	assert_string_equal(format_duration(999990000).text, "1.00 s");
	assert_string_equal(format_count(101233).text, "101,233");
}

static void cpu_sets_survive_being_written_and_read(void **unused)
{
	uint64_t random = 1;

	(void)unused;
	for (int round = 0; round < 300; round++) {
		struct cpuset set = {0}, read;

		for (uint64_t left = random_below(&random, 40); left; left--)
			cpuset_add(&set, (int)random_below(&random, round % 2 ? 70 : MAX_CPUS));
		AUTO_FREE char *text = cpuset_format(&set);

		assert_ok(cpuset_parse(text, &read));
		assert_true(cpuset_equal(&set, &read));
	}
}

static void hostile_text_stays_text(void **unused)
{
	AUTO_VALUE struct value *root = value_new();
	struct value *table = value_add_list(root, "t");
	AUTO_FREE char *written = NULL;
	size_t size;
	struct page page = {.file = open_memstream(&written, &size)};

	(void)unused;
	value_add_text(value_add_record(table, NULL), "name", "=a\",\033[2J\xff\n");
	value_add_real(root, "nan", NAN);
	AUTO_FREE char *json = json_text(root, JSON_COMPACT);

	assert_string_equal(
		json, "{\"t\":[{\"name\":\"=a\\\",\\u001b[2J\xef\xbf\xbd\\n\"}],\"nan\":null}");
	csv_write(page.file, root, NULL);
	page_say(&page, STYLE_HEADING, "%s", "\033]0;x\a\xc2\x9b\xc3\xa9");
	fclose(page.file);
	assert_string_equal(
		written,
		",t,\"'=a\"\",?[2J??\",name,\"'=a\"\",?[2J??\"\n,nan,,,\n?]0;x??\xc3\xa9\n");
}

static void tables_of_any_shape_fit_the_page(void **unused)
{
	uint64_t random = 1;

	(void)unused;
	for (int round = 0; round < 300; round++) {
		AUTO_FREE char *written = NULL;
		size_t size;
		struct page page = {.file = open_memstream(&written, &size)};
		struct grid grid = {0};
		uint64_t columns = 1 + random_below(&random, 14);

		for (int row = 0; row < 4; row++, grid_end_row(&grid))
			for (uint64_t column = 0; column < columns; column++)
				grid_add(&grid, column ? ALIGN_RIGHT : ALIGN_ELASTIC, "%0*d",
					 (int)random_below(&random, column ? 20 : 120), 7);
		grid_print(&grid, &page);
		fclose(page.file);
		for (char *rest = written, *line; (line = strsep(&rest, "\n"));)
			assert_in_range(text_width(line), 0, PAGE_WIDTH);
	}
}

static uint64_t merged_time, merged_count;

static struct error *check_order(struct sink *sink, const struct event *events, size_t count)
{
	(void)sink;
	for (size_t i = 0; i < count; i++, merged_count++) {
		assert_true(events[i].time >= merged_time);
		merged_time = events[i].time;
	}
	return NULL;
}

static void the_merger_orders_everything_and_counts_the_late(void **unused)
{
	struct merger *merger = merger_new();
	struct sink sink = {.events = check_order};
	uint64_t random = 1, horizon = 0, late = 0;

	(void)unused;
	for (uint64_t now = 100; now < 50100; now++) {
		struct event event = event_at(now - random_below(&random, 30), EVENT_WAKEUP, 0, 1);

		late += event.time < horizon;
		merger_push(merger, (unsigned int)random_below(&random, 9), &event);
		if (!random_below(&random, 700))
			assert_ok(merger_flush(merger, horizon = now - 20, &sink));
	}
	assert_ok(merger_flush(merger, NEVER, &sink));
	assert_int_equal(merged_count, 50000);
	assert_true(late > 0);
	assert_int_equal(merger_take_late(merger), late);
	merger_free(merger);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(durations_read_as_people_type_them),
		cmocka_unit_test(rounding_never_claims_all_or_nothing),
		cmocka_unit_test(cpu_sets_survive_being_written_and_read),
		cmocka_unit_test(hostile_text_stays_text),
		cmocka_unit_test(tables_of_any_shape_fit_the_page),
		cmocka_unit_test(the_merger_orders_everything_and_counts_the_late),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
