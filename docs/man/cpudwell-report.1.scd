cpudwell-report(1)

# NAME

cpudwell-report - analyse a recording, or another tool's trace

# SYNOPSIS

*cpudwell report* [_OPTION_...] [_FILE_]

# DESCRIPTION

Prints what *cpudwell-stat*(1) would have printed, and tables of the busiest
threads and processes, to standard output. It needs no privilege, and runs on any
machine.

_FILE_ is _cpudwell.dwell_ by default, and *-* is standard input. Its kind is
recognised by its content: a recording from *cpudwell-record*(1); text from
ftrace, atrace, *trace-cmd report* or *perf script*; systrace HTML; or
_trace.dat_ or _perf.data_, for which *trace-cmd* or *perf* must be installed.

A recording that was cut short is read to its end. A damaged part becomes unknown
time. The report says so in both cases.

# OPTIONS

*--from* _TIME_, *--to* _TIME_
	Report on this span only. Both count from the start of the recording, as
	*200ms*, *1.5s* or *2m*; a bare number is seconds. A *--to* beyond the end is
	the end.

*-C*, *--cpu* _CPUS_
	Report on these CPUs only, such as *0-3,6*.

*-p*, *--pid* _PID_
	Treat this process's threads, or this one thread, as the command. The id is
	that of the initial PID namespace. Another tool's trace may not tell which
	threads belong to a process.

*--comm* _GLOB_
	Treat threads whose names match as the command. The kernel keeps the first 15
	bytes of a name. With *--pid* as well, a thread must match both.

*--clusters* _LISTS_
	The clusters of another tool's trace, such as *0-3,4-7*. A comma ends a
	cluster; *0+3-5* is one cluster. A recording knows its own.

*--interval* _DURATION_
	Add a series, with the figures of each _DURATION_: the list *series* in JSON,
	and rows with an *interval_ns* in CSV.

*--threads* _N_|*all*
	List the _N_ busiest threads and processes, with their run time, waiting
	time, worst wait and share of each cluster. The default is 10 in text, 100 in
	HTML, and all in JSON and CSV. Of those that have exited, only the 1,000
	busiest keep a row.

*-A*, *--per-cpu*
	In text, give every CPU a row, even on a large machine.

*--exact*
	In text, print counts in full.

*--strict*
	Print the report, and then fail if events were lost, part of the recording is
	missing or the self-check failed.

*--format* *text*|*json*|*csv*|*html*|*perfetto*
	*html* is one self-contained page. *perfetto* is a trace for Perfetto's
	interface; of the options that narrow a report, it takes *--from* and *--to*.

*-o*, *--output* _FILE_
	Write to _FILE_. Without *--format*, its ending picks the format: _.json_,
	_.csv_, _.html_ or _.pftrace_. A recording is never overwritten.

*-q*, *--quiet*
	Show no progress. Otherwise it appears on a terminal after half a second.

# EXIT STATUS

0 if a report was printed; 1 if the file could not be read, the span or the chosen
threads held nothing, or *--strict* failed; 64 for bad usage.

# EXAMPLES

```
cpudwell report --from 2s --to 5s --comm 'Render*' game.dwell
cpudwell report --interval 100ms -o series.csv
cpudwell report --clusters 0-3,4-7 -o phone.html atrace.txt
```

# SEE ALSO

*cpudwell*(1), *cpudwell-record*(1), *cpudwell-stat*(1)
