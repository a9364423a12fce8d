// Sortable tables: the threads, and the counters' totals.
/* global report, series, element, button, shortNameOf, plural, formatCount, formatDuration,
   formatShare, subjectName, countedScope */
/* exported threadTable, counterTable */
'use strict';

const FIRST_ROWS = 20;
const METER_WIDTH = 120;
const MOST_CLUSTER_COLUMNS = 4;

// What is not known sorts last, whichever way the rest goes.
function sorted(rows, { value }, descending) {
  const order = (a, b) => (typeof a === 'string' ? a.localeCompare(b) : a - b);
  const known = rows.filter((row) => value(row) !== null)
    .sort((a, b) => order(value(a), value(b)) * (descending ? -1 : 1));
  return [...known, ...rows.filter((row) => value(row) === null)];
}

// A column has a title, value(row), and show(value, row). `by` is the one that it starts sorted by.
function sortableTable(columns, rows, by) {
  const holder = element('div');
  const state = { by, descending: true, limit: FIRST_ROWS };
  const change = (next) => {
    Object.assign(state, next);
    holder.replaceChildren(...draw());
  };
  const heading = (column, i) => {
    const descending = column === state.by ? !state.descending : i > 0;
    const cell = element('th', button(column.title, () => {
      change({ by: column, descending });
      holder.querySelectorAll('th button')[i].focus();
    }));
    const order = state.descending ? 'descending' : 'ascending';
    if (column === state.by) cell.setAttribute('aria-sort', order);
    return cell;
  };
  const line = (row) => element('tr', columns.map(({ value, show = String, none = '?' }) =>
    element('td', value(row) === null ? none : show(value(row), row))));
  const draw = () => [
    element('div.scroll', element('table', element('thead', element('tr', columns.map(heading))),
      element('tbody', (state.by ? sorted(rows, state.by, state.descending) : rows)
        .slice(0, state.limit).map(line)))),
    rows.length > state.limit
      ? button(`Show all ${rows.length}`, () => change({ limit: Infinity })) : '',
  ];
  change({});
  return holder;
}

function clusterColumns(value, show) {
  const count = series.clusters.length;
  return (count > 1 && count <= MOST_CLUSTER_COLUMNS ? series.clusters : []).map((subject) => ({
    title: shortNameOf(subject), value: (row) => value(row, subject.cluster), show, none: '–',
  }));
}

function threadTable() {
  const { threads, other_threads: others } = report;
  if (!threads || !threads.length) return [];
  const field = (title, key, show) => ({ title, value: (row) => row[key], show });
  const run = field('Running', 'run_ns', (ns) => {
    const meter = element('span.meter');
    meter.style.width = `${METER_WIDTH * ns / (threads[0].run_ns || 1)}px`;
    return [meter, element('span.amount', formatDuration(ns))];
  });
  const columns = [
    field('Thread', 'name', (name, row) =>
      element(row.in_command ? 'b' : 'span', element('bdi', name))),
    field('tid', 'tid'),
    field('pid', 'pid'),
    run,
    field('Waiting', 'wait_ns', formatDuration),
    field('Worst wait', 'worst_wait_ns', formatDuration),
    field('Switches', 'switches', (count) => count.toLocaleString('en')),
    ...clusterColumns((row, i) => (row.run_ns ? row.cluster_ns[i] / row.run_ns : null),
      (share) => formatShare(share)),
  ].filter(({ value }) => threads.some((row) => value(row) !== null));
  const notes = [
    threads.some((row) => row.in_command) && `In bold: ${subjectName().toLowerCase()}.`,
    others.count && `Not listed: ${plural(others.count, 'thread')} that ran for ` +
      `${formatDuration(others.run_ns)} in all.`,
  ];
  return [sortableTable(columns, threads, run),
    element('p.faint', notes.filter((s) => s).join(' '))];
}

function counterTable() {
  const counters = report.counters || [];
  const amount = (value, row) => (row.unit === 'ns' ? formatDuration(value)
    : `${formatCount(value)}${row.unit ? ` ${row.unit}` : ''}`);
  const note = (row) => [
    ...(report.metrics || [])
      .filter((metric) => counters[metric.counter] === row && metric.value !== null)
      .map(({ value, unit }) => `${formatCount(value)}${unit.startsWith('%') ? '' : ' '}${unit}`),
    row.status === 'scaled' && row.running_share < 1
      && `estimated from ${formatShare(row.running_share)} of the time`,
    row.status === 'scaled' && row.interpolated && 'interpolated between readings',
    row.reason,
  ].filter((words) => words).join('; ');
  const part = (row, i) => (row.per_cluster && i in row.per_cluster ? row.per_cluster[i] : null);
  return counters.length ? [element('div.noted', sortableTable([
    { title: 'Counter', value: (row) => row.event },
    { title: 'Total', value: (row) => row.value, show: amount },
    ...clusterColumns(part, amount),
    { title: 'Notes', value: note },
  ], counters)), element('p.faint', `Counted for ${countedScope()}.`)] : [];
}
