/* The page behind the ? key. */
#include "base/memory.h"
#include "base/text.h"
#include "tui/state.h"

static const char legend[] =
	"Keys\n"
	"  space, p   pause; the next interval covers the whole pause\n"
	"  +  -       a longer or a shorter interval\n"
	"  s          sort threads by run plus wait, run, wait or worst wait\n"
	"  t          threads or processes\n"
	"  f          fold: a line for each CPU, a map of them, or clusters alone\n"
	"  arrows     scroll; also j k < > PgUp PgDn Home End\n"
	"  ?, h       this page        Ctrl-L  redraw        q  close this page, or quit\n"
	"Columns, each over the last interval\n"
	"  busy       time running a thread; 'active' is time in no idle state\n"
	"  MHz        the mean requested frequency while active; 'real' is measured\n"
	"  time at    that time, slowest first: a full mark is the highest frequency\n"
	"  queue      runnable threads, the running one included\n"
	"  history    the mean queue, latest on the right: a full mark is 2 for each CPU\n"
	"  IPC, miss  instructions per cycle; cache and branch misses, in percent\n"
	"  idle       time in each idle state\n"
	"  map        a mark for each CPU, as in the history; x is offline\n"
	"  ?  *       not known; part of the time is not, and figures are of the rest\n";

static void describe_cluster(char **text, const struct value *cluster)
{
	struct cpuset cpus = value_cpus(cluster, "cpus");
	AUTO_FREE char *numbers = cpuset_format(&cpus);

	text_append(text, "  %s: CPU %s  %s\n", value_text(cluster, "name"), numbers,
		    value_text(cluster, "core") ?: "");
	FOR_EACH_VALUE(state, value_get(cluster, "idle_states"))
		if (value_get(state, "name"))
			text_append(text, "    idle state %.0f is %s\n",
				    value_number(state, "state"), value_text(state, "name"));
}

char *help_text(const struct view *view)
{
	char *text = xstrdup(legend);

	if (!view->report)
		return text;
	text_append(&text, "This machine\n");
	FOR_EACH_VALUE(cluster, value_get(view->report, "clusters"))
		describe_cluster(&text, cluster);
	text_append(&text, "%s", view->notes);
	return text;
}
