cpudwell-stat(1)

# NAME

cpudwell-stat - measure counters, frequency, idle states and run queues

# SYNOPSIS

*cpudwell stat* [_OPTION_...] [*--*] _COMMAND_ [_ARGUMENT_...]

*cpudwell stat* [_OPTION_...] [*-a* | *-C* _LIST_ | *-G* _NAMES_ | *-p* _PIDS_ | *-t* _TIDS_]

# DESCRIPTION

Runs _COMMAND_ and counts events for its whole process tree, from its exec on.
Over the same time it measures every CPU's frequency, idle states and run-queue
depth. Without a command it measures the system, or what it is attached to,
until Ctrl-C, the end of *--duration*, or the exit of the attached threads.
Given with *-a*, *-C*, *-G*, *-p* or *-t*, a command only sets how long that is.

Options end at the first word that is not one. Results go to standard error. The
command keeps its descriptors, limits, priority and signals.

On a machine with several core types, each event is one row: the sum over the
types, with each type's count beside it. A count is scaled only if it had to
share a hardware counter, and is then marked with *~*. A count that is not known
is shown as such, with the cause.

The options below that *perf stat* also has keep its meaning and units. Its
other options are refused by name.

# OPTIONS

## What to measure

*-e*, *--event* _EVENTS_
	A comma-separated list in perf's syntax; may be repeated. See
	*cpudwell-list*(1). The default is task-clock (cpu-clock for whole CPUs),
	context-switches, cpu-migrations, page-faults, cycles, instructions,
	branches and branch-misses, with cache-references and cache-misses if the
	counters can hold them too.

*-M*, *--metrics* _PRESETS_
	Count what the presets need: *cache*, *branch*, *tlb*, *stalls*.

*-d*, *--detailed*
	Add cache events; twice or three times, TLB and prefetch events as well.

*-a*, *--all-cpus*
	Count everything on every CPU.

*-C*, *--cpu* _LIST_
	Count everything on these CPUs, such as *0,2-3*, and report only them.

*-p*, *--pid* _PIDS_
	Count these running processes, and the threads and processes that they
	make from now on.

*-t*, *--tid* _TIDS_
	The same for single threads.

*-G*, *--cgroup* _NAMES_
	Count a cgroup and those below it. Names are paths in the cgroup hierarchy.
	One name applies to every event; several are paired with the events in
	order, as in *-e cycles,cycles -G a,b*.

*-i*, *--no-inherit*
	Do not count child processes and new threads. Times on a CPU and waiting
	for one still cover the whole tree.

*--all-user*, *--all-kernel*
	Count only that mode.

*--counters-only*
	Trace nothing, and leave out frequency, idle states and run queues. It is
	then an error if this user may count none of the events.

*--transport* *auto*|*bpf*|*perf*
	How tracepoints are read.

*--ring-size* _SIZE_
	The trace buffer for each CPU: a power of two, such as *16M*.

## When

*--duration* _TIME_
	Stop after _TIME_: *500ms*, *1.5s*, *2m*. A command is sent SIGTERM, and is
	measured until it exits.

*--timeout* _MS_
	The same, in milliseconds.

*-D*, *--delay* _MS_
	Start measuring this long after the command starts. With *-1*, counters
	stay off until *--control* enables them.

*--control* *fifo:*_CTL_[,_ACK_] | *fd:*_N_[,_M_]
	Read the lines *enable*, *disable* and *ping* from _CTL_, and answer each
	with *ack* on _ACK_. They switch the counters alone: the other measures
	cover the whole run.

*-I*, *--interval-print* _MS_
	Print each interval as it ends. Without *-x* or *-j* that includes
	frequency, idle states and run queues, and the total follows. Reading the
	counters of whole CPUs wakes each of them once an interval.

*--interval-count* _N_
	Stop measuring after _N_ intervals. A command runs on to its end.

*-r*, *--repeat* _N_
	Run _N_ times, at most 1,000,000; *0* repeats until Ctrl-C. Counts are
	means, each with its standard error as a share of the mean. The other
	measures are those of the last run. A run that was interrupted is left out
	of the mean, unless it is the only one.

*--pre* _SHELL_, *--post* _SHELL_
	Run a shell command before or after each run, unmeasured, and as the user
	who runs cpudwell. If it fails, the runs stop.

*--user* _NAME_
	Run the command as this user, with that user's groups, *USER*, *LOGNAME*
	and *HOME*. Needs root. _NAME_ is in _/etc/passwd_, or is the user who
	called *sudo*, or is _UID_[:_GID_].

## Splitting the counts

*-A*, *--no-aggr*
	By CPU, for a command too. Also lists every CPU of a large machine.

*--per-core*, *--per-die*, *--per-socket*
	By that part of the machine.

*--per-cluster*
	By core type.

*--per-thread*
	By the threads that *-p* or *-t* found at the start. A later thread counts
	towards the one that made it.

## Results

*--format* *text*|*json*|*csv*
	The default is text, or what the ending of the *-o* file names.

*-x*, *--field-separator* _SEP_
	Print counters in *perf stat*'s CSV. *'\\t'* is a tab. Implies
	*--counters-only*.

*-j*, *--json-output*
	Print counters in *perf stat*'s JSON lines. Implies *--counters-only*.

*--html* _FILE_
	Also write a self-contained page with charts over time.

*-o*, *--output* _FILE_
	Write the results to _FILE_; *-* is standard output.

*--append*
	Add to that file.

*--log-fd* _N_
	Write the results to descriptor _N_.

*-B*, *--big-num*
	Print every digit of a count, in groups of three.

*--no-big-num*
	Print every digit, with no separators.

*--no-scale*
	Print multiplexed counts as they were read. They are still marked.

*--strict*
	Fail if events were lost or the self-check failed.

# EXIT STATUS

The command's, or 128 plus the signal that killed it. With *-r*, that of the
first run that failed. Otherwise:

*64*
	Bad usage, such as an unknown event or a group that does not fit.

*125*
	cpudwell failed while wrapping a command. Without a command, *1*.

*126*, *127*
	The command could not be run, or was not found.

# DIFFERENCES FROM PERF STAT

- A command that is killed gives 128 plus the signal, not 0.
- With *-r*, any failed run fails, not only the last.
- Numbers never follow the locale.
- Several core types give one row with the true sum, not a row for each PMU
  that is scaled up to the whole run.
- *-A* and the *--per-* options need no *-a*.
- A user who may not count the kernel gets "not supported" for context switches
  and migrations, not 0.

# EXAMPLES

```
cpudwell stat -- make -j8
sudo cpudwell stat --user "$USER" -- make -j8
cpudwell stat -a --duration 5s --html run.html
cpudwell stat -p 1234 -I 1000
cpudwell stat -x, -r 10 -e instructions:u -- ./bench
```

# SEE ALSO

*cpudwell*(1), *cpudwell-list*(1), *cpudwell-doctor*(1), *cpudwell-compare*(1),
*perf-stat*(1)
