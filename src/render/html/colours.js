// Every scale runs steadily from dark to light or back, so its order does not rest on hue.
/* global element */
/* exported ink, frequencyColour, heatColour, idleColour, clusterColour, textOn, fillFor, swatch,
   LACKS, SHARPNESS */
'use strict';

// Canvases hold at least this many pixels for each of the page's, so saved images are sharp.
const SHARPNESS = Math.max(2, Math.ceil(window.devicePixelRatio));

// Time without a value is hatched, and each cause differs in its pattern.
const LACKS = {
  unknown: { name: 'unknown', hatch: [[-1, 7, 7, -1], [-1, 1, 1, -1], [5, 7, 7, 5]] },
  offline: { name: 'offline', hatch: [[0, 0, 6, 6], [0, 6, 6, 0]] },
  suspended: { name: 'suspended', hatch: [[0, 3, 6, 3]] },
};

const isDark = () => document.documentElement.dataset.theme === 'dark';

function ink(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function channels(colour) {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

function ramp(stops, position) {
  const at = Math.max(0, Math.min(1, position)) * (stops.length - 1);
  const below = Math.min(Math.floor(at), stops.length - 2);
  const to = channels(stops[below + 1]);
  const mixed = channels(stops[below]).map((from, i) => from + (to[i] - from) * (at - below));
  return `#${mixed.map((level) => Math.round(level).toString(16).padStart(2, '0')).join('')}`;
}

function frequencyColour(position) {
  return ramp(['#3b3a7c', '#35649a', '#2a8fa0', '#45b58b', '#a0d05c', '#f7de42'], position);
}

// More stands out more from the page.
function heatColour(position) {
  return ramp(isDark()
    ? ['#20263a', '#57336b', '#a8435f', '#e8803a', '#fbe08a']
    : ['#fdf3d8', '#f6b95c', '#df6c3c', '#9c2f5a', '#3a1a52'], position);
}

// The deeper the sleep, the more it fades into the page.
function idleColour(state, count) {
  const stops = isDark() ? ['#5f8fc4', '#232f42'] : ['#4c7fb8', '#e0eaf5'];
  return ramp(stops, count > 1 ? state / (count - 1) : 0.85);
}

function clusterColour(index, count) {
  const [blue, orange, green, ...others] = isDark()
    ? ['#5b9be3', '#f09040', '#58c9a5', '#d68fc0', '#e2d05c', '#a8b0bd']
    : ['#2f6db5', '#e0701a', '#16876a', '#b2569a', '#a08c00', '#5d6675'];
  const colours = count > 2 ? [blue, green, orange, ...others] : [blue, orange];
  return colours[index % colours.length];
}

function textOn(colour) {
  const [red, green, blue] = channels(colour);
  return 0.3 * red + 0.59 * green + 0.11 * blue > 135 ? '#111111' : '#ffffff';
}

// A canvas fill for a look: { colour } or { hatch }.
function fillFor(context, look) {
  if (!look.hatch) return look.colour;
  const tile = element('canvas');
  tile.width = tile.height = 6 * SHARPNESS;
  const pen = tile.getContext('2d');
  pen.scale(SHARPNESS, SHARPNESS);
  pen.fillStyle = `${ink('paper')}99`;
  pen.fillRect(0, 0, 6, 6);
  pen.strokeStyle = ink('hatch');
  for (const [x0, y0, x1, y1] of look.hatch) {
    pen.moveTo(x0, y0);
    pen.lineTo(x1, y1);
  }
  pen.stroke();
  const pattern = context.createPattern(tile, 'repeat');
  pattern.setTransform(new DOMMatrix().scale(1 / SHARPNESS));
  return pattern;
}

// A patch of a look, or with { scale } of a whole scale.
function swatch(look, width = look.scale ? 140 : 11, height = 11) {
  const canvas = element(look.scale ? 'canvas.swatch.ramp' : 'canvas.swatch');
  canvas.width = width * SHARPNESS;
  canvas.height = height * SHARPNESS;
  const pen = canvas.getContext('2d');
  pen.scale(SHARPNESS, SHARPNESS);
  for (let x = 0; x < width; x += look.scale ? 1 : width) {
    pen.fillStyle = look.scale ? look.scale(x / width) : fillFor(pen, look);
    pen.fillRect(x, look.thin ? 4 : 0, width, look.thin ? 3 : height);
  }
  return canvas;
}
