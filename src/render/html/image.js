// A figure with its title and legend, and saving it as a picture.
/* global element, button, ink, swatch, SHARPNESS */
/* exported figure, legend */
'use strict';

const IMAGE_MARGIN = 14;

function paintText(pen, node) {
  const style = getComputedStyle(node.parentElement);
  const range = document.createRange();
  pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  pen.fillStyle = style.color;
  // Word by word, since the text may have wrapped.
  for (const word of node.data.matchAll(/\S+/g)) {
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    const box = range.getBoundingClientRect();
    pen.fillText(word[0], box.left, box.top + pen.measureText(word[0]).fontBoundingBoxAscent);
  }
}

// Figures are made of canvases, flat boxes and text, and nothing else.
function paintNode(pen, node) {
  if (node.nodeType === Node.TEXT_NODE) {
    paintText(pen, node);
    return;
  }
  const style = getComputedStyle(node);
  if (node.matches('button, .cursor') || style.display === 'none') return;
  const { left, top, width, height } = node.getBoundingClientRect();
  pen.fillStyle = style.backgroundColor;
  pen.fillRect(left, top, width, height);
  if (node.matches('canvas') && node.width) pen.drawImage(node, left, top, width, height);
  node.childNodes.forEach((child) => paintNode(pen, child));
}

function saveImage(node, title) {
  const { left, top, width, height } = node.getBoundingClientRect();
  const canvas = element('canvas');
  canvas.width = (width + 2 * IMAGE_MARGIN) * SHARPNESS;
  canvas.height = (height + IMAGE_MARGIN) * SHARPNESS;
  const pen = canvas.getContext('2d');
  pen.fillStyle = ink('paper');
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(SHARPNESS, SHARPNESS);
  pen.translate(IMAGE_MARGIN - Math.round(left), IMAGE_MARGIN / 2 - Math.round(top));
  paintNode(pen, node);
  const link = element('a');
  link.download = `${title.toLowerCase().replace(/[^a-z0-9]+/g, '-').slice(0, 80)}.png`;
  link.href = canvas.toDataURL();
  link.click();
}

// Each name once, leaving out the layers that never show. A unit follows the last that has it.
function legend(layers) {
  const shown = layers.filter((layer) => !layer.values || layer.values.some((value) => value))
    .filter((layer, i, all) => all.findIndex(({ name }) => name === layer.name) === i);
  return element('div.legend', shown.map((layer, i) => element('span',
    layer.before, swatch(layer), layer.name, !(shown[i + 1] || {}).unit && layer.unit)));
}

function figure(title, about, ...contents) {
  const node = element('figure', element('figcaption.line',
    element('h3', title), element('span.faint', about),
    button('Save image', () => saveImage(node, `${title} ${about}`))), contents);
  return node;
}
