/* perf's syntax for a list of events. It knows no names. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

#define MAX_EVENTS 4096
#define MAX_WORD_LENGTH 255
#define MODIFIER_LETTERS "ukhGHIDWepPS"

/* A word, and where it stands in the text that was parsed, which outlives it. */
struct word {
	char *text;
	const char *source;
	size_t at;
};

struct term {
	struct word key;
	struct word value; /* its text is NULL in a bare term */
};

struct terms {
	struct term *items;
	size_t count;
};

struct parsed_event {
	char *typed;	  /* all of it, with its own modifiers */
	struct word name; /* before the modifiers; with terms, the PMU */
	bool has_terms;
	struct terms terms;
	char *modifiers, *group_modifiers; /* empty if there are none */
	int group;			   /* from 1 within one text; 0 outside braces */
};

/* A zeroed one is empty. */
struct parsed_events {
	struct parsed_event *items;
	size_t count;
};

/* On failure too, these leave in `out` what must be freed. */
struct error *syntax_parse(const char *text, struct parsed_events *out);
struct error *syntax_parse_terms(const char *text, struct terms *out);

void parsed_events_deinit(struct parsed_events *events);
void terms_deinit(struct terms *terms);

/* Makes it an error in the request (EINVAL) whose remedy begins by pointing into the word. */
struct error *syntax_point(struct error *err, const struct word *word, size_t offset)
	__attribute__((returns_nonnull));

/* Refuses the first of these letters that is no modifier. They start `offset` into the word. */
struct error *syntax_refuse_modifier(const struct word *word, size_t offset);
