cpudwell-doctor(1)

# NAME

cpudwell-doctor - show what works here, and how to fix what does not

# SYNOPSIS

*cpudwell doctor* [_OPTION_...]

# DESCRIPTION

Tries what *cpudwell-stat*(1) would do, as the user who runs it, and marks each
subject *ok*, *limited* or *no*, with the cause and the smallest fix. It changes no
setting and leaves nothing behind. To count the free counters, it holds those of
one CPU of each core type for an instant.

*permissions*
	What *kernel.perf_event_paranoid*, capabilities and any seccomp filter allow.

*counters*
	Each core PMU, with its general-purpose counters and how many are free.
	Without a PMU: why there is none.

*module*
	On Arm without a PMU in perf: whether the raw-register module is loaded, and
	how to build it.

*user reads*
	Whether libcpudwell can read counters without a system call.

*tracepoints*
	The transport that reads them, *bpf* or *perf*.

*frequency*
	The cpufreq driver and governor, and whether the kernel reports their changes.

*idle*
	The cpuidle driver and its states.

# OPTIONS

*--format* *text*|*json*|*csv*, *-o*, *--output* _FILE_
	The format, and where to write it. A file's ending picks the format.

# JSON

*checks*
	For each subject: *name*, *status*, *finding* and *remedy*, which may be null.

*permissions*
	*perf_event_paranoid*, and the flags *own_processes*, *kernel_mode*,
	*whole_system* and *tracing*.

*pmus*
	For each core type: *name*, *core*, *cpus*, *usable*, *counters* and
	*counters_free*. A number that this user may not find out is null.

*machine*, *transport*, *source*
	*source* is what *quality.source* would be in the results of *stat*.

# EXIT STATUS

0 whatever it finds; 1 if it cannot run or write; 64 for bad usage.

# SEE ALSO

*cpudwell*(1), *cpudwell-list*(1), *cpudwell-stat*(1)
