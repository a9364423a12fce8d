// The page's order, and the switches that redraw it.
/* global report, series, element, button, title, machineLine, findings, frequencyFigures,
   idleFigures, depthFigures, counterFigures, counterTable, distributionFigures, threadTable,
   knowsActive, view, wholeRange, zoomTo, timeLabel, drawCharts, dropCharts, paintPatches,
   formatDuration */
'use strict';

const darkWanted = window.matchMedia('(prefers-color-scheme: dark)');
const settings = { dark: darkWanted.matches, whileActive: false };

function change(next) {
  Object.assign(settings, next);
  drawPage();
}

function section(heading, contents, controls) {
  return contents.length > 0 &&
    element('section', element('div.line', element('h2', heading), controls), contents);
}

function activeSwitch() {
  return series.domains.some(knowsActive) &&
    element('div.controls',
      button('All time', () => change({ whileActive: false }), !settings.whileActive),
      button('Active time', () => change({ whileActive: true }), settings.whileActive));
}

function zoomBar() {
  const { step_ns: step, wanted_step_ns: wanted } = series;
  const steps = !step ? '' : ` in steps of ${formatDuration(step)}` +
    (wanted && wanted !== step ? `, since ${formatDuration(wanted)} would not fit` : '');
  const range = element('span');
  const reset = button('Reset zoom', () => zoomTo(wholeRange));
  view.onZoom = () => {
    range.textContent = `${view.range.map((time) => timeLabel(time)).join(' to ')}${steps}.`;
    reset.disabled = view.range.every((time, i) => time === wholeRange[i]);
    document.body.classList.toggle('zoomed', !reset.disabled);
  };
  view.onZoom();
  return element('div.toolbar.line', range,
    element('span.faint', 'Drag to zoom, hover to read.'), reset);
}

function orUnknown(figures, measure) {
  const reason = report.quality.reason[measure] || 'no event in this span showed it';
  const measured = report.quality.source[measure] === 'measured';
  return figures.length ? figures
    : [element('p.faint', `${measured ? 'Only a measured mean is known' : 'Unknown'}: ${reason}.`)];
}

function timeSections() {
  if (series.steps.length < 2) return [];
  const figures = [frequencyFigures(settings.whileActive), idleFigures(), depthFigures(),
    counterFigures()];
  const [frequency, idle, depth, counters] = figures;
  return figures.flat().length > 0 && element('div', zoomBar(),
    section('Frequency', orUnknown(frequency, 'frequency'), activeSwitch()),
    section('Idle states', orUnknown(idle, 'idle')),
    section('Run queues', orUnknown(depth, 'depth')),
    section('Counters', counters));
}

// The tables keep their order through a redraw.
const tables = { counters: counterTable(), threads: threadTable() };

function drawPage() {
  const { scrollY: scrolled } = window;
  document.documentElement.dataset.theme = settings.dark ? 'dark' : 'light';
  document.title = `${title()} · cpudwell`;
  dropCharts();
  document.querySelector('main').replaceChildren(element('div',
    element('header',
      element('div.line', element('h1', element('bdi', title())),
        button(settings.dark ? 'Light' : 'Dark', () => change({ dark: !settings.dark }))),
      element('p.faint', machineLine()), findings()),
    timeSections(),
    section('Over the whole run', distributionFigures(settings.whileActive), activeSwitch()),
    section('Counts', tables.counters),
    section('Threads', tables.threads),
    element('footer', `Written by cpudwell ${report.version}. Charts drawn with dygraphs.`)));
  drawCharts();
  paintPatches();
  window.scrollTo(0, scrolled);
}

darkWanted.addEventListener('change', () => change({ dark: darkWanted.matches }));
drawPage();
