// The report's data. A "row" is a distinct onset and pitch; a "note" is one part's writing of a row.

const $ = (selector) => document.querySelector(selector);
const data = JSON.parse($("script.data").textContent);
const hooks = {};

/** What the reader has chosen. `current` is an occurrence, and `preview` stands in for one. */
const state = { current: undefined, preview: undefined, view: "score", zoom: 1, closeness: 0 };
let patterns = [];

const visibleRows = data.visible ?? data.onset.map((_, row) => row);
const notesOfRow = data.onset.map(() => []);
data.rowOfNote.forEach((row, note) => notesOfRow[row].push(note));

const endOf = (row) => data.onset[row] + data.duration[row];
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const rowsOf = (notes) => [...new Set(notes.map((note) => data.rowOfNote[note]))];
const notesOf = (rows) => [...rows].sort((a, b) => a - b).flatMap((row) => notesOfRow[row]);
const prototypeOf = (pattern) => pattern.occurrences[pattern.prototype];

/** Whether an occurrence passes the closeness slider, as a prototype always does. */
const isClose = (each) => each.closeness >= state.closeness || each === prototypeOf(each.pattern);
const closeOnes = (pattern) => pattern.occurrences.filter(isClose);

/** Some notes in order of time, with their rows and their extent. */
function passageOf(notes) {
  const rows = rowsOf(notes);
  return { notes, rows, start: data.onset[rows[0]], end: most(rows.map(endOf)) };
}

function adopt(panels) {
  data.panels = panels;
  panels.forEach((panel, number) => {
    for (const pattern of panel.patterns) {
      pattern.panel = number;
      for (const each of pattern.occurrences) Object.assign(each, passageOf(each.notes), { pattern });
    }
  });
  patterns = panels.flatMap((panel) => panel.patterns);
}

/** The index of the last of some rising values that is at most `value`, or 0. */
function placeIn(values, value) {
  let [low, high] = [0, values.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (values[middle] <= value) low = middle;
    else high = middle;
  }
  return low;
}

const barAt = (time) => placeIn(data.barStart, time);

/** The times, from one barline to another, of bars that have notes but are not shown. */
const gaps = visibleRows.flatMap((row, at) => {
  const next = visibleRows[at + 1];
  if (!(next > row + 1)) return [];
  return [[data.barStart[barAt(data.onset[row + 1])], data.barStart[barAt(data.onset[next])]]];
});

function add(parent, tag, attributes = {}, text = "") {
  const isSvg = tag === "svg" || parent instanceof SVGElement;
  const element = isSvg
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== "") element.textContent = text;
  parent.append(element);
  return element;
}

const markupOf = new WeakMap();

/**
 * Give `parent` the children that `draw` adds to a blank copy of it. A child that was drawn just so
 * last time stays as it is, since the browser must style and paint whatever is new or moved.
 * Returns a function from a drawn child to the one on the page.
 */
function redraw(parent, draw) {
  const [draft, old, kept] = [parent.cloneNode(), new Map(), new Map()];
  draw(draft);
  for (const child of parent.children) append(old, markupOf.get(child), child);
  for (const child of draft.children) {
    markupOf.set(child, child.outerHTML);
    kept.set(child, old.get(markupOf.get(child))?.shift() ?? child);
  }
  for (const child of [...old.values()].flat()) child.remove();
  [...kept.values()].forEach((child, at) => {
    if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
  });
  return (child) => kept.get(child);
}

function append(lists, key, item) {
  if (lists.has(key)) lists.get(key).push(item);
  else lists.set(key, [item]);
}

/** For spans in order of their starts, the lowest tier in which each overlaps no other. */
function tiersOf(spans) {
  const ends = [];
  return spans.map(([from, to]) => {
    const free = ends.findIndex((end) => end <= from + 1e-3);
    const tier = free < 0 ? ends.length : free;
    ends[tier] = to;
    return tier;
  });
}
