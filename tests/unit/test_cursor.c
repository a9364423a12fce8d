#include "base/cursor.h"
#include "recording/buffer.h"
#include "support/unit.h"

static void varints_survive_at_every_width(void **state)
{
	(void)state;
	for (unsigned int bit = 0; bit < 64; bit++) {
		AUTO_BUFFER struct buffer out = {0};
		uint64_t number = UINT64_C(1) << bit;

		buffer_varint(&out, number - 1);
		buffer_varint(&out, zigzag(-number));
		struct cursor in = cursor_over(out.bytes, out.size);

		assert_true(cursor_varint(&in) == number - 1);
		assert_true(unzigzag(cursor_varint(&in)) == -number);
		assert_false(in.failed || cursor_left(&in));
	}
}

static void bad_varints_fail(void **state)
{
	struct cursor cut = cursor_over("\x80\x80", 2);
	struct cursor wide = cursor_over("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02", 10);

	(void)state;
	assert_true(cursor_varint(&cut) == 0 && cut.failed);
	assert_true(cursor_varint(&wide) == 0 && wide.failed);
}

static void nothing_is_read_past_the_end(void **state)
{
	struct cursor in = cursor_over("\x01\x02\x03\x04\x01x\x7fy", 8);

	(void)state;
	assert_int_equal(cursor_u32(&in), 0x04030201);
	struct cursor part = cursor_take_sized(&in);

	assert_int_equal(cursor_byte(&part), 'x');
	assert_true(cursor_byte(&part) == 0 && part.failed && !in.failed);
	part = cursor_take_sized(&in);
	assert_true(part.failed && in.failed && !cursor_left(&part) && !cursor_left(&in));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(varints_survive_at_every_width),
		cmocka_unit_test(bad_varints_fail),
		cmocka_unit_test(nothing_is_read_past_the_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
