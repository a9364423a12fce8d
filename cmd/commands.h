/* The subcommands. Each gets the arguments from its own name on, and returns the exit status. */
#pragma once

int stat_main(int argc, char **argv) __attribute__((weak));
int record_main(int argc, char **argv) __attribute__((weak));
int report_main(int argc, char **argv) __attribute__((weak));
int top_main(int argc, char **argv) __attribute__((weak));
int compare_main(int argc, char **argv) __attribute__((weak));
int monitor_main(int argc, char **argv) __attribute__((weak));
int list_main(int argc, char **argv) __attribute__((weak));
int doctor_main(int argc, char **argv) __attribute__((weak));
