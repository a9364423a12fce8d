// Charts on the shared time axis: zooming them together, and reading out a step.
/* global Dygraph, element, edges, series, ink, swatch, paintMarks, formatShare, formatTime,
   formatCount, SHARPNESS */
/* exported timeRows, drawCharts, dropCharts, zoomTo, wholeRange, view, timeLabel */
'use strict';

const AXIS_HEIGHT = 20;
const AXIS_WIDTH = 46;
const LEAST_TICK_PIXELS = 90;

/*
 * A chart has:
 *   name, layers, lacks, height   what to draw; lacks are the shares of time without a value
 *   paint                         a function of paint.js, to go under the layers marked as lines
 *   format(value)                 for the readout
 *   top(first, last)              the end of the scale for those steps, if it is not 1
 *   ticks(top)                    [value, label] pairs
 *   label, whole                  text on its left; and on its right, a figure and its name
 */
const charts = [];
const wholeRange = [edges[0], edges[edges.length - 1]];
const view = { range: wholeRange, onZoom: () => {}, drawing: false };

function stepAt(time) {
  const after = edges.findIndex((edge) => edge > time);
  return after < 0 ? edges.length - 2 : Math.max(0, after - 1);
}

function timeLabel(time, precision = series.step_ns || 1e6) {
  return formatTime(time, precision, wholeRange[1]);
}

function timeTicks(first, last, pixels) {
  const least = (last - first) * LEAST_TICK_PIXELS / pixels;
  const decade = 10 ** Math.floor(Math.log10(least));
  const steps = wholeRange[1] >= 300e9 && least > 10e9
    ? [15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 21600, 43200].map((s) => s * 1e9)
    : [1, 2, 5, 10].map((factor) => factor * decade);
  const step = steps.find((ns) => ns >= least) || Math.ceil(least / 86400e9) * 86400e9;
  const ticks = [];
  for (let n = Math.ceil(first / step); n * step <= last && ticks.length < pixels; n++) {
    ticks.push({ v: n * step, label: timeLabel(n * step, step) });
  }
  return ticks;
}

function scaleOf(chart) {
  return [0, chart.top ? chart.top(stepAt(view.range[0]), stepAt(view.range[1] - 1)) : 1];
}

function zoomTo([from, to]) {
  const length = Math.min(wholeRange[1] - wholeRange[0], Math.max(to - from, series.step_ns || 1));
  const first = Math.max(wholeRange[0], Math.min(from, wholeRange[1] - length));
  view.range = [first, first + length];
  view.drawing = true;
  for (const chart of charts) {
    chart.graph.updateOptions({ dateWindow: [...view.range], valueRange: scaleOf(chart) });
  }
  view.drawing = false;
  view.onZoom();
}

function readoutLines(chart, step, height) {
  const line = (look, name, text) => element('div.line',
    element('span', look && swatch(look), name), element('span', text));
  const value = (number) => (number === null ? 'unknown' : chart.format(number));
  const row = chart.colourOf && chart.layers[Math.floor(height * chart.layers.length)];
  const layers = chart.stacked
    ? chart.layers.filter(({ values }) => values[step]).reverse() : row ? [row] : chart.layers;
  const lacks = (row || chart).lacks.filter(({ values }) => values[step]);
  const lost = series.steps[step][1];
  return [
    layers.map((layer) => line(!row && layer, layer.name + (layer.unit || ''),
      value(layer.values[step]))),
    !layers.length && !lacks.length && element('div', 'idle throughout'),
    lacks.map((lack) => line(lack, lack.name, `${formatShare(lack.values[step], 1)} of the step`)),
    lost && element('div.warning', `${formatCount(lost)} events lost`),
  ];
}

function hideReadout() {
  document.getElementById('readout').hidden = true;
  charts.forEach(({ cursor }) => { cursor.hidden = true; });
}

function showReadout(chart, event) {
  const box = chart.plot.getBoundingClientRect();
  const area = chart.graph.getArea();
  const x = event.clientX - box.left;
  const height = (event.clientY - box.top - area.y) / area.h;
  if (event.buttons || x < area.x || x > area.x + area.w || height < 0 || height >= 1) {
    hideReadout();
    return;
  }
  const step = stepAt(chart.graph.toDataXCoord(x));
  const readout = document.getElementById('readout');
  readout.replaceChildren(element('div', element('b', chart.name),
    element('div.faint', `${timeLabel(edges[step])} to ${timeLabel(edges[step + 1])}`),
    readoutLines(chart, step, height)));
  readout.hidden = false;
  const { offsetWidth: wide, offsetHeight: tall } = readout;
  const fits = event.clientX + wide + 40 < window.innerWidth;
  readout.style.left = `${Math.max(0, event.clientX + (fits ? 18 : -wide - 18))}px`;
  readout.style.top = `${Math.max(0, Math.min(event.clientY + 12, innerHeight - tall - 8))}px`;
  const left = Math.max(area.x, chart.graph.toDomXCoord(edges[step]));
  const right = Math.min(area.x + area.w, chart.graph.toDomXCoord(edges[step + 1]));
  for (const { cursor } of charts) {
    cursor.hidden = false;
    Object.assign(cursor.style, { left: `${left}px`, width: `${right - left}px` });
  }
}

function plotterFor(chart) {
  return (plot) => {
    if (plot.seriesIndex === 0 && chart.paint) chart.paint(plot, chart);
    if ((chart.layers[plot.seriesIndex] || {}).thin) Dygraph.Plotters.linePlotter(plot);
    if (plot.seriesIndex === plot.seriesCount - 1) paintMarks(plot, chart);
  };
}

// Touch is left to scroll the page.
function mouseOnly() {
  const { mousedown, dblclick, willDestroyContextMyself } = Dygraph.defaultInteractionModel;
  return { mousedown, dblclick, willDestroyContextMyself };
}

function axesFor(chart) {
  const ticks = chart.ticks || (() => []);
  return {
    x: { drawAxis: chart.hasAxis, drawGrid: false, ticker: timeTicks, axisLabelWidth: 80 },
    y: {
      axisLabelWidth: AXIS_WIDTH,
      // It would leave out a tick at the very top.
      ticker: (bottom, top) => ticks(top)
        .map(([v, label]) => ({ v: Math.min(v, top * 0.9999), label })),
    },
  };
}

// Dygraphs writes labels as HTML, so it is given numbers and never a name.
function drawChart(chart) {
  const layers = chart.layers.length ? chart.layers : [{ values: [] }];
  const valueAt = ({ values }, step) => (values[step] === undefined ? null : values[step]);
  const rows = edges.map((edge, step) => [edge, ...layers.map((layer) =>
    valueAt(layer, Math.min(step, edges.length - 2)))]);
  const well = ink('well');
  chart.graph = new Dygraph(chart.plot, rows, {
    labels: rows[0].map((cell, i) => String(i)),
    colors: layers.map(({ colour }) => colour || well),
    axes: axesFor(chart),
    axisLineColor: ink('rule'),
    gridLineColor: ink('rule'),
    gridLineWidth: 1,
    xAxisHeight: AXIS_HEIGHT,
    rightGap: 0,
    dateWindow: [...view.range],
    valueRange: scaleOf(chart),
    pixelRatio: SHARPNESS,
    plotter: plotterFor(chart),
    stepPlot: true,
    strokeWidth: 1.5,
    highlightCircleSize: 0,
    legend: 'never',
    interactionModel: mouseOnly(),
    underlayCallback: (pen, area) => {
      pen.fillStyle = well;
      pen.fillRect(area.x, area.y, area.w, area.h);
    },
    drawCallback: (graph) => view.drawing || zoomTo(graph.xAxisRange()),
  });
}

// Charts one above the other, with the time axis under the last. They are drawn once on the page.
function timeRows(list) {
  return list.map((chart, i) => {
    chart.hasAxis = i === list.length - 1;
    chart.plot = element('div.plot');
    chart.plot.style.height = `${chart.height + (chart.hasAxis ? AXIS_HEIGHT : 0)}px`;
    chart.plot.style.width = '100%';
    chart.plot.setAttribute('role', 'img');
    chart.plot.setAttribute('aria-label', chart.name);
    chart.plot.addEventListener('mousemove', (event) => showReadout(chart, event));
    chart.plot.addEventListener('mouseleave', hideReadout);
    chart.cursor = element('div.cursor');
    chart.cursor.hidden = true;
    const [figure, name] = chart.whole || [];
    const sides = [element('div.label', chart.label),
      element('div.whole', element('b', figure), name), chart.cursor];
    sides.forEach((side) => { side.style.height = `${chart.height}px`; });
    charts.push(chart);
    return element('div.row', chart.plot, sides);
  });
}

function drawCharts() {
  view.drawing = true;
  charts.forEach(drawChart);
  view.drawing = false;
}

function dropCharts() {
  hideReadout();
  charts.splice(0).forEach(({ graph }) => graph.destroy());
}
