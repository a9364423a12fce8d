#include <errno.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli.h"
#include "commands.h"

static const struct command {
	const char *name, *summary;
	int (*run)(int argc, char **argv);
} commands[] = {
	{.name = "stat", .summary = "Measure a command, or the whole system", .run = stat_main},
	{.name = "record", .summary = "Record the whole system to a file", .run = record_main},
	{.name = "report",
	 .summary = "Analyse a recording, or another tool's trace",
	 .run = report_main},
	{.name = "top", .summary = "Watch the system live", .run = top_main},
	{.name = "compare",
	 .summary = "Compare commands or recordings, and explain the noise",
	 .run = compare_main},
	{.name = "monitor",
	 .summary = "Keep a file of Prometheus metrics up to date",
	 .run = monitor_main},
	{.name = "list",
	 .summary = "List the events that this machine can count",
	 .run = list_main},
	{.name = "doctor",
	 .summary = "Show what works here, and how to fix what does not",
	 .run = doctor_main},
};

static void print_help(FILE *file)
{
	fputs("Usage: cpudwell COMMAND [OPTION...]\n"
	      "Shows where every CPU's time went: counters, frequency, idle states and run\n"
	      "queues, from one run.\n\n",
	      file);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(file, "  %-9s %s\n", commands[i].name, commands[i].summary);
	fputs("\nExamples:\n"
	      "  sudo cpudwell stat -- make -j8\n"
	      "  sudo cpudwell record --duration 10s\n"
	      "  sudo cpudwell report -o report.html\n\n"
	      "'cpudwell COMMAND --help' lists a command's options; --version gives the version.\n",
	      file);
}

static int run(const char *name, int argc, char **argv)
{
	struct nearest nearest = {.typed = name};

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (text_equal(name, commands[i].name))
			return commands[i].run(argc, argv);
		nearest_offer(&nearest, commands[i].name);
	}
	return cli_fail(error_remedy(error_new("unknown command '%s'", name),
				     "did you mean '%s'? 'cpudwell --help' lists them",
				     nearest.best),
			EXIT_USAGE);
}

int main(int argc, char **argv)
{
	const char *first = argc > 1 ? argv[1] : "";

	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (text_equal(first, "help") && argc > 2)
		return run(argv[2], 2, (char *[]){argv[2], (char[]){"--help"}, NULL});
	if (text_equal(first, "--help") || text_equal(first, "-h") || text_equal(first, "help"))
		print_help(stdout);
	else if (text_equal(first, "--version") || text_equal(first, "-V"))
		puts(argp_program_version);
	else
		return run(first, argc - 1, argv + 1);
	return fflush(stdout) ? cli_fail(error_errno(errno, "cannot write"), EXIT_FAILURE) : 0;
}
