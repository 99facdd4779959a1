// The report's data. A "row" is a distinct onset and pitch; a "note" is one part's writing of a row.

const data = JSON.parse(document.querySelector("script.data").textContent);
const visibleRows = data.visible ?? data.onset.map((_, row) => row);
const endOf = (row) => data.onset[row] + data.duration[row];
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);

for (const panel of data.panels) {
  for (const pattern of panel.patterns) {
    pattern.panel = panel;
    for (const occurrence of pattern.occurrences) {
      occurrence.pattern = pattern;
      occurrence.rows = [...new Set(occurrence.notes.map((note) => data.rowOfNote[note]))];
      occurrence.start = data.onset[occurrence.rows[0]];
      occurrence.end = most(occurrence.rows.map(endOf));
    }
  }
}

/** The pattern that a card or a lane stands for. */
function patternOf(element) {
  const { panel, label } = element.dataset;
  return data.panels[panel].patterns.find((pattern) => pattern.label === label);
}

/** The index of the last bar that starts at or before a time, or 0. */
function barAt(time) {
  let [low, high] = [0, data.barStart.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (data.barStart[middle] <= time) low = middle;
    else high = middle;
  }
  return low;
}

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

function append(lists, key, item) {
  if (lists.has(key)) lists.get(key).push(item);
  else lists.set(key, [item]);
}

/** A system's frame, named if there are several results. */
function addSystem(line, panel) {
  const system = add(line, "div", { class: "system" });
  if (data.panels.length > 1) add(system, "p", { class: "panel-name" }, panel.name);
  return system;
}
