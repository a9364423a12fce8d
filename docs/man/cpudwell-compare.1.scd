cpudwell-compare(1)

# NAME

cpudwell-compare - compare commands or recordings, and explain the noise

# SYNOPSIS

*cpudwell compare* [_OPTION_...] '_COMMAND A_' '_COMMAND B_'...

*cpudwell compare* [_OPTION_...] _RECORDING_A_ _RECORDING_B_...

# DESCRIPTION

Runs 2 to 26 commands in turn. For wall time, CPU time, peak memory and each
counter it gives the mean, the spread, and the ratio to the first command with a
95% interval. It then names what else differed: frequency, core type, other
processes, or a cgroup's CPU limit.

Commands run without a shell unless one of them needs it; then all run through
*sh -c*. Their input is empty, and their output is shown only if one fails.

If an argument is a recording, nothing is run, and the recordings' residencies,
depths and counts are set side by side.

# OPTIONS

*-r*, *--runs* _N_
	Run each command _N_ times. The default is at least 10, and for at least 3 s.

*--duration* _TIME_
	Run for about this long in all, and each command at least 3 times.

*-w*, *--warmup* _N_
	Run each command _N_ times unmeasured first. The default is 1.

*--prepare* _COMMAND_
	Run this, unmeasured, before each run. Give it once, or once for each command.

*--fail-above* _METRIC_=_N_%
	Exit 1 if a command is higher than the first beyond noise, and by more than
	_N_%. _METRIC_ is *wall*, *cpu*, *memory* or an event that is being counted.
	May be repeated.

*--counters-only*
	Trace nothing. Other processes are then not examined as a cause.

*--traces*
	The arguments are other tools' traces.

*-e*, *--event* _EVENTS_; *-M*, *--metrics* _PRESETS_; *--transport* _NAME_; *--ring-size* _SIZE_
	As in *cpudwell-stat*(1).

*--format* *text*|*markdown*|*json*|*csv*; *-o*, *--output* _FILE_
	The results go to standard output, or to _FILE_, whose ending picks the format.

# EXIT STATUS

A failed run's own status; 1 if a gate is exceeded or a recording cannot be read;
125 if a gate's metric is not known, or cpudwell itself fails; 64 for bad usage.
After Ctrl-C the runs so far are compared, and the status is 130.

# SEE ALSO

*cpudwell*(1), *cpudwell-stat*(1), *cpudwell-record*(1)
