// What a chart should hold, worked out from one step of `report --interval --format json`.
'use strict';

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

// The CPUs' rows that a chart's name lists, as in "Frequency of big, CPUs 4–7".
function cpusNamed(name, step) {
  const ranges = /CPUs? ([\d–,]*\d)/.exec(name)[1].split(',').map((range) => range.split('–'));
  return step.cpus.filter(({ cpu }) =>
    ranges.some(([low, high = low]) => cpu >= low && cpu <= high));
}

function share(rows, field, wanted) {
  const entries = rows.flatMap((row) => Object.entries(row[field]));
  const whole = sum(entries.map(([, ns]) => ns));
  return whole ? sum(entries.filter(([key]) => wanted(key)).map(([, ns]) => ns)) / whole : null;
}

function groupOf(name, step) {
  if (name.endsWith('in the system')) return step.system;
  const cpus = cpusNamed(name, step);
  return cpus.length > 1 ? step.clusters[cpus[0].cluster] : cpus[0];
}

function stackValue(chart, layer, step, whileActive) {
  const cpus = cpusNamed(chart.name, step);
  if (chart.name.startsWith('Idle')) {
    const level = layer.lack ? layer.name : layer.key ? String(layer.key - 1) : 'active';
    return share(cpus, 'idle_ns', (key) => key === level);
  }
  if (whileActive && layer.lack) return share(cpus, 'idle_ns', (key) => key === layer.name);
  return share(cpus, whileActive ? 'frequency_active_ns' : 'frequency_ns',
    (key) => key === String(layer.key || layer.name));
}

function heatValue(chart, layer, step) {
  const [cpu] = cpusNamed(layer.name, step);
  if (chart.name.includes('frequency')) return cpu.mean_khz && cpu.mean_khz / 1000;
  return chart.name.includes('runnable') ? cpu.mean_depth : cpu.busy_share;
}

function counterValue(chart, layer, step) {
  const { cluster } = step.clusters.find(({ name }) => name === layer.name);
  if (chart.name.startsWith('IPC')) return step.metrics[0].per_cluster[cluster];
  const counter = step.counters.find(({ event }) => chart.name.startsWith(event));
  const count = counter.per_cluster[cluster];
  return count && count / step.window.duration_ns * 1e9;
}

// The value, and how far the page's rounding may take it.
function expected(chart, layer, step, whileActive) {
  if (/^(Frequency|Idle)/.test(chart.name)) {
    return [stackValue(chart, layer, step, whileActive), 0.00005];
  }
  if (/^Run/.test(chart.name)) {
    const group = groupOf(chart.name, step);
    return [layer.lack ? share([group], 'depth_ns', (key) => key === layer.name) : group.mean_depth,
      0.0005];
  }
  if (chart.name.startsWith('Each CPU')) {
    return [heatValue(chart, layer, step), chart.name.includes('frequency') ? 0.501 : 0.0005];
  }
  const suspended = share([step.system], 'depth_ns', (key) => key === 'suspended');
  if (layer.name === 'suspended') return [suspended, 0.00005];
  if (layer.lack) return [step.counters[0].value === null ? 1 - suspended : 0, 0.00005];
  const value = counterValue(chart, layer, step);
  return [value, value * 0.0005];
}

module.exports = { expected };
