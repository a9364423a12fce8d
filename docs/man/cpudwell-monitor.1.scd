cpudwell-monitor(1)

# NAME

cpudwell-monitor - keep a file of Prometheus metrics up to date

# SYNOPSIS

*cpudwell monitor* *--textfile* _FILE_ [_OPTION_...]

# DESCRIPTION

Rewrites _FILE_ with running totals of every CPU's frequency, idle states,
run-queue depth and counters, for node_exporter's textfile collector. It opens no
port. What cannot be measured is exported as unknown, and the reason is logged
once on standard error.

Each version is written under a hidden name in the same directory and renamed, so
a reader never sees a part. Its mode is 0644. If a write after the first fails,
the last good file stays and measuring goes on. On SIGINT, SIGTERM, SIGHUP or
SIGQUIT, a last version is written in which *cpudwell_running* is 0.

# OPTIONS

*--textfile* _FILE_
	The name must end in *.prom*. If it exists, it must be a regular file that is
	empty or that an earlier monitor wrote, and no other may be writing to it.

*-i*, *--interval* _DURATION_
	The time between updates: *500ms*, *15s*, *1m*. A bare number is seconds. The
	default is 5s and the least 10ms.

*-n*, *--count* _N_
	Stop after _N_ intervals.

*--duration* _DURATION_
	Stop after this long.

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

# FILES

_cpudwell-monitor.service_
	A systemd unit that writes _/var/lib/prometheus/node-exporter/cpudwell.prom_.

_share/cpudwell/prometheus-rules.yml_
	Example queries and alerts.

# EXIT STATUS

0 if the last version was written; 1 on failure; 64 for bad usage.

# SEE ALSO

*cpudwell*(1), *cpudwell-top*(1), *cpudwell-doctor*(1)
