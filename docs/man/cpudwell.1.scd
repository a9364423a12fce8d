cpudwell(1)

# NAME

cpudwell - show where every CPU's time went

# SYNOPSIS

*cpudwell* _COMMAND_ [_OPTION_...]

*cpudwell* *--help* | *--version*

# DESCRIPTION

One run gives, over one window: PMU counts for each core, time at each frequency,
time in each idle state, and run-queue depth. The last three are rebuilt from the
kernel's tracepoints. What is not known is shown as unknown, with the cause.

Tracing needs root, or the rights that *cpudwell doctor* names. Without them it
gives what the kernel allows.

Durations read as people type them: 200ms, 1.5s, 2m. A bare number is seconds,
except in the flags that *stat* takes from perf.

# COMMANDS

*cpudwell-stat*(1)
	Measure a command, or the whole system.

*cpudwell-record*(1)
	Record the whole system to a file.

*cpudwell-report*(1)
	Analyse a recording, or another tool's trace.

*cpudwell-top*(1)
	Watch the system live.

*cpudwell-compare*(1)
	Compare commands or recordings, and explain the noise.

*cpudwell-monitor*(1)
	Keep a file of Prometheus metrics up to date.

*cpudwell-list*(1)
	List the events that this machine can count.

*cpudwell-doctor*(1)
	Show what works here, and how to fix what does not.

# ENVIRONMENT

*NO_COLOR*
	If it is set and not empty, a terminal gets no colour.

# EXIT STATUS

A wrapped command's own status, or 128 plus the signal that killed it; 126 or 127
if it could not be run; 125 if cpudwell fails while wrapping one, and 1 if it fails
otherwise; 64 for bad usage.

# SEE ALSO

*perf-stat*(1), *perf_event_open*(2), and the pages in share/doc/cpudwell/docs.
