cpudwell-record(1)

# NAME

cpudwell-record - record the whole system to a file

# SYNOPSIS

*cpudwell record* [_OPTION_...] [[*--*] _COMMAND_ [_ARGUMENT_...]]

# DESCRIPTION

Records every CPU's switches, wake-ups, idle states, frequencies and counters,
with thread names and the process tree, for *cpudwell-report*(1). It stops at
Ctrl-C, after *--duration*, or when _COMMAND_ ends. It needs permission to read
tracepoints, which usually means root; *cpudwell-doctor*(1) gives the details.

Counters are read without waking a sleeping core, and the default set needs no
multiplexing.

On a terminal, one line shows the time, events, size and loss so far. While a
command runs, that line keeps to the right margin.

The file is written and synced every 0.9 seconds, so all but the last second
survives SIGKILL, a power cut or a full disk.

# OPTIONS

*-o*, *--output* _FILE_
	Record to _FILE_ instead of _cpudwell.dwell_. It is created with mode 0600,
	in a directory that must be writable. Once recording has started, an existing
	file that is not empty is renamed to _FILE_.old; so is a symbolic link to one.
	A pipe or a character device is written to as it is. With *-*, the recording
	goes to standard output, and the command's own output to standard error.

*--duration* _DURATION_
	Stop after this long: *200ms*, *1.5s*, *2m*, *24h*. A bare number is seconds.
	A command that is still running then gets SIGTERM.

*-e*, *--event* _EVENTS_
	Count these events on every CPU. *cpudwell-list*(1) names them.

*-M*, *--metrics* _PRESETS_
	Count what these presets need: *cache*, *branch*, *tlb*, *stalls*.

*--transport* *auto*|*bpf*|*perf*
	How tracepoints are read. The recording is the same either way.

*--ring-size* _SIZE_
	The trace buffer for each CPU: a power of two, such as *16M*. Raise it if
	events are lost.

*-q*, *--quiet*
	Show no progress and no summary. Lost events are still reported.

# EXIT STATUS

With a command: its status, or 128 + the signal that killed it; 126 or 127 if it
could not be run; 125 if recording failed. After a failure in mid-recording, the
command still runs to its end.

Without one: 0, after Ctrl-C too; 1 if recording failed.

64 for bad usage.

# EXAMPLES

```
sudo cpudwell record --duration 10s
sudo cpudwell record -o build.dwell -- make -j8
ssh board cpudwell record -o - --duration 5s | cpudwell report -
```

# SEE ALSO

*cpudwell*(1), *cpudwell-report*(1), *cpudwell-stat*(1)
