// Figures for the whole window.
/* global report, series, element, figure, legend, swatch, textOn, ink, breakdown, frequenciesOf,
   idleLayers, lacksOf, isKnown, isLarge, hasCpus, nameOf, formatShare, plural, sum,
   subjectName, byLevel, coreCount */
/* exported distributionFigures, splitBar, paintPatches */
'use strict';

const COLUMN_HEIGHT = 110;
const MOST_COLUMNS = 16;
const LABEL_LETTERS = 72; // that fit under a chart

const hatched = new WeakMap();
const isWorthNaming = ({ hatch, whole }) => !hatch || whole >= 0.005;

// A box in a look. Hatching needs to know its size, so it waits for paintPatches.
function patch(look) {
  const node = element(look.hatch ? 'canvas.patch' : 'div.patch');
  hatched.set(node, look);
  node.style.background = look.colour || '';
  return node;
}

function paintPatches() {
  for (const canvas of document.querySelectorAll('canvas.patch')) {
    const picture = swatch(hatched.get(canvas), canvas.clientWidth || 1, canvas.clientHeight || 1);
    Object.assign(canvas, { width: picture.width, height: picture.height });
    canvas.getContext('2d').drawImage(picture, 0, 0);
  }
}

function splitBar(parts, named) {
  return element('div.split', parts.filter(({ whole }) => whole > 0).map((part) => {
    const share = formatShare(part.whole);
    const room = part.whole * (named ? 50 : 70);
    const text = [named && `${part.name} ${share}`, share]
      .find((words) => words && words.length + 1 < room);
    const node = element('div', patch(part), text && element('span', text));
    node.title = `${part.name}: ${formatShare(part.whole, 1)}`;
    node.style.flex = `${part.whole * 1000} 0 0`;
    node.style.color = part.colour ? textOn(part.colour) : '';
    return node;
  }));
}

function columnChart(parts) {
  const tallest = Math.max(...parts.map(({ whole }) => whole));
  const letters = Math.max(...parts.map(({ name, hatch }) => (hatch ? 0 : name.length)));
  const every = Math.ceil(parts.length * (letters + 1) / LABEL_LETTERS);
  const least = parts.length > MOST_COLUMNS + 1 ? 0.05 : 0.005;
  return element('div.columns', parts.map((part, i) => {
    const height = part.whole ? Math.max(1, part.whole / tallest * COLUMN_HEIGHT) : 0;
    const bar = patch(part);
    bar.classList.add('bar');
    bar.style.height = `${height}px`;
    const node = element('div',
      element('div.shaft', element('span', part.whole >= least && formatShare(part.whole)), bar),
      element('div.base'),
      element('span.faint', i % every === 0 && !part.hatch && part.name));
    node.title = `${part.name}${part.unit || ''}: ${formatShare(part.whole, 1)}`;
    return node;
  }));
}

function frequencyDistribution(domain, whileActive) {
  const { active, track, layers } = frequenciesOf(domain, whileActive);
  const parts = [...layers, ...(active ? [] : lacksOf(track))].filter(isWorthNaming);
  return figure(nameOf(domain), `${active ? 'active' : 'all'} time by MHz`, columnChart(parts),
    legend(parts.filter(({ hatch }) => hatch)));
}

function idleDistribution(cluster) {
  const rows = (isLarge ? [cluster] : hasCpus(cluster)).map((subject) => ({
    name: isLarge ? 'all' : `CPU ${subject.cpus}`,
    parts: [...idleLayers(subject), ...lacksOf(subject.idle)],
  }));
  const keys = rows.flatMap(({ parts }) => parts).filter(isWorthNaming).sort(byLevel);
  return figure(nameOf(cluster), 'time by idle state', legend(keys),
    element('div.splits',
      rows.map(({ name, parts }) => [element('span', name), splitBar(parts)])));
}

// Equal bins, one of which ends at the number of cores. The last takes in a long, thin tail.
function depthDistribution(owner, name) {
  const { levels, known } = breakdown(owner.depth_ns);
  const cores = coreCount;
  const widest = report.system.mean_depth === null ? owner : report.system;
  const tail = Math.max(widest.depth_percentiles[90] + 1, 1.5 * cores);
  const most = 2 * Math.max(cores, widest.mean_depth);
  const reach = Math.max(cores, Math.min(widest.max_depth, tail, most));
  const width = 2 ** Math.max(0, Math.ceil(Math.log2(reach / MOST_COLUMNS)));
  const parts = [];
  for (let high = cores % width, low = 0; low <= reach; low = high + 1, high += width) {
    const open = high >= reach && owner.max_depth > high;
    const inside = levels.filter(({ level }) => level >= low && (open || level <= high));
    parts.push({
      name: open ? `${low}+` : low === high ? String(low) : `${low}–${high}`,
      whole: sum(inside.map(({ ns }) => ns)) / known,
      colour: ink(low > cores ? 'hot' : 'accent'),
    });
  }
  const notes = [`At most ${owner.max_depth} at once, on ${plural(cores, 'core')}.`,
    known < 0.995 * report.window.duration_ns &&
      ` Known for ${formatShare(known / report.window.duration_ns)} of the time.`];
  return figure(name, 'time by number of runnable threads', columnChart(parts),
    element('div.legend.faint', notes));
}

function distributionFigures(whileActive) {
  const { command, system } = report;
  const figures = [
    series.domains.filter((domain) => isKnown(domain.frequency))
      .map((domain) => frequencyDistribution(domain, whileActive)),
    series.clusters.filter((cluster) => isKnown(cluster.idle)).map(idleDistribution),
    [[system, 'Whole system'], [command, command && subjectName()]]
      .filter(([owner]) => owner && owner.mean_depth !== null)
      .map(([owner, name]) => depthDistribution(owner, name)),
  ].flat();
  return figures.length ? [element('div.grid', figures)] : [];
}
