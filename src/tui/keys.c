/* What each key does. Drawing keeps the scrolling within bounds. */
#include <curses.h>

#include "base/memory.h"
#include "tui/state.h"

#define ESCAPE 27
#define CONTROL(letter) ((letter)&0x1f)

static const uint64_t intervals_ms[] = {100, 200, 500, 1000, 2000, 5000, 10000, 30000, 60000};

static uint64_t longer(uint64_t ns)
{
	for (size_t i = 0; i < ARRAY_SIZE(intervals_ms); i++)
		if (intervals_ms[i] * NS_PER_MS > ns)
			return intervals_ms[i] * NS_PER_MS;
	return ns;
}

static uint64_t shorter(uint64_t ns)
{
	for (size_t i = ARRAY_SIZE(intervals_ms); i-- > 0;)
		if (intervals_ms[i] * NS_PER_MS < ns)
			return intervals_ms[i] * NS_PER_MS;
	return ns;
}

static void move_about(struct view *view, int key)
{
	int page = MAX(view->page_lines - 1, 1), line = view->first_line;

	line += (key == KEY_DOWN || key == 'j') - (key == KEY_UP || key == 'k');
	line += page * ((key == KEY_NPAGE) - (key == KEY_PPAGE));
	if (key == KEY_HOME || key == KEY_END)
		line = key == KEY_HOME ? 0 : 2 * MAX_CPUS;
	view->first_line = MAX(line, 0);
	view->first_column += (key == KEY_RIGHT || key == '>') - (key == KEY_LEFT || key == '<');
	view->first_column = MAX(view->first_column, 0);
}

static void show_help(struct view *view, bool shown)
{
	if (view->help != shown)
		view->first_line = 0;
	view->help = shown;
}

void view_press(struct view *view, int key)
{
	struct view_controls *controls = view->controls;

	switch (key) {
	case 'q':
	case 'Q':
		controls->quit = !view->help;
		show_help(view, false);
		break;
	case TERMINAL_GONE:
		controls->quit = true;
		break;
	case ' ':
	case 'p':
		controls->paused = !controls->paused;
		break;
	case '+':
	case '=':
		controls->interval_ns = longer(controls->interval_ns);
		break;
	case '-':
		controls->interval_ns = shorter(controls->interval_ns);
		break;
	case 's':
		view->order = (view->order + 1) % ORDER_COUNT;
		break;
	case 't':
		view->processes = !view->processes;
		break;
	case 'f':
		view->fold = (view->fold + 1) % FOLD_COUNT;
		view->fold_chosen = true;
		view->first_line = 0;
		break;
	case '?':
	case 'h':
	case ESCAPE:
		show_help(view, key != ESCAPE && !view->help);
		break;
	case CONTROL('L'):
		clearok(curscr, true);
		break;
	default:
		move_about(view, key);
	}
}
