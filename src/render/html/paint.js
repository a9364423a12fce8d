// Plotters for dygraphs, which draws the axes and lines and handles dragging. Steps are drawn as
// blocks that meet on whole pixels, since its own filled areas leave seams.
/* global edges, series, ink, fillFor, SHARPNESS */
/* exported paintStack, paintDepth, paintHeat, paintMarks */
'use strict';

const snap = (position) => Math.round(position * SHARPNESS) / SHARPNESS;

// Calls draw(step, fill) for each step in view. fill(from, to) takes shares of the plot's height.
function eachStep({ dygraph, drawingContext: pen, plotArea: area }, draw) {
  const [first, last] = dygraph.xAxisRange();
  const xOf = (time) => snap(dygraph.toDomXCoord(Math.max(first, Math.min(last, time))));
  const yOf = (share) => snap(area.y + area.h * (1 - Math.min(share, 1)));
  for (let step = 0; step + 1 < edges.length; step++) {
    if (edges[step + 1] <= first || edges[step] >= last) continue;
    const left = xOf(edges[step]);
    const width = xOf(edges[step + 1]) - left;
    draw(step, (from, to) => pen.fillRect(left, yOf(to), width, yOf(from) - yOf(to)));
  }
}

function paintLayers(plot, layers, downwards) {
  const fills = layers.map((layer) => fillFor(plot.drawingContext, layer));
  eachStep(plot, (step, fill) => {
    let reached = 0;
    layers.forEach(({ values }, i) => {
      if (!values[step]) return;
      plot.drawingContext.fillStyle = fills[i];
      if (downwards) fill(1 - reached - values[step], 1 - reached);
      else fill(reached, reached + values[step]);
      reached += values[step];
    });
  });
}

function paintStack(plot, chart) {
  paintLayers(plot, chart.layers, false);
}

// The first layer as an area that changes colour above the limit, and the limit as a line.
function paintDepth(plot, { layers: [layer], limit }) {
  const { dygraph, drawingContext: pen, plotArea: area } = plot;
  const top = dygraph.yAxisRange()[1];
  const over = ink('hot');
  eachStep(plot, (step, fill) => {
    const depth = layer.values[step] || 0;
    pen.fillStyle = layer.colour;
    fill(0, Math.min(depth, limit) / top);
    pen.fillStyle = over;
    if (depth > limit) fill(limit / top, depth / top);
  });
  pen.fillStyle = ink('ink');
  pen.globalAlpha = 0.6;
  for (let x = area.x; x < area.x + area.w; x += 7) {
    pen.fillRect(x, snap(dygraph.toDomYCoord(limit)), 4, 1);
  }
  pen.globalAlpha = 1;
}

// A row for each layer, from the top. A cell with no value for most of its step is hatched.
function paintHeat(plot, { layers, colourOf }) {
  const pen = plot.drawingContext;
  const fills = new Map();
  layers.flatMap(({ lacks }) => lacks).forEach((lack) => {
    if (!fills.has(lack.name)) fills.set(lack.name, fillFor(pen, lack));
  });
  eachStep(plot, (step, fill) => layers.forEach(({ values, lacks }, row) => {
    const lack = lacks.find((cause) => cause.values[step] > (values[step] === null ? 0 : 0.5));
    if (!lack && values[step] === null) return;
    pen.fillStyle = lack ? fills.get(lack.name) : colourOf(values[step]);
    fill(1 - (row + 1) / layers.length, 1 - row / layers.length);
  }));
}

// Hatching hangs from the top, as far as the share of each step that has no value.
function paintMarks(plot, chart) {
  const { dygraph, drawingContext: pen, plotArea: area } = plot;
  paintLayers(plot, chart.lacks, true);
  pen.fillStyle = ink('warning');
  series.steps.forEach(([, lost], step) => {
    if (!lost) return;
    const left = dygraph.toDomXCoord(edges[step]);
    pen.fillRect(left, area.y, Math.max(3, dygraph.toDomXCoord(edges[step + 1]) - left), 4);
  });
}
