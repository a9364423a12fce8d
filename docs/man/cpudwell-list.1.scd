cpudwell-list(1)

# NAME

cpudwell-list - list the events that this machine can count

# SYNOPSIS

*cpudwell list* [_OPTION_...] [_KIND_...] [_PATTERN_...]

# DESCRIPTION

Lists what *-e* and *-M* take. Entries that this user can count come first, then
those that are known but cannot be counted, each under its reason. An entry that
only some core types have names them.

An event is called usable after it has been opened. Tracepoints are too slow to
close for that: they are usable if this user may read tracefs and count in kernel
mode. A preset is usable where at least one of its metrics is.

A _PATTERN_ with *\**, *?* or *[* is a glob on the name. Any other is looked for in
names and descriptions. Letter case does not matter. An entry is listed if it is
of any _KIND_ given and matches any _PATTERN_. A single pattern that matches
nothing is read as an event, so *r11* or *cpu/event=0x11/* can be looked up too.

On a terminal, a list without a kind or a pattern shows tracepoints as their
subsystems only.

# KINDS

*hardware* (*hw*), *cache*, *software* (*sw*)
	The names that every machine knows; *generic* is all three. As an argument,
	*cache* also matches as a word; *--kind cache* does not.

*pmu*
	Arm's events, and those that sysfs describes, such as energy and uncore.

*libpfm4* (*pfm*)
	libpfm4's names for this machine's cores.

*tracepoint*
	Counted as they fire.

*preset*, *metric*
	What *-M* takes.

# OPTIONS

*--kind* _KINDS_
	Only these kinds, with commas between.

*-v*, *--details*
	Show each PMU's encoding, libpfm4's unit masks, and a preset's events and
	formulas. If the one pattern is an entry's name, only that entry is shown.

*--all*
	Add the events of other processors.

*--names*
	Print only the usable names, one a line. Presets and metrics are left out
	unless they are asked for by kind.

*--format* *text*|*json*|*csv*, *-o*, *--output* _FILE_
	The format, and where to write it. A file's ending picks the format.

# EVENT SYNTAX

*-e* takes a list, with commas or line breaks between its events.

_name_[*:*_modifiers_]
	A listed name, in either letter case.

*rHEX*
	An event's number, sent to every core type.

_pmu_*/*_term_[*=*_value_]*,*...*/*[_modifiers_]
	An event's name, *rHEX*, the PMU's own terms, *config*, *config1*, *config2*,
	or *name=*_LABEL_. *cpu* is every core's PMU. A glob, or a name without its
	final number, sums several uncore PMUs.

_subsystem_*:*_tracepoint_
	Either part may be a glob.

_EVENT_[*:*_MASK_...]
	libpfm4's syntax, with an optional _table_*::* before it. A dot will do for a colon.

*mem:*_address_[*/*_length_][*:rwx*]
	Accesses to an address.

*{*_event_*,*...*}*[*:*_modifiers_]
	A group: on the counters together, or not at all.

The modifiers are *u*, *k* and *h* (user, kernel, hypervisor), *G* and *H* (guest,
host), *I* (not idle), *D* (pinned), *e* (exclusive) and *W* (a group may be
split). *p*, *P* and *S*, and the terms *period* and *freq*, concern sampling:
they are accepted and change nothing.

A request holds at most 4,096 events, an event 64 terms, and a word 255 characters.

# JSON

*events* and *presets* are lists. Each entry has *name*, *kind*, *usable* and
*description*, which may be null. These appear where they apply:

*reason*
	Why it is not usable, or not on every core type.

*core_types*
	The names of the core types that count it. The top-level *core_types*
	describes them.

*other_name*, *unit*, *scale*, *system_wide_only*
	A count times *scale* is in *unit*.

*encodings*, *unit_masks*, *modifiers*
	With *--details*. An encoding has *pmu* and *cpus*, and either *type* and
	*config*, *config1*, *config2* as hexadecimal text, or a *reason*.

*events*, *metrics*
	A preset's contents.

*notes* lists what limits this user.

# EXIT STATUS

0 on success; 1 on failure, or if a text listing's pattern matches nothing; 64 for
bad usage.

# EXAMPLES

```
cpudwell list branch
cpudwell list 'sched:*'
cpudwell list pmu --format json
cpudwell list --details cycles
```

# SEE ALSO

*cpudwell*(1), *cpudwell-stat*(1), *cpudwell-doctor*(1)
