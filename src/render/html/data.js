// The embedded report and series. A layer is a column of the series with a name and a look.
/* global printable, sum, ink, frequencyColour, idleColour, LACKS */
/* exported report, series, edges, coreCount, column, meanOf, lacksOf, frequenciesOf, idleLayers,
   isKnown, nameOf, shortNameOf, byLevel, knowsActive, breakdown */
'use strict';

function embedded(id) {
  const tidy = (key, value) => (typeof value === 'string' && !key.endsWith('_prose')
    ? printable(value) : value);
  return JSON.parse(document.getElementById(id).textContent, tidy);
}

const report = embedded('report-data');
const series = embedded('series-data');

// Step i runs from edges[i] to edges[i + 1], in nanoseconds.
const edges = [...series.steps.map(([start]) => start),
  report.window.start_ns + report.window.duration_ns];

const coreCount = series.system[0].cpu_count;
const SHARE_SCALE = 10000;

// What is not known is null.
function column(text, scale = 1) {
  const [whole, ...values] = text.split(',').map((word) => (word === '?' ? null : word / scale));
  return { whole, values };
}

function meanOf(track) {
  return column(track.mean, track.scale);
}

function isKnown(track) {
  return Boolean(track) && (track.bands
    ? Object.keys(track.bands).length > 0 : meanOf(track).whole !== null);
}

function lacksOf(track) {
  return Object.entries(track.lacking)
    .map(([cause, text]) => ({ ...LACKS[cause], ...column(text, SHARE_SCALE) }));
}

function byLevel(a, b) {
  return Boolean(a.hatch) - Boolean(b.hatch) || a.key - b.key || 0;
}

function bandsOf(track) {
  return Object.entries(track.bands)
    .map(([key, text]) => ({ key: Number(key), ...column(text, SHARE_SCALE) }))
    .sort(byLevel);
}

// The scale spans the domain's own range: the hardware's, or failing that, what was seen.
function frequencyScale(domain) {
  const ends = [domain.lowest_khz, domain.highest_khz, ...Object.keys(domain.frequency.bands)]
    .map(Number).filter((khz) => khz);
  const lowest = Math.min(...ends);
  const range = Math.max(...ends) - lowest;
  return (khz) => frequencyColour(range ? (khz - lowest) / range : 0.5);
}

function knowsActive(domain) {
  return Object.keys(domain.active_frequency.bands).some((khz) => khz > 0);
}

// Where idle time is unknown, so is active time, and all time stands in for it.
function frequenciesOf(domain, whileActive) {
  const active = whileActive && knowsActive(domain);
  const track = active ? domain.active_frequency : domain.frequency;
  const colourOf = frequencyScale(domain);
  const bands = bandsOf(track);
  const layers = [
    ...bands.filter((band) => band.key).map((band) => ({
      ...band,
      name: `${track.band_khz ? '≤' : ''}${Math.round(band.key / 1000)}`,
      unit: ' MHz',
      colour: colourOf(band.key),
    })),
    ...bands.filter((band) => !band.key).map((band) => ({ ...band, ...LACKS.unknown })),
  ];
  return { active, track, layers };
}

function clusterOf(subject) {
  return report.clusters[subject.cluster];
}

// Key 0 is active time, and key 1 + n is idle state n.
function idleLayers(subject) {
  const states = clusterOf(subject).idle_states;
  return bandsOf(subject.idle).map((band) => {
    if (!band.key) return { ...band, name: 'active', colour: ink('hot') };
    const place = states.findIndex(({ state }) => state === band.key - 1);
    const name = (subject.idle_names || [])[band.key - 1] || (states[place] || {}).name;
    return {
      ...band, name: name || `idle ${band.key - 1}`, colour: idleColour(place, states.length),
    };
  });
}

// "big, CPUs 4-7", without a cluster's name if it says nothing.
function nameOf(subject) {
  const cluster = clusterOf(subject);
  const list = subject.cpus.length > 40 ? `${subject.cpus.slice(0, 37)}…` : subject.cpus;
  const cpus = `CPU${subject.cpu_count > 1 ? 's' : ''} ${list.replace(/-/g, '–')}`;
  const named = cluster && report.clusters.length > 1 && !/^cluster\d+$/.test(cluster.name);
  return [named && cluster.name, cpus, cluster && cluster.core].filter((part) => part).join(', ');
}

function shortNameOf(subject) {
  return nameOf(subject).split(', ')[0];
}

// One of the report's records from level to time.
function breakdown(record) {
  const levels = Object.entries(record).filter(([key]) => /^\d+$/.test(key))
    .map(([key, ns]) => ({ level: Number(key), ns }));
  const known = sum(levels.map(({ ns }) => ns));
  return { levels, known, mean: sum(levels.map(({ level, ns }) => level * ns)) / known };
}
