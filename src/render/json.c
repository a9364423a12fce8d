#include "render/json.h"

#include <json-c/json.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

/* json-c would pass invalid UTF-8 through, so text and keys are mended first. */
static struct json_object *convert(const struct value *value)
{
	struct json_object *container;

	switch (value->type) {
	case VALUE_UNKNOWN:
		return NULL;
	case VALUE_FLAG:
		return json_object_new_boolean(value->integer != 0);
	case VALUE_REAL:
	case VALUE_SHARE:
		return json_object_new_double_s(value->real,
						format_label("%.12g", value->real).text);
	case VALUE_TEXT: {
		AUTO_FREE char *text = text_valid_utf8(value->text);

		return json_object_new_string(text);
	}
	case VALUE_RECORD:
		container = json_object_new_object();
		FOR_EACH_VALUE(child, value) {
			AUTO_FREE char *key = text_valid_utf8(child->key);

			json_object_object_add(container, key, convert(child));
		}
		return container;
	case VALUE_LIST:
		container = json_object_new_array();
		FOR_EACH_VALUE(child, value)
			json_object_array_add(container, convert(child));
		return container;
	default:
		return json_object_new_int64(value->integer);
	}
}

char *json_text(const struct value *value, enum json_layout layout)
{
	struct json_object *object = convert(value);
	int flags = layout == JSON_INDENTED ? JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED : 0;
	char *text = xstrdup(
		json_object_to_json_string_ext(object, flags | JSON_C_TO_STRING_NOSLASHESCAPE));

	json_object_put(object);
	return text;
}

void json_write(FILE *file, const struct value *value, enum json_layout layout)
{
	AUTO_FREE char *text = json_text(value, layout);

	fputs(text, file);
}
