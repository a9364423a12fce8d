// Checks the pages that page.sh has left in the current folder.
/* eslint-env browser */
/* global charts, frequencyColour, heatColour */
'use strict';

const assert = require('assert').strict;
const fs = require('fs');
const { Browser } = require('./chromium');
const { expected } = require('./expected');

const browser = new Browser();
const tests = [];
const test = (name, action) => tests.push({ name, action });
const textOf = (selector) => browser.run((css) =>
  [...document.querySelectorAll(css)].map((node) => node.textContent), selector);
const ranges = () => browser.run(() => charts.map(({ graph }) => graph.xAxisRange()));
const press = (label) => browser.run((text) => [...document.querySelectorAll('button')]
  .find((node) => node.textContent.startsWith(text)).click(), label);

// The place on the screen of a time in a chart, which is scrolled into view.
function pointAt(name, time, height = 0.5) {
  return browser.run((wanted, ns, down) => {
    const { plot, graph } = charts.find((chart) => chart.name.includes(wanted));
    plot.scrollIntoView({ block: 'center' });
    const { left, top } = plot.getBoundingClientRect();
    return [left + graph.toDomXCoord(ns), top + graph.getArea().h * down];
  }, name, time, height);
}

async function drag(name, from, to) {
  const held = { button: 'left', buttons: 1, clickCount: 1 };
  await browser.mouse('Pressed', ...await pointAt(name, from), held);
  await browser.mouse('Moved', ...await pointAt(name, to), held);
  await browser.mouse('Released', ...await pointAt(name, to), held);
}

async function hover(...place) {
  await browser.mouse('Moved', ...await pointAt(...place));
  return browser.run(() => document.getElementById('readout').innerText.replace(/\s+/g, ' '));
}

// Values are read back from dygraphs, apart from the hatching.
function drawnCharts() {
  return browser.run(() => charts.map(({ name, graph, layers, lacks }) => ({
    name,
    times: Array.from({ length: graph.numRows() - 1 }, (unused, row) => graph.getValue(row, 0)),
    layers: [
      ...layers.map((layer, i) => ({
        name: layer.name,
        key: layer.key,
        values: layer.values.map((unused, row) => graph.getValue(row, i + 1)),
      })),
      ...lacks.map((lack) => ({ name: lack.name, lack: true, values: lack.values })),
    ],
  })));
}

async function assertEqualsJson(name, whileActive) {
  const { series } = JSON.parse(fs.readFileSync(`${name}.json`));
  const drawn = await drawnCharts();
  assert(drawn.length > 5);
  for (const chart of drawn) {
    assert.deepEqual(chart.times, series.map((step) => step.window.start_ns));
    chart.layers.forEach((layer) => layer.values.forEach((value, i) => {
      const [wanted, slack] = expected(chart, layer, series[i], whileActive);
      const known = value !== null && wanted !== null;
      assert(known ? Math.abs(value - wanted) <= slack + 1e-9 : value === wanted,
        `${chart.name}, ${layer.name}, step ${i}: ${value}, not ${wanted}`);
    }));
  }
}

for (const name of fs.readdirSync('.').filter((file) => file.endsWith('.html'))) {
  test(`${name} loads in the dark, quietly and alone`, async () => {
    await browser.open(name, { scheme: 'dark' });
    assert.equal((await textOf('footer')).length, 1);
    assert.doesNotMatch((await textOf('main'))[0], /NaN|undefined|Infinity|null|false/);
  });
}

for (const name of ['small', 'large', 'phone', 'juno'].filter((n) => fs.existsSync(`${n}.json`))) {
  test(`the charts of ${name}.html hold the JSON series`, async () => {
    await browser.open(`${name}.html`);
    await assertEqualsJson(name, false);
    await press('Active time');
    await assertEqualsJson(name, true);
  });
}

test('a large machine has heat maps, and reads out the CPU under the pointer', async () => {
  await browser.open('large.html');
  const names = (await drawnCharts()).map(({ name }) => name);
  assert.equal(names.filter((name) => name.startsWith('Each CPU')).length, 3);
  assert(names.length < 20);
  assert.match(await hover('running a thread', 11.1e9, 0.9999), /CPU 255 .*offline 100.0%/);
});

test('dragging zooms every chart, through a redraw, until it is reset', async () => {
  await browser.open('small.html');
  await drag('Idle states of big, CPU 5', 5e9, 10e9);
  await press('Active time');
  for (const [from, to] of await ranges()) {
    assert(Math.abs(from - 5e9) < 5e7 && Math.abs(to - 10e9) < 5e7, `${from} to ${to}`);
  }
  await press('Reset zoom');
  for (const range of await ranges()) assert.deepEqual(range, [0, 20e9]);
});

test('hovering reads out values, and what is missing', async () => {
  await browser.open('small.html');
  const depth = JSON.parse(fs.readFileSync('small.json')).series[10].system.mean_depth;
  const [, shown] = /2\.0 s to 2\.2 s runnable threads ([\d.]+)/.exec(await hover('system', 2.1e9));
  assert(Math.abs(shown - depth) < 0.006);
  assert.match(await hover('system', 6.1e9), /threads unknown unknown 100.0% .* events lost/);
  assert.match(await hover('Idle states of big, CPU 7', 11.1e9), /11.2 s offline 100.0%/);
  assert.match(await hover('Frequency of little', 16.3e9), /16.4 s suspended 100.0%/);
});

test('time without a value is hatched, and a known step is not', async () => {
  await browser.open('small.html');
  const shades = (time) => browser.run((ns) => {
    const { plot, graph } = charts.find(({ name }) => name === 'Run queue of big, CPU 7');
    const canvas = plot.querySelector('canvas');
    const x = graph.toDomXCoord(ns) * canvas.width / canvas.clientWidth;
    const pen = new OffscreenCanvas(8, 10).getContext('2d');
    pen.drawImage(canvas, -Math.round(x), -2);
    return new Set(new Uint32Array(pen.getImageData(0, 0, 8, 10).data.buffer)).size;
  }, time);
  for (const time of [6.3e9, 11.1e9, 16.3e9]) assert(await shades(time) > 1, `at ${time}`);
  assert.equal(await shades(3.05e9), 1);
});

test('names stay text', async () => {
  await browser.open('small.html');
  await press('Show all');
  assert.deepEqual(await textOf('h1'), ['</script><script>console.log(1)</script><!--']);
  const names = await textOf('td bdi');
  for (const name of ['</script><b>', '<!--<script>', '<img src=x>', '"\'&amp;\\', '\ufffd?[2J']) {
    assert(names.includes(name), name);
  }
  assert.match(await hover('Idle states of little, CPU 0', 1.1e9), /<i>off<\/i>/);
  assert.deepEqual(await textOf('img, i, main script'), []);
});

test('threads sort both ways', async () => {
  await browser.open('small.html');
  await press('Show all');
  const tids = async () => (await textOf('section:last-of-type td:nth-child(2)')).map(Number);
  const rising = JSON.parse(fs.readFileSync('small.json')).threads.map(({ tid }) => tid)
    .sort((a, b) => a - b);
  await press('tid');
  assert.deepEqual(await tids(), [...rising].reverse());
  await press('tid');
  assert.deepEqual(await tids(), rising);
});

test('a chart is saved as a sharp image of itself', async () => {
  await browser.open('small.html');
  const { name, bytes } = await browser.download(() => press('Save image'));
  assert.match(name, /^little-cpus-0-3-.*frequency.*\.png$/);
  assert(bytes.readUInt32BE(16) > 2000);
  const missing = await browser.run(async (data) => {
    const image = new Image();
    image.src = `data:image/png;base64,${data}`;
    await image.decode();
    const pen = new OffscreenCanvas(image.width, image.height).getContext('2d');
    pen.drawImage(image, 0, 0);
    const { buffer } = pen.getImageData(0, 0, image.width, image.height).data;
    const pixels = new Uint32Array(buffer);
    const area = (colour) => {
      const pixel = parseInt(`ff${colour.match(/\w\w/g).reverse().join('')}`, 16);
      return pixels.filter((other) => other === pixel).length;
    };
    return charts[0].layers.filter(({ whole, colour }) => area(colour) < whole * 300000).length;
  }, bytes.toString('base64'));
  assert.equal(missing, 0);
});

test('scales are ordered by lightness alone, in both themes', async () => {
  for (const scheme of ['light', 'dark']) {
    await browser.open('stat.html', { scheme });
    const [paper, scales] = await browser.run(() => [
      getComputedStyle(document.body).backgroundColor,
      [frequencyColour, heatColour]
        .map((scale) => Array.from({ length: 21 }, (n, i) => scale(i / 20))),
    ]);
    assert.equal(paper === 'rgb(255, 255, 255)', scheme === 'light');
    for (const colours of scales) {
      const lightness = colours.map((colour) => colour.match(/\w\w/g).reduce((total, hex, i) =>
        total + [0.2126, 0.7152, 0.0722][i] * (parseInt(hex, 16) / 255) ** 2.2, 0));
      const turns = lightness.slice(1).map((next, i) => Math.sign(next - lightness[i]));
      assert.equal(new Set(turns).size, 1);
    }
  }
});

async function main() {
  for (const { name, action } of tests) {
    try {
      await action();
      assert.deepEqual(browser.complaints, []);
      assert.deepEqual(browser.requests.slice(1).filter((url) => !url.startsWith('data:')), []);
      console.log(`ok: ${name}`);
    } catch (error) {
      console.log(`not ok: ${name}\n${error.stack}`);
      process.exitCode = 1;
    }
  }
  await browser.close();
}

main();
