// The head of the page: what ran, on what, and what came of it.
/* global report, series, element, breakdown, shortNameOf, clusterColour, splitBar, plural, sum,
   formatNumber, formatShare, formatDuration, coreCount */
/* exported title, subjectName, countedScope, findings, machineLine */
'use strict';

const LONGEST_TITLE = 140;

function title() {
  const { command } = report;
  if (!command) return 'The whole system';
  const letters = [...(command.argv ? command.argv.join(' ') : 'The chosen threads')];
  return letters.slice(0, LONGEST_TITLE).join('') + (letters.length > LONGEST_TITLE ? '…' : '');
}

function machineLine() {
  const { machine, window: span } = report;
  const cores = series.clusters.filter(({ cluster }) => report.clusters[cluster].core)
    .map(({ cluster, cpu_count: count }) => `${count} × ${report.clusters[cluster].core}`);
  const from = span.start_ns ? ` from ${formatDuration(span.start_ns)}` : '';
  const date = machine.started_at_ns && new Date(machine.started_at_ns / 1e6).toISOString();
  return [
    formatDuration(span.duration_ns) + from,
    machine.model,
    cores.length === series.clusters.length ? cores.join(' + ') : plural(coreCount, 'CPU'),
    machine.kernel && `Linux ${machine.kernel}`,
    machine.architecture,
    machine.hostname !== '(none)' && machine.hostname,
    date && `${date.slice(0, 10)} ${date.slice(11, 16)} UTC`,
  ].filter((part) => part).join(' · ');
}

function subjectName() {
  return report.command && report.command.argv ? 'The command' : 'The chosen threads';
}

function countedScope() {
  const { scope } = report.counting;
  if (scope === 'command') return subjectName().toLowerCase();
  return scope === 'cgroups' ? 'the chosen cgroups' : 'all that ran on the CPUs';
}

// The mean number of CPUs at work, which is a lower bound if some of the time is unknown.
function coresUsed() {
  const { command, system, window: { duration_ns: duration } } = report;
  if (command && command.run_ns !== null) {
    const bound = command.wait_ns !== null && command.depth_ns.unknown * 1000 > duration;
    return { cores: command.run_ns / duration, bound, who: subjectName() };
  }
  const bound = system.busy_unknown_ns > 0.005 * duration;
  return system.busy_ns !== null && { cores: system.busy_ns / duration, bound, who: 'The system' };
}

function workByCluster() {
  const { command } = report;
  const own = command && command.run_ns !== null;
  const parts = series.clusters.map((subject) => {
    const row = (own ? command : report).clusters[subject.cluster];
    return {
      name: shortNameOf(subject),
      colour: clusterColour(subject.cluster, report.clusters.length),
      ns: own ? row.run_ns : row.busy_ns,
      khz: own ? row.mean_khz : row.active_khz,
      measuredKhz: row.delivered_khz,
    };
  });
  const total = sum(parts.map(({ ns }) => ns));
  if (!total || parts.some(({ ns }) => ns === null)) return [];
  return parts.map((part) => ({ ...part, whole: part.ns / total }));
}

function tile(figure, unit, about) {
  return element('div.tile', element('b', figure, element('small', unit && ` ${unit}`)),
    element('span', about));
}

function depthTiles() {
  const { system } = report;
  if (!system.cores_enough) {
    return ['how many cores were enough', 'time queued while a core sat idle']
      .map((about) => tile('?', 'unknown', about));
  }
  const { levels, known } = breakdown(system.depth_ns);
  const time = known < 0.95 * report.window.duration_ns ? 'known time' : 'the time';
  const cores = Math.max(1, system.depth_percentiles[90]);
  const share = sum(levels.filter(({ level }) => level <= cores).map(({ ns }) => ns)) / known;
  const noun = cores === 1 ? 'core' : 'cores';
  return [
    tile(String(cores), `${noun} ${cores > coreCount ? 'would be ' : ''}enough`,
      `for ${report.command ? 'the system, ' : ''}${formatShare(share)} of ${time}`),
    tile(formatShare(system.queued_while_idle_ns / known), `of ${time}`,
      'queued while a core sat idle'),
  ];
}

function tiles(used, parts) {
  return element('div.tiles',
    used && tile(`${used.bound ? '≥ ' : ''}${formatNumber(used.cores)}`,
      `of ${plural(coreCount, 'core')}`, `used on average by ${used.who.toLowerCase()}`),
    depthTiles(),
    parts.length > 1 && element('div.tile.wide', splitBar(parts, true),
      element('span', 'running time by cluster')));
}

function placeOf({ name, whole, khz, measuredKhz }, several) {
  const mhz = Math.round((khz || measuredKhz) / 1000);
  const clock = `at a ${khz ? 'mean' : 'measured'} ${mhz}\u00a0MHz`;
  return [several && `${formatShare(whole)} on ${name}`, mhz && clock]
    .filter((words) => words).join(' ');
}

function usageSentences(used, parts) {
  const { command } = report;
  const places = parts.filter(({ ns }) => ns).map((part) => placeOf(part, parts.length > 1))
    .filter((words) => words);
  const bound = used.bound ? 'at least ' : '';
  const waiting = command && command.wait_ns !== null
    ? `, and spent ${bound}${formatDuration(command.wait_ns)} waiting for one` : '';
  return [
    used && `${used.who} kept ${bound}${formatNumber(used.cores)} cores busy on average${waiting}.`,
    places.length > 0 && places.length <= 4 && `The work ran ${places.join(', ')}.`,
    command && command.exit_status > 0 && `Its exit status was ${command.exit_status}.`,
  ].filter((sentence) => sentence);
}

// The text report's paragraphs.
function paragraphs(prose) {
  return (prose || '').split('\n').filter((line) => line).map((line) => line.replace(/\.?$/, '.'));
}

function qualityLine() {
  const { quality } = report;
  const harmed = quality.lost_events || quality.damaged_chunks || quality.cut_short ||
    (quality.self_check.disagreements || []).length;
  return element(`p.quality.${harmed ? 'warning' : 'faint'}`,
    paragraphs(report.quality_prose).join(' '));
}

function findings() {
  const used = coresUsed();
  const parts = workByCluster();
  // The first of them lists the distribution, which has a chart here.
  const depth = paragraphs(report.depth_prose).slice(1);
  return [tiles(used, parts),
    element('p.prose', [...usageSentences(used, parts), ...depth].join(' ')), qualityLine()];
}
