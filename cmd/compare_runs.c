#include "compare_runs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "capture_options.h"
#include "cli.h"
#include "host/programs.h"
#include "report/report.h"
#include "status_line.h"

#define OUTPUT_SHOWN 4096
#define OUTPUT_TRIM_NS (250 * NS_PER_MS)

struct bench {
	const struct contest *contest;
	struct capture *capture;
	struct analysis *analysis;
	int nothing, output; /* the commands' stdin, and their stdout and stderr */
	bool through_shell;
	int failed_status;
	struct status_line progress;
};

static bool needs_shell(const char *command)
{
	AUTO_FREE char *first = xstrndup(command, strcspn(command, " "));
	AUTO_FREE char *program = program_find(first);

	return strpbrk(command, "|&;<>()$`\\\"'*?[]#~{}!\t\n") || !*first || strchr(first, '=') ||
	       !program;
}

static char **words_of(const char *command, bool through_shell)
{
	AUTO_FREE char *copy = xstrdup(command);
	char **words = NULL;
	size_t count = 0;

	if (through_shell) {
		*ARRAY_PUSH(words, count) = xstrdup("sh");
		*ARRAY_PUSH(words, count) = xstrdup("-c");
		*ARRAY_PUSH(words, count) = TAKE(copy);
	}
	for (char *rest = copy, *word; (word = strsep(&rest, " "));)
		if (*word)
			*ARRAY_PUSH(words, count) = xstrdup(word);
	*ARRAY_PUSH(words, count) = NULL;
	return words;
}

/* Output goes to memory, where writing wakes nobody. All but its end is given back. */
static off_t trim_output(const struct bench *bench)
{
	off_t dropped = MAX(lseek(bench->output, 0, SEEK_CUR) - OUTPUT_SHOWN, 0);

	if (dropped)
		fallocate(bench->output, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, dropped);
	return dropped;
}

static struct error *describe_failure(struct bench *bench, const char *command)
{
	char text[OUTPUT_SHOWN + 1] = "";
	ssize_t length = pread(bench->output, text, OUTPUT_SHOWN, trim_output(bench));

	bench->failed_status = capture_exit_status(bench->capture);
	struct error *err = error_new("'%s' failed with status %d", command, bench->failed_status);

	if (length > 0 && text[length - 1] == '\n')
		text[length - 1] = '\0';
	return length > 0 ? error_remedy(err, "%s", text) : err;
}

static struct error *run_once(struct bench *bench, const char *command, bool through_shell)
{
	AUTO_STRINGS char **argv = words_of(command, through_shell);
	const int stdio[] = {bench->nothing, bench->output, bench->output};
	enum wake_reason why = WAKE_DEADLINE;

	if (ftruncate(bench->output, 0) != 0 || lseek(bench->output, 0, SEEK_SET) != 0)
		return error_errno(errno, "cannot keep the command's output");
	TRY(capture_prepare(bench->capture, &(struct launch){.argv = argv, .stdio = stdio}));
	TRY(capture_open_window(bench->capture));
	while (why != WAKE_ENDED) {
		trim_output(bench);
		TRY(capture_wait(bench->capture, monotonic_ns() + OUTPUT_TRIM_NS, -1, &why));
	}
	TRY(capture_close_window(bench->capture));
	if (capture_exit_status(bench->capture) && !capture_interruption(bench->capture))
		return describe_failure(bench, command);
	return NULL;
}

static struct error *run_command(struct bench *bench, size_t index, struct trial *trial)
{
	const struct contest *contest = bench->contest;

	if (contest->prepare_count) {
		const char *prepare = contest->prepare[index % contest->prepare_count];

		TRY(error_wrap(run_once(bench, prepare, needs_shell(prepare)), "--prepare"));
	}
	if (!capture_interruption(bench->capture))
		TRY(run_once(bench, contest->commands[index], bench->through_shell));
	if (!trial || capture_interruption(bench->capture))
		return NULL;

	struct findings findings = analysis_findings(bench->analysis);
	AUTO_VALUE struct value *report = report_build(&findings, &(struct report_options){0});

	trial_add(trial, report);
	return NULL;
}

/* Each round starts with another command, so that none always follows the same one. */
static struct error *run_round(struct bench *bench, uint64_t round, struct trial *trials)
{
	size_t count = bench->contest->count;

	for (size_t turn = 0; turn < count && !capture_interruption(bench->capture); turn++) {
		size_t index = (size_t)((round + turn) % count);

		TRY(run_command(bench, index, trials ? &trials[index] : NULL));
	}
	return NULL;
}

static struct error *run_rounds(struct bench *bench, struct trial *trials)
{
	const struct contest *contest = bench->contest;

	for (uint64_t round = 0; round < contest->warmup; round++) {
		status_line_show(&bench->progress, "warming up");
		TRY(run_round(bench, round, NULL));
	}
	uint64_t began = monotonic_ns(), spent = 0;

	for (uint64_t round = 0; round < contest->most_runs; round++) {
		if (capture_interruption(bench->capture) ||
		    (round >= contest->least_runs && spent >= contest->budget_ns))
			break;
		uint64_t whole =
			round ? MAX(spent / round * contest->least_runs, contest->budget_ns) : 0;
		struct label left = format_label(", %" PRIu64 " s left",
						 (whole - MIN(whole, spent)) / NS_PER_S + 1);

		status_line_show(&bench->progress, "round %" PRIu64 "%s", round + 1,
				 round ? left.text : "");
		TRY(run_round(bench, round, trials));
		if (round == 0 && !capture_interruption(bench->capture))
			TRY(contest->vet(contest->context, trials));
		spent = monotonic_ns() - began;
	}
	return NULL;
}

struct error *compare_run(const struct contest *contest, struct trial *trials, int *status)
{
	struct bench bench = {
		.contest = contest,
		.analysis = analysis_new(&(struct analysis_options){0}),
		.nothing = open("/dev/null", O_RDONLY | O_CLOEXEC),
		.output = memfd_create("output", MFD_CLOEXEC),
	};

	/* If one command needs a shell they all get one, so that its start-up favours none. */
	for (size_t i = 0; i < contest->count; i++) {
		trials[i].command = contest->commands[i];
		bench.through_shell |= needs_shell(contest->commands[i]);
	}
	struct error *err =
		capture_new(&contest->plan, analysis_sink(bench.analysis), &bench.capture)
			?: run_rounds(&bench, trials);

	status_line_clear(&bench.progress);
	if (err)
		*status = bench.failed_status ?: capture_failure_status(bench.capture, err, true);
	else
		*status = capture_interruption(bench.capture)
				  ? 128 + capture_interruption(bench.capture)
				  : 0;
	analysis_free(bench.analysis);
	capture_free(bench.capture);
	close_fd(&bench.nothing);
	close_fd(&bench.output);
	return err;
}
