// The sections that lie along the time axis.
/* global report, series, element, figure, legend, timeRows, column, meanOf, lacksOf, isKnown,
   frequenciesOf, idleLayers, nameOf, ink, heatColour, frequencyColour, clusterColour, LACKS,
   paintStack, paintDepth, paintHeat, formatShare, formatNumber, formatCount,
   plural, sum, byLevel, subjectName, countedScope */
/* exported frequencyFigures, idleFigures, depthFigures, counterFigures, isLarge, hasCpus */
'use strict';

const ROW_HEIGHT = 30;
const ROUND_TOPS = [1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8, 10, 12];
const SHARE_TICKS = () => [[0, '0'], [0.5, '50%'], [1, '100%']];

const isLarge = !series.cpus[0].idle;
const hasCpus = (cluster) => series.cpus.filter((cpu) => cpu.cluster === cluster.cluster);
const percent = (share) => formatShare(share, 1);

// A round number just above the highest value in view.
function topOf(layers, least) {
  return (first, last) => {
    const highest = layers.reduce((most, { values }) =>
      Math.max(most, ...values.slice(first, last + 1)), least) || 1;
    const decade = 10 ** Math.floor(Math.log10(highest));
    return decade * ROUND_TOPS.find((factor) => factor * decade > highest * 1.02);
  };
}

function chartFigure(title, about, list, keys = []) {
  const lost = series.steps.some(([, count]) => count);
  const layers = list.flatMap((chart) => (chart.stacked ? chart.layers : [])).sort(byLevel);
  const lacks = list.flatMap((chart) => [chart, ...chart.layers].flatMap((of) => of.lacks || []))
    .filter(({ values }) => values.some((share) => share >= 0.01));
  return figure(title, about, legend([...layers, ...keys, ...lacks,
    ...(lost ? [{ name: 'events lost', colour: ink('warning'), thin: true }] : [])]),
  timeRows(list));
}

function stackChart(track, layers, settings) {
  return {
    layers, lacks: lacksOf(track), stacked: true, paint: paintStack, format: percent, ...settings,
  };
}

// Rows are ordered by cluster, then by number. On the largest machines each holds several CPUs.
function heatFigure(title, about, key, { scale, low, high, format }) {
  const { cpus } = series;
  const layers = cpus.map((cpu) => ({
    name: nameOf(cpu), ...meanOf(cpu[key]), lacks: lacksOf(cpu[key]),
  }));
  const shades = Array.from({ length: 101 }, (unused, i) => scale(i / 100));
  const every = 2 ** Math.ceil(Math.log2(cpus.length / 8));
  return chartFigure(title, about, [{
    name: `${title}: ${about}`,
    layers,
    lacks: [],
    height: cpus.length * Math.max(1, Math.min(8, Math.floor(280 / cpus.length))),
    paint: paintHeat,
    format,
    colourOf: (value) =>
      shades[Math.round(100 * Math.max(0, Math.min(1, (value - low) / (high - low || 1))))],
    ticks: () => cpus.map((cpu, row) => [1 - (row + 0.5) / cpus.length, `${parseInt(cpu.cpus)}`])
      .filter((tick, row) => row % every === 0),
  }], [{ scale, before: format(low), name: format(high) + (key === 'depth' ? ' or more' : '') }]);
}

function frequencyFigure(domain, whileActive) {
  const { active, track, layers } = frequenciesOf(domain, whileActive);
  const known = layers.filter(({ key }) => key);
  const mean = sum(known.map(({ key, whole }) => key * whole)) / sum(known.map((l) => l.whole));
  const about = `share of ${active ? 'active' : 'all'} time at each frequency`;
  return chartFigure(nameOf(domain), about + (domain.governor ? `, under ${domain.governor}` : ''),
    [stackChart(track, layers, {
      name: `Frequency of ${nameOf(domain)}`,
      height: 100,
      ticks: SHARE_TICKS,
      whole: mean > 0 && !track.band_khz && [`${Math.round(mean / 1000)} MHz`, 'mean'],
    })]);
}

function frequencyFigures(whileActive) {
  const domains = series.domains.filter((domain) => isKnown(domain.frequency));
  const figures = domains.map((domain) => frequencyFigure(domain, whileActive));
  const mhz = series.cpus.filter((cpu) => isKnown(cpu.mhz))
    .flatMap((cpu) => meanOf(cpu.mhz).values).filter((value) => value);
  const unseen = series.domains.filter((domain) => !domains.includes(domain));
  if (mhz.length) {
    figures.push(heatFigure('Each CPU', 'mean frequency over all time', 'mhz', {
      scale: frequencyColour,
      low: mhz.reduce((a, b) => Math.min(a, b)),
      high: mhz.reduce((a, b) => Math.max(a, b)),
      format: (value) => `${value} MHz`,
    }));
  }
  if (figures.length && unseen.length) {
    figures.push(element('p.faint', `Unknown throughout for ${unseen.map(nameOf).join('; ')}.`));
  }
  return figures;
}

// Shares beside a chart are of the time that is known, as in the text report.
function idleChart(subject, settings) {
  const layers = idleLayers(subject);
  const active = sum(layers.filter(({ key }) => !key).map(({ whole }) => whole));
  const known = sum(layers.map(({ whole }) => whole));
  return stackChart(subject.idle, layers, {
    name: `Idle states of ${nameOf(subject)}`,
    whole: known > 0 && [formatShare(active / known), 'active'],
    ...settings,
  });
}

// Without idle events, the scheduler's still tell when a thread was running.
function busyChart(cpu) {
  const { whole, values } = meanOf(cpu.busy);
  const lacks = lacksOf(cpu.busy);
  const known = (step) => 1 - sum(lacks.map((lack) => lack.values[step]));
  const layer = { name: 'running a thread', colour: ink('hot'), key: 0 };
  layer.values = values.map((share, step) => (share === null ? null : share * known(step)));
  return stackChart(cpu.busy, [layer], {
    name: `Busy time of ${nameOf(cpu)}`,
    label: `CPU ${cpu.cpus}`,
    height: ROW_HEIGHT,
    whole: whole !== null && [formatShare(whole), 'busy'],
  });
}

function idleFigure(cluster) {
  const cpus = hasCpus(cluster);
  const about = 'share of time active and in each idle state';
  if (!isKnown(cluster.idle)) {
    return !isLarge && cpus.some((cpu) => isKnown(cpu.busy)) && chartFigure(nameOf(cluster),
      'share of time running a thread; idle states are unknown', cpus.map(busyChart));
  }
  return chartFigure(nameOf(cluster), about, isLarge
    ? [idleChart(cluster, { height: 100, ticks: SHARE_TICKS })]
    : cpus.map((cpu) => idleChart(cpu, { label: `CPU ${cpu.cpus}`, height: ROW_HEIGHT })));
}

function idleFigures() {
  const heat = isLarge && series.cpus.some((cpu) => isKnown(cpu.busy)) &&
    heatFigure('Each CPU', 'share of time running a thread', 'busy',
      { scale: heatColour, low: 0, high: 1, format: (share) => formatShare(share) });
  return [heat, ...series.clusters.map(idleFigure)].filter((node) => node);
}

function depthLayer(subject) {
  return { name: 'runnable threads', colour: ink('accent'), ...meanOf(subject.depth) };
}

function depthChart(subject, settings) {
  const layer = depthLayer(subject);
  const limit = subject.cpu_count;
  return {
    name: `Run queue of ${nameOf(subject)}`,
    layers: [layer],
    lacks: lacksOf(subject.depth),
    limit,
    paint: paintDepth,
    format: formatNumber,
    top: topOf([layer], limit * 1.15),
    ticks: (top) => [limit, ...[0, top].filter((end) => Math.abs(end - limit) > top / 4)]
      .map((value) => [value, formatCount(value)]),
    whole: layer.whole !== null && [formatNumber(layer.whole), 'mean'],
    ...settings,
  };
}

function depthKeys() {
  return [{ name: 'up to one for each core', colour: ink('accent') },
    { name: 'more than that', colour: ink('hot') }];
}

function systemDepthFigure() {
  const [system] = series.system;
  const [command] = series.command;
  const chart = depthChart(system, { name: 'Runnable threads in the system', height: 130 });
  const own = [command].filter(({ depth }) => isKnown(depth)).map(({ depth }) => ({
    name: subjectName().toLowerCase(), colour: ink('ink'), thin: true, ...meanOf(depth),
  }));
  chart.layers.push(...own);
  return chartFigure('Whole system',
    `mean runnable threads, against ${plural(system.cpu_count, 'core')} (dashed)`,
    [chart], [...depthKeys(), ...own]);
}

function clusterDepthFigure(cluster) {
  const cpus = isLarge || series.cpus.length === 1 ? [] : hasCpus(cluster);
  const top = topOf(series.cpus.map(depthLayer), 1.15);
  const total = series.clusters.length > 1 && cpus.length !== 1
    ? [depthChart(cluster, { height: 70 })] : [];
  const rows = cpus.map((cpu) => depthChart(cpu,
    { label: `CPU ${cpu.cpus}`, height: ROW_HEIGHT, top, ticks: null }));
  const where = [total.length && 'in sum', rows.length && 'on each CPU'].filter((part) => part);
  return where.length > 0 && chartFigure(nameOf(cluster),
    `mean runnable threads ${where.join(' and ')}, against one for each core (dashed)`,
    [...total, ...rows], depthKeys());
}

// The scale leaves out the deepest hundredth, so that one long queue does not wash out the rest.
function depthHeatFigure() {
  const depths = Float64Array.from(series.cpus.flatMap((cpu) => meanOf(cpu.depth).values)).sort();
  return heatFigure('Each CPU', 'mean runnable threads', 'depth', {
    scale: heatColour,
    low: 0,
    high: Math.max(1, Math.ceil(depths[Math.floor(depths.length * 0.99)])),
    format: (depth) => String(Number(formatNumber(depth))),
  });
}

function depthFigures() {
  if (!series.cpus.some((cpu) => isKnown(cpu.depth))) return [];
  return [systemDepthFigure(), isLarge && depthHeatFigure(),
    ...series.clusters.map(clusterDepthFigure)].filter((node) => node);
}

// `columns` has one for each cluster, then the total, which stands in if there is no split.
function rateFigure(title, unit, columns, scale = 1) {
  const about = `${unit}, for ${countedScope()}`;
  const all = columns.map((text, i) => ({
    ...column(text, scale),
    name: i < report.clusters.length ? report.clusters[i].name : 'total',
    colour: clusterColour(i < report.clusters.length ? i : 0, report.clusters.length),
    thin: true,
  }));
  const total = all.pop();
  const hasValues = ({ values }) => values.some((value) => value !== null);
  const layers = all.length > 1 && all.some(hasValues) ? all.filter(hasValues) : [total];
  if (!layers.some(({ values }) => values.some((value) => value))) return null;
  const suspended = lacksOf(series.system[0].depth).filter(({ name }) => name === 'suspended');
  const gaps = layers[0].values.map((unused, step) =>
    (layers.every(({ values }) => values[step] === null)
      ? 1 - sum(suspended.map(({ values }) => values[step])) : 0));
  return chartFigure(title, about, [{
    name: `${title} ${about}`,
    layers,
    lacks: [{ ...LACKS.unknown, values: gaps }, ...suspended],
    height: 70,
    format: formatCount,
    top: topOf(layers, 0),
    ticks: (top) => [0, top / 2, top].map((value) => [value, formatCount(value)]),
    whole: total.whole !== null && [formatCount(total.whole), 'overall'],
  }], layers.length > 1 ? layers : []);
}

// A CPU's clock runs whatever the CPU does, so its chart would be flat.
function counterFigure(columns, i) {
  const { event, unit } = report.counters[i];
  if (unit !== 'ns') return rateFigure(event, `${unit || 'events'} per second`, columns);
  return !report.counting.scope.endsWith('cpus') && rateFigure(event, 'CPUs in use', columns, 1e9);
}

// Of the metrics, only IPC and percentages say more than their counters' charts.
function counterFigures() {
  if (series.counter_readings < 3) return [];
  const metrics = series.metrics.map((columns, i) => ({ ...report.metrics[i], columns }));
  return [
    ...metrics.filter(({ name }) => name === 'ipc')
      .map(({ columns }) => rateFigure('IPC', 'instructions per cycle', columns)),
    ...series.counters.map(counterFigure),
    ...metrics.filter(({ unit }) => unit.startsWith('%'))
      .map(({ counter, unit, columns }) =>
        rateFigure(report.counters[counter].event, unit, columns)),
  ].filter((node) => node);
}
