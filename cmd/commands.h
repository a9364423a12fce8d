/* The subcommands. Each gets the arguments from its own name on, and returns the exit status. */
#pragma once

int stat_main(int argc, char **argv);
int record_main(int argc, char **argv);
int report_main(int argc, char **argv);
int top_main(int argc, char **argv);
int compare_main(int argc, char **argv);
int monitor_main(int argc, char **argv);
int list_main(int argc, char **argv);
int doctor_main(int argc, char **argv);
