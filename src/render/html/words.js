// Numbers as people read them, and elements that hold text as text.
/* exported element, button, printable, plural, sum, formatCount, formatShare, formatDuration,
   formatTime, formatNumber, timeUnit */
'use strict';

// Strings among the children become text nodes, and whatever is false or null is left out.
function element(tag, ...children) {
  const [name, ...classes] = tag.split('.');
  const node = document.createElement(name);
  node.classList.add(...classes);
  node.append(...children.flat(Infinity).filter((child) => child));
  return node;
}

function button(text, action, pressed) {
  const node = element('button', text);
  node.addEventListener('click', action);
  if (pressed !== undefined) node.setAttribute('aria-pressed', pressed);
  return node;
}

// Controls, and the marks that would turn the text around them backwards.
function printable(text) {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '?');
}

function plural(count, noun) {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

function formatNumber(number) {
  if (number > 0 && number < 0.005) return number.toPrecision(1);
  return number.toFixed(number >= 100 || number === 0 ? 0 : number >= 10 ? 1 : 2);
}

function formatCount(count) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(count, 1)) / 3));
  return `${Number((count / 1000 ** power).toPrecision(3))}${['', ' k', ' M', ' G', ' T'][power]}`;
}

function formatShare(share, digits = 0) {
  const least = 10 ** -digits;
  const percent = share * 100;
  if (percent > 0 && percent < least / 2) return `<${least}%`;
  if (percent < 100 && percent >= 100 - least / 2) return `>${100 - least}%`;
  return `${percent.toFixed(digits)}%`;
}

function timeUnit(ns) {
  const units = [[3600e9, 'h', 2], [60e9, 'min', 2], [1e9, 's', 1], [1e6, 'ms', 1], [1e3, 'µs', 1]];
  return units.find(([size, , least]) => ns >= size * least) || [1, 'ns'];
}

function formatDuration(ns) {
  const [size, name] = timeUnit(ns);
  return ns ? `${Number(formatNumber(ns / size))} ${name}` : '0';
}

// A time on the axis, exact to `step`, in the unit that suits a window ending at `end`.
function formatTime(ns, step, end) {
  const [size, name] = timeUnit(Math.min(end, 1e9));
  const digits = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  if (end < 300e9) return `${(ns / size).toFixed(digits)} ${name}`;
  const whole = Number((ns / 1e9).toFixed(digits));
  const minutes = Math.floor(whole / 60);
  const seconds = (whole % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, '0');
  if (end <= 3600e9) return `${minutes}:${seconds}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, '0')}:${seconds}`;
}
