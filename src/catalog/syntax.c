#include "catalog/syntax.h"

#include <ctype.h>
#include <errno.h>

#include "base/memory.h"
#include "base/text.h"

#define NAME_SYMBOLS "_-.:=*?[]!+"
#define KEY_SYMBOLS "_-."
#define VALUE_SYMBOLS "_-.:?+*=@"
#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_TERMS 64
#define EXCERPT_BEFORE 48
#define EXCERPT_WIDTH 72

struct parser {
	const char *text;
	size_t at;
};

struct error *syntax_point(struct error *err, const struct word *word, size_t offset)
{
	size_t at = word->at + offset, start = at;

	while (start && at - start < EXCERPT_BEFORE && word->source[start - 1] != '\n')
		start--;
	const char *line = word->source + start;
	AUTO_FREE char *before = xstrndup(line, at - start);
	AUTO_FREE char *printable = text_printable(before);
	AUTO_FREE char *advice = TAKE(err->remedy);

	err->errnum = EINVAL;
	error_remedy(err, "%.*s\n%*s^%s%s", (int)MIN(strcspn(line, "\r\n"), EXCERPT_WIDTH), line,
		     text_width(printable), "", advice ? "\n" : "", advice ?: "");
	return err;
}

struct error *syntax_refuse_modifier(const struct word *word, size_t offset)
{
	offset += strspn(word->text + offset, MODIFIER_LETTERS);
	struct error *err = word->text[offset]
				    ? error_new("unknown event modifier '%c'", word->text[offset])
				    : error_new("a modifier must follow ':'");

	error_remedy(err, "u user, k kernel, h hypervisor, G guest, H host, I not idle, D pinned,\n"
			  "W weak group, e exclusive");
	return syntax_point(err, word, offset);
}

static char peek(const struct parser *parser)
{
	return parser->text[parser->at];
}

static struct error *refuse(const struct parser *parser, struct error *err)
{
	return syntax_point(error_wrap(err, "malformed event"),
			    &(struct word){.source = parser->text}, parser->at);
}

static struct error *expected(const struct parser *parser, const char *what)
{
	unsigned char found = (unsigned char)peek(parser);

	if (!found)
		return refuse(parser, error_new("expected %s, but the text ends", what));
	if (found < ' ' || found > '~')
		return refuse(parser, error_new("expected %s, not byte 0x%02x", what, found));
	return refuse(parser, error_new("expected %s, not '%c'", what, found));
}

static bool accept(struct parser *parser, char symbol)
{
	bool found = peek(parser) == symbol;

	parser->at += found;
	return found;
}

/* Returns whether a line ended among them. */
static bool skip_blanks(struct parser *parser)
{
	const char *blanks = parser->text + parser->at;
	size_t length = strspn(blanks, BLANKS);

	parser->at += length;
	return memchr(blanks, '\n', length) != NULL;
}

static size_t word_length(const char *text, const char *symbols)
{
	size_t length = 0;

	while (text[length] && isascii(text[length]) &&
	       (isalnum((unsigned char)text[length]) || strchr(symbols, text[length])))
		length++;
	return length;
}

static struct error *take_word(struct parser *parser, size_t length, struct word *out)
{
	if (length > MAX_WORD_LENGTH)
		return refuse(parser,
			      error_new("a word is longer than %d characters", MAX_WORD_LENGTH));
	*out = (struct word){.text = xstrndup(parser->text + parser->at, length),
			     .source = parser->text,
			     .at = parser->at};
	parser->at += length;
	return NULL;
}

static struct error *read_value(struct parser *parser, struct word *out)
{
	bool quoted = accept(parser, '\'');
	const char *start = parser->text + parser->at;
	size_t length = quoted ? strcspn(start, "'\n") : word_length(start, VALUE_SYMBOLS);

	if (!length)
		return expected(parser, "a value");
	TRY(take_word(parser, length, out));
	return quoted && !accept(parser, '\'') ? expected(parser, "a closing quote") : NULL;
}

static struct error *read_terms(struct parser *parser, struct terms *terms)
{
	do {
		skip_blanks(parser);
		size_t length = word_length(parser->text + parser->at, KEY_SYMBOLS);

		if (!length || peek(parser) == '.')
			return expected(parser, "a term such as event=0x11");
		if (terms->count == MAX_TERMS)
			return refuse(parser, error_new("more than %d terms", MAX_TERMS));
		struct term *term = ARRAY_PUSH(terms->items, terms->count);

		TRY(take_word(parser, length, &term->key));
		if (accept(parser, '='))
			TRY(read_value(parser, &term->value));
		skip_blanks(parser);
	} while (accept(parser, ','));
	return NULL;
}

static bool are_modifiers(const char *text, size_t length)
{
	return length && strspn(text, MODIFIER_LETTERS) >= length;
}

/* After a closing slash or brace, where the colon may be left out. */
static struct error *read_modifiers(struct parser *parser, char **out)
{
	bool colon = accept(parser, ':');
	struct word word = {.source = parser->text};
	size_t length = word_length(parser->text + parser->at, "");

	if (!colon && !length)
		return NULL;
	word.at = parser->at;
	word.text = xstrndup(parser->text + parser->at, length);
	parser->at += length;
	free(*out);
	*out = word.text;
	return are_modifiers(parser->text + word.at, length) ? NULL
							     : syntax_refuse_modifier(&word, 0);
}

/* A colon may also lead to a tracepoint or a unit mask, so only known letters are modifiers. */
static struct error *split_modifiers(struct parsed_event *event)
{
	char *colon = strrchr(event->name.text, ':');

	if (colon && !colon[1])
		return syntax_refuse_modifier(&event->name, strlen(event->name.text));
	if (colon && are_modifiers(colon + 1, strlen(colon + 1))) {
		text_append(&event->modifiers, "%s", colon + 1);
		*colon = '\0';
	}
	return NULL;
}

static struct error *read_event(struct parser *parser, struct parsed_events *events, int group)
{
	const char *start = parser->text + parser->at;
	bool breakpoint = text_starts_with(start, "mem:");
	size_t length = word_length(start, breakpoint ? ":/" : NAME_SYMBOLS);

	if (!length || strchr(".:=", *start))
		return expected(parser, "an event's name");
	if (events->count == MAX_EVENTS)
		return refuse(parser, error_new("more than %d events", MAX_EVENTS));
	struct parsed_event *event = ARRAY_PUSH(events->items, events->count);

	*event = (struct parsed_event){
		.modifiers = xstrdup(""), .group_modifiers = xstrdup(""), .group = group};
	TRY(take_word(parser, length, &event->name));
	event->has_terms = accept(parser, '/');
	if (event->has_terms) {
		if (peek(parser) != '/')
			TRY(read_terms(parser, &event->terms));
		if (!accept(parser, '/'))
			return expected(parser, "',' or a closing '/'");
		TRY(read_modifiers(parser, &event->modifiers));
	} else {
		TRY(split_modifiers(event));
	}
	event->typed = xstrndup(start, (size_t)(parser->text + parser->at - start));
	return NULL;
}

static struct error *read_group(struct parser *parser, struct parsed_events *events, int group)
{
	AUTO_FREE char *modifiers = xstrdup("");
	size_t first = events->count;

	do {
		skip_blanks(parser);
		if (peek(parser) == '{')
			return refuse(parser, error_new("a group cannot hold another group"));
		TRY(read_event(parser, events, group));
		skip_blanks(parser);
	} while (accept(parser, ','));
	if (!accept(parser, '}'))
		return expected(parser, "',' or a closing '}'");
	TRY(read_modifiers(parser, &modifiers));
	for (size_t i = first; i < events->count; i++)
		text_append(&events->items[i].group_modifiers, "%s", modifiers);
	return NULL;
}

/* A list kept in a file may have one event a line, and whatever an editor adds. */
struct error *syntax_parse(const char *text, struct parsed_events *out)
{
	struct parser parser = {.text = text};
	int groups = 0;

	*out = (struct parsed_events){0};
	if (text_starts_with(text, BYTE_ORDER_MARK))
		parser.text += strlen(BYTE_ORDER_MARK);
	for (;;) {
		skip_blanks(&parser);
		TRY(accept(&parser, '{') ? read_group(&parser, out, ++groups)
					 : read_event(&parser, out, 0));
		bool line_ended = skip_blanks(&parser);

		if (!peek(&parser))
			return NULL;
		if (!accept(&parser, ',') && !line_ended)
			return expected(&parser, "',' between events");
	}
}

struct error *syntax_parse_terms(const char *text, struct terms *out)
{
	struct parser parser = {.text = text};

	*out = (struct terms){0};
	TRY(read_terms(&parser, out));
	return peek(&parser) ? expected(&parser, "','") : NULL;
}

void terms_deinit(struct terms *terms)
{
	for (size_t i = 0; i < terms->count; i++) {
		free(terms->items[i].key.text);
		free(terms->items[i].value.text);
	}
	free(terms->items);
	*terms = (struct terms){0};
}

void parsed_events_deinit(struct parsed_events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		struct parsed_event *event = &events->items[i];

		free(event->typed);
		free(event->name.text);
		free(event->modifiers);
		free(event->group_modifiers);
		terms_deinit(&event->terms);
	}
	free(events->items);
	*events = (struct parsed_events){0};
}
