cpudwell-top(1)

# NAME

cpudwell-top - watch every CPU's frequency, idle states, run queue and counters

# SYNOPSIS

*cpudwell top* [_OPTION_...]

# DESCRIPTION

Shows the last interval for each CPU, each cluster and the system, and the
threads that ran and waited most. A value that is not known reads *?*. Without
permission to trace, it shows what the kernel allows and the reason for the rest.

If standard input or output is no terminal, if *TERM* is *dumb*, if it starts in
the background, or with *--format* or *-o*, it prints each interval as it ends,
and then the whole run.

# OPTIONS

*-i*, *--interval* _DURATION_
	The time between updates: *200ms*, *1.5s*, *2m*. A bare number is seconds. The
	default is 1s and the least 10ms.

*-n*, *--count* _N_
	Stop after _N_ intervals, and print the whole run.

*--duration* _DURATION_
	Stop after this long, and print the whole run.

*--format* *text*|*json*|*csv*
	Print intervals in this format.

*-o*, *--output* _FILE_
	Print intervals to _FILE_, whose ending picks the format.

*-e*, *--event* _EVENTS_
	Count these events on every CPU, in place of the default ones.
	*cpudwell-list*(1) names them.

*-M*, *--metrics* _PRESETS_
	Count what these presets need: *cache*, *branch*, *tlb*, *stalls*.

*--transport* *auto*|*bpf*|*perf*
	How tracepoints are read.

*--ring-size* _SIZE_
	The trace buffer for each CPU: a power of two, such as *16M*. Raise it if
	events are lost.

# KEYS

*p*, *Space*
	Pause or resume. Measuring goes on, and the next interval covers the pause.

*+*, *-*
	A longer or a shorter interval, from 100ms to 60s.

*s*
	Sort threads by run plus wait, run, wait, or worst wait.

*t*
	List processes or threads.

*f*
	Fold: a line for each CPU, a map with a mark for each, or clusters alone.

*Up*, *Down*, *k*, *j*, *PgUp*, *PgDn*, *Home*, *End*
	Scroll the CPUs, or the help.

*Left*, *Right*, *<*, *>*
	Scroll the columns.

*?*, *h*
	Explain the screen, and all that is not known.

*Ctrl-L*
	Draw the screen again.

*Ctrl-Z*
	Stop the job. Time whose events overflow the buffers meanwhile is unknown.

*q*, *Ctrl-C*
	Quit.

# ENVIRONMENT

*TERM*
	If terminfo does not describe it, an ANSI terminal is assumed.

*NO_COLOR*
	If set and not empty, no colour is used.

*LC_ALL*, *LC_CTYPE*, *LANG*
	Bars are drawn in ASCII unless these name a UTF-8 locale.

# EXIT STATUS

0, also after SIGINT, SIGTERM, SIGHUP or SIGQUIT; 1 on failure; 64 for bad usage.

# SEE ALSO

*cpudwell*(1), *cpudwell-stat*(1), *cpudwell-doctor*(1)
