/* clockwork_top CPUS [lossy]: top's screen after three seconds of the clockwork machine. */
#include <poll.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "support/clockwork.h"
#include "tui/view.h"

static void rename_thread(struct clockwork *clockwork, uint32_t tid, const char *name)
{
	struct event event = event_at(1, EVENT_THREAD_NAME, 0, tid);

	TEXT_COPY(event.name, name);
	clockwork_add(clockwork, event);
}

static struct error *play(struct clockwork *clockwork, struct sink *sink, bool lossy)
{
	TRY(clockwork_begin(clockwork, sink));
	for (int second = 0; second < 3; second++) {
		rename_thread(clockwork, 20003, "\033]2;x\a\n%s\xff\xe2\x80\xae");
		rename_thread(clockwork, 20007, "日本語");
		if (lossy && second == 2) {
			clockwork_add(clockwork, event_at(0, EVENT_GAP_BEGIN, EVERY_CPU, 0));
			clockwork_add(clockwork, event_total(0, TOTAL_LOST_EVENTS, 0, 0, 1234));
		}
		TRY(clockwork_tick(clockwork));
	}
	return NULL;
}

static struct error *show(struct view *view, const struct view_controls *controls)
{
	struct terminal terminal;

	TRY(terminal_open(&terminal));
	/* SIGWINCH interrupts the wait; the timeout covers one that comes just before it. */
	for (view_refresh(view, &terminal); !controls->quit; view_refresh(view, &terminal))
		poll(&(struct pollfd){.fd = terminal.fd, .events = POLLIN}, 1, 200);
	terminal_close(&terminal);
	return NULL;
}

int main(int argc, char **argv)
{
	struct view_controls controls = {.interval_ns = NS_PER_S};
	struct clockwork clockwork;
	int64_t cpus = 0;
	AUTO_ERROR struct error *err = parse_integer(argc > 1 ? argv[1] : "", 8, MAX_CPUS, &cpus);

	if (!err) {
		struct view *view = view_new(&controls, false);
		struct analysis *analysis = analysis_new(&(struct analysis_options){
			.on_step = view_on_step, .context = view, .usage_per_step = true});

		clockwork_init(&clockwork, (int)cpus);
		err = play(&clockwork, analysis_sink(analysis), argc > 2) ?: show(view, &controls);
		analysis_free(analysis);
		view_free(view);
		clockwork_deinit(&clockwork);
	}
	if (err)
		fprintf(stderr, "%s\n", err->message);
	return err != NULL;
}

/* ncurses leaks its screen when the first terminal that it is offered has no description. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
	return "leak:new_prescr\n";
}
