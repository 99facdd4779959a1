// The piano roll, broken into lines like a score. Zooming changes how much a line holds.

const ROLL = { left: 26, top: 36, semitone: 5, linesOfALongNote: 4, labelSize: 11, usualWidth: 900 };

/** Crotchets in a line at first: about eight bars. */
function usualLineLength() {
  const lengths = data.barStart.slice(1).map((start, bar) => start - data.barStart[bar]);
  const bar = lengths.sort((a, b) => a - b)[lengths.length >> 1] ?? 4;
  return bar * (bar < 3 ? 16 : 8);
}

/** Lines that start and end at barlines where they can. Silences and gaps are skipped. */
function rollLines(length) {
  const lines = [];
  for (const row of visibleRows) {
    const [onset, last] = [data.onset[row], lines.at(-1)];
    if (!last || onset >= last.end) {
      const barline = Math.max(data.barStart[barAt(onset)], last?.end ?? -Infinity);
      const start = barline <= onset && onset - barline < length ? barline : onset;
      const lastBarline = data.barStart[barAt(start + length + 1e-3)];
      const fits = lastBarline > Math.max(onset, start + length / 2);
      const full = fits && lastBarline !== data.barStart.at(-1) ? lastBarline : start + length;
      const end = Math.min(full, gaps.find(([from]) => from > onset)?.[0] ?? full);
      const recent = lines.at(-ROLL.linesOfALongNote)?.start ?? -Infinity;
      const held = last?.rows.filter((r) => endOf(r) > start + 1e-3 && data.onset[r] >= recent);
      lines.push({ start, end, rows: held ?? [] });
    }
    lines.at(-1).rows.push(row);
  }
  return lines;
}

class RollSystem extends System {
  boxes = new Map();

  constructor(line, panel) {
    super(line, panel);
    const { start, end, low, high, height, sheet } = line;
    const x = (time) => ROLL.left + ((time - start) / sheet.length) * (sheet.width - ROLL.left);
    const y = (pitch) => ROLL.top + (high - pitch) * sheet.semitone;
    const svg = (this.svg = add(this.element, "svg", { viewBox: `0 0 ${sheet.width} ${height}`, "aria-hidden": true }));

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
    const { probability } = data.panels[panel];
    this.element.classList.toggle("unrated", !probability && data.panels.some((each) => each.probability));
    for (const row of line.rows) {
      const [left, top] = [x(Math.max(data.onset[row], start)), y(data.pitch[row])];
      const box = [left, top, Math.max(x(Math.min(endOf(row), end)), left + 1.5), top + sheet.semitone];
      const shape = add(svg, "rect", { class: "note", "data-row": row, rx: 1.2, ...padded(box, 0) });
      if (probability) {
        shape.setAttribute("fill-opacity", 0.28 + 0.72 * probability[row]);
        add(shape, "title", {}, `${ratingOf(data.panels[panel])} ${probability[row].toFixed(2)}`);
      }
      this.boxes.set(shape, box);
      this.register(shape, notesOfRow[row]);
    }
  }

  boxOf(shape) {
    return this.boxes.get(shape);
  }

  /** Just over the opening of the occurrence. */
  labelAt({ notes }, letters) {
    const boxes = this.boxesOf(notes.slice(0, 32));
    if (!boxes.length) return undefined;
    const [[x]] = boxes;
    const y = least(boxes.filter(([left]) => left < x + 24).map(([, top]) => top)) - 3;
    return this.freeLabel(x, y, letters, ROLL.labelSize);
  }
}

const ratingOf = (panel) => (panel.isBlend ? "blend" : "probability");

class RollSheet extends Sheet {
  constructor(element) {
    super(element, RollSystem);
    this.zoom = state.zoom;
    this.width = Math.max(stage.clientWidth, 300);
    this.length = (usualLineLength() * Math.min(this.width / ROLL.usualWidth, 1)) / state.zoom;
    this.semitone = ROLL.semitone * Math.sqrt(state.zoom);
    element.replaceChildren();
    element.removeAttribute("style");
    for (const line of rollLines(this.length)) {
      const pitches = line.rows.map((row) => data.pitch[row]);
      const [low, high] = [least(pitches) - 2, most(pitches) + 1];
      const height = ROLL.top + (high - low + 1) * this.semitone;
      this.addLine(element, { ...line, low, high, height, notes: notesOf(line.rows), aspect: this.width / height });
    }
    if (!this.isLazy) this.drawAll();
    drawLegend();
  }
}

function drawLegend() {
  const [legend, rated] = [$(".legend"), data.panels.filter((panel) => panel.probability)];
  legend.replaceChildren();
  if (!rated.length) return;
  const meanings = rated.map(({ isBlend }) =>
    isBlend ? "Blend of a note's probability and the motifs found" : "Probability of a motif note");
  legend.append([...new Set(meanings)].join("; "));
  add(legend, "span", {}, "0");
  add(legend, "i");
  add(legend, "span", {}, "1");
  if (rated.length < data.panels.length) add(legend, "span", {}, "· hollow notes have none");
}
