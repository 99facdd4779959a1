// The piano roll, broken into lines like a score. Zooming changes how much a line holds.

const ROLL = { width: 1000, left: 26, top: 36, semitone: 4.5, linesOfALongNote: 4 };
const LABEL = { width: 24, height: 11 };

/** Crotchets in a line at first: about eight bars. */
function usualLineLength() {
  const lengths = data.barStart.slice(1).map((start, bar) => start - data.barStart[bar]);
  const bar = lengths.sort((a, b) => a - b)[lengths.length >> 1] ?? 4;
  return bar * (bar < 3 ? 16 : 8);
}

/** Lines that start and end at barlines where they can. Silences are skipped. */
function rollLines(length) {
  const lines = [];
  for (const row of visibleRows) {
    const [onset, last] = [data.onset[row], lines.at(-1)];
    if (!last || onset >= last.end) {
      const barline = Math.max(data.barStart[barAt(onset)], last?.end ?? -Infinity);
      const start = barline <= onset && onset - barline < length ? barline : onset;
      const lastBarline = data.barStart[barAt(start + length + 1e-3)];
      const fits = lastBarline > Math.max(onset, start + length / 2);
      const end = fits && lastBarline !== data.barStart.at(-1) ? lastBarline : start + length;
      const recent = lines.at(-ROLL.linesOfALongNote)?.start ?? -Infinity;
      const held = last?.rows.filter((r) => endOf(r) > start + 1e-3 && data.onset[r] >= recent);
      lines.push({ start, end, rows: held ?? [] });
    }
    lines.at(-1).rows.push(row);
  }
  return lines;
}

function drawRollLine(system, { start, end, rows }, length, probability) {
  const pitches = rows.map((row) => data.pitch[row]);
  const [low, high] = [least(pitches) - 2, most(pitches) + 1];
  const height = ROLL.top + (high - low + 1) * ROLL.semitone;
  const x = (time) => ROLL.left + ((time - start) / length) * (ROLL.width - ROLL.left);
  const y = (pitch) => ROLL.top + (high - pitch) * ROLL.semitone;
  const svg = add(system, "svg", { viewBox: `0 0 ${ROLL.width} ${height}` });

  for (let c = 12 * Math.floor(low / 12); c <= high; c += 12) {
    const [top, bottom] = [y(Math.min(c + 11, high)), y(Math.max(c, low) - 1)];
    const place = { x: ROLL.left, y: top, width: x(end) - ROLL.left, height: bottom - top };
    if (c % 24 === 12) add(svg, "rect", { class: "octave", ...place });
    if (c >= low) add(svg, "text", { class: "scale", x: 0, y: y(c - 1) }, `C${c / 12 - 1}`);
  }
  let numbered = -Infinity;
  for (let bar = barAt(start); data.barStart[bar] < end; bar++) {
    const at = x(data.barStart[bar]);
    if (at < ROLL.left || at - numbered < 28) continue;
    numbered = at;
    add(svg, "line", { class: "barline", x1: at, x2: at, y1: 4, y2: height });
    add(svg, "text", { class: "scale", x: at + 3, y: 12 }, data.barNumber[bar]);
  }
  return rows.map((row) => {
    const left = x(Math.max(data.onset[row], start));
    const width = Math.max(x(Math.min(endOf(row), end)) - left, 1.5);
    const place = { x: left, y: y(data.pitch[row]), width, height: ROLL.semitone, rx: 1.2 };
    const shape = add(svg, "rect", { class: "note", "data-row": row, ...place });
    if (probability) {
      shape.setAttribute("fill-opacity", 0.28 + 0.72 * probability[row]);
      add(shape, "title", {}, `probability ${probability[row].toFixed(2)}`);
    }
    return [row, shape];
  });
}

function rectangleBox({ x, y, width, height }) {
  const [left, top] = [x.baseVal.value, y.baseVal.value];
  return [left, top, left + width.baseVal.value, top + height.baseVal.value];
}

/** A <text> for each note that carries a label, just over the opening of its first occurrence. */
function rollLabels(panel, shapes) {
  const [labels, taken] = [new Map(), new Map()];
  const patterns = panel.patterns.filter((pattern) => !pattern.isBand);
  for (const { anchor, notes } of patterns.flatMap((pattern) => pattern.occurrences)) {
    if (labels.has(anchor)) continue;
    const own = notes.slice(0, 32).map((note) => shapes.get(note)[0]);
    const [svg, [x]] = [own[0].ownerSVGElement, rectangleBox(own[0])];
    const boxes = own.filter((shape) => shape.ownerSVGElement === svg).map(rectangleBox);
    let y = least(boxes.filter(([left]) => left < x + LABEL.width).map(([, top]) => top)) - 3;
    const collides = ([u, v]) => Math.abs(x - u) < LABEL.width && Math.abs(y - v) < LABEL.height;
    while (y > 2 * LABEL.height && taken.get(svg)?.some(collides)) y -= LABEL.height / 2;
    append(taken, svg, [x, y]);
    labels.set(anchor, add(svg, "text", { class: "label", x, y }));
  }
  return labels;
}

function rollSheets(container, length) {
  container.replaceChildren();
  const lines = rollLines(length).map((line) => [line, add(container, "div", { class: "line" })]);
  return data.panels.map((panel) => {
    const ofRow = new Map();
    const systems = lines.map(([line, element]) => {
      const system = addSystem(element, panel);
      for (const [row, shape] of drawRollLine(system, line, length, panel.probability)) {
        append(ofRow, row, shape);
      }
      return system;
    });
    const shapes = new Map(data.rowOfNote.map((row, note) => [note, ofRow.get(row)]));
    return new Sheet(panel, systems, shapes, rollLabels(panel, shapes), rectangleBox);
  });
}

/** The prototype in miniature, for a card that has no engraving. */
function drawThumbnail(holder, { rows, start, end }) {
  const pitches = rows.map((row) => data.pitch[row]);
  const [low, high] = [least(pitches), most(pitches)];
  const [height, width] = [Math.max(high - low + 1, 10), Math.max(end - start, 4)];
  const frame = { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none" };
  const svg = add(holder, "svg", { class: "thumbnail", ...frame });
  for (const row of rows) {
    const y = (height - 1 + high + low) / 2 - data.pitch[row];
    const place = { x: data.onset[row] - start, y, width: 0.92 * data.duration[row], height: 1 };
    add(svg, "rect", place);
  }
}
