// One result on one line of music, in the score or the piano roll: its colours, labels and bands.

/** For each result: the occurrence that colours each note, and the labels, rings and bands at it. */
let paintings = [];
const highlights = new Map();
/** What a click on a note, a label or a band chooses. */
const targets = new WeakMap();

/** With a pattern chosen, only it is painted, and for a band the motifs inside it too. */
function planPainting() {
  const chosen = state.current?.pattern;
  paintings = data.panels.map((panel, number) => {
    const isolating = chosen?.panel === number;
    const own = isolating ? closeOnes(chosen) : [];
    let motifs = panel.patterns.filter((each) => !each.isBand).flatMap(closeOnes);
    if (isolating && chosen.isBand) {
      const inside = new Set(own.flatMap((each) => each.notes));
      motifs = motifs.filter(({ notes }) => 2 * notes.filter((n) => inside.has(n)).length > notes.length);
    } else if (isolating) {
      motifs = own;
    }
    const [owners, labels, bands] = [new Map(), new Map(), new Map()];
    const previewed = state.preview && !number ? [state.preview] : [];
    for (const occurrence of [...previewed, ...motifs, ...own]) {
      for (const note of occurrence.notes) if (!owners.has(note)) owners.set(note, occurrence);
    }
    for (const occurrence of motifs) append(labels, occurrence.anchor, occurrence);
    for (const occurrence of panel.patterns.filter((each) => each.isBand).flatMap(closeOnes)) {
      for (const note of occurrence.notes) append(bands, note, occurrence);
    }
    return { isolating, owners, labels, bands, rings: new Set(own.flatMap((each) => each.differing)) };
  });
}

const joined = (a, b) => a.map((edge, side) => (side < 2 ? Math.min : Math.max)(edge, b[side]));

function padded([left, top, right, bottom], pad) {
  return { x: left - pad, y: top - pad, width: right - left + 2 * pad, height: bottom - top + 2 * pad };
}

/**
 * A subclass draws `svg`, fills `shapes` (a note's elements), and has `boxOf(shape)` (left, top,
 * right and bottom in the SVG's units) and `labelAt(note, occurrence)` (an empty <text>).
 */
class System {
  shapes = new Map();
  notesAt = new Map();
  colours = new Map();

  constructor(line, panel) {
    Object.assign(this, { line, panel });
    this.element = add(line.element, "div", { class: "system" });
    if (data.panels.length > 1) add(this.element, "p", { class: "panel-name" }, data.panels[panel].name);
    this.strips = add(this.element, "div", { class: "strips" });
  }

  register(shape, notes) {
    this.notesAt.set(shape, notes);
    for (const note of notes) append(this.shapes, note, shape);
  }

  boxesOf(notes) {
    return notes.flatMap((note) => this.shapes.get(note) ?? []).map((shape) => this.boxOf(shape)).filter(Boolean);
  }

  paint() {
    const { isolating, owners, labels, bands, rings } = paintings[this.panel];
    this.element.classList.toggle("isolating", isolating);
    for (const [shape, notes] of this.notesAt) {
      const owner = notes.map((note) => owners.get(note)).find(Boolean);
      targets.set(shape, owner);
      if (this.colours.get(shape) === owner?.pattern.colour) continue;
      this.colours.set(shape, owner?.pattern.colour);
      shape.style.color = owner?.pattern.colour ?? "";
      shape.classList.toggle("coloured", Boolean(owner));
    }
    const [starting, banded, ringed] = [new Map(), new Set(), []];
    for (const [note, [shape]] of this.shapes) {
      for (const occurrence of bands.get(note) ?? []) banded.add(occurrence);
      if (this.line.sheet.linesOf(note)[0] !== this.line) continue;
      for (const occurrence of labels.get(note) ?? []) append(starting, shape, occurrence);
      const box = rings.has(note) && this.boxOf(shape);
      if (box) ringed.push(box);
    }
    const labelled = [];
    this.labelsPlaced = [];
    const onPage = redraw((this.marks ??= add(this.svg, "g")), (draft) => {
      this.overlay = draft;
      for (const box of ringed) addRing(draft, box);
      for (const occurrences of starting.values()) labelled.push(this.addLabel(occurrences));
    });
    for (const [text, occurrences] of labelled.filter(Boolean)) {
      onPage(text).querySelectorAll("tspan").forEach((part, at) => targets.set(part, occurrences[at]));
    }
    this.addBands([...banded]);
    this.highlight();
  }

  /** Gives the label, and the occurrence that each of its parts leads to. */
  addLabel(occurrences) {
    const markOf = ({ pattern, label }) => (pattern === state.current?.pattern && !pattern.name ? label : pattern.mark);
    const marks = [...new Map(occurrences.map((each) => [markOf(each), each]))];
    const written = marks.slice(0, data.labelsAtANote);
    const text = this.labelAt(occurrences[0], written.map(([mark]) => mark).join(" ").length);
    if (!text) return undefined;
    written.forEach(([mark, occurrence], index) => {
      add(text, "tspan", { fill: occurrence.pattern.colour }, index ? ` ${mark}` : mark);
    });
    if (marks.length > written.length) {
      add(text, "tspan", {}, "+");
      add(text, "title", {}, marks.map(([mark]) => mark).join(" "));
    }
    return [text, marks.map(([, occurrence]) => occurrence)];
  }

  /** A label at (x, y), or as much higher as clears the others. */
  freeLabel(x, y, letters, size) {
    const right = x + 0.65 * size * letters;
    const collides = ([from, to, at]) => from < right && x < to && Math.abs(y - at) < size;
    while (y > 2 * size && this.labelsPlaced.some(collides)) y -= size / 2;
    this.labelsPlaced.push([x, right, y]);
    return add(this.overlay, "text", { class: "label", x, y });
  }

  addBands(occurrences) {
    this.strips.replaceChildren();
    this.bands = new Map();
    const { x, width } = this.svg.viewBox.baseVal;
    for (const level of ["section", "theme"]) {
      const spans = [];
      for (const occurrence of occurrences.filter((each) => each.pattern.level === level)) {
        const boxes = this.boxesOf(occurrence.notes);
        if (!boxes.length) continue;
        const [from, , to] = boxes.reduce(joined).map((edge) => (100 * (edge - x)) / width);
        const room = 2.4 + 0.8 * occurrence.pattern.mark.length;
        spans.push([Math.min(from, 100 - room), Math.max(to, from + room), occurrence, to]);
      }
      spans.sort((a, b) => a[0] - b[0]);
      const strips = [];
      tiersOf(spans).forEach((tier, at) => {
        const [from, , occurrence, to] = spans[at];
        const { mark, colour } = occurrence.pattern;
        const lines = [occurrence.notes[0], occurrence.notes.at(-1)].map((n) => this.line.sheet.linesOf(n));
        const [continued, continuing] = lines.map((own) => !own.includes(this.line));
        const style = `left: ${from}%; width: ${to - from}%; --colour: ${colour}`;
        const attributes = { class: `band ${level}`, style, title: occurrence.text, tabindex: -1 };
        strips[tier] ??= add(this.strips, "div", { class: "bands" });
        const band = add(strips[tier], "button", attributes, continued ? `(${mark})` : mark);
        band.classList.toggle("continued", continued);
        band.classList.toggle("continuing", continuing);
        targets.set(band, occurrence);
        this.bands.set(occurrence, band);
      });
    }
  }

  /** Shade the current occurrence, or the preview. */
  mark() {
    this.halo?.remove();
    const passage = state.preview ?? state.current;
    for (const [occurrence, band] of this.bands) band.classList.toggle("current", occurrence === state.current);
    if (passage?.pattern.panel !== this.panel) return;
    const boxes = this.boxesOf(passage.notes);
    if (!boxes.length) return;
    const pad = this.svg.viewBox.baseVal.width / 160;
    const style = `--colour: ${passage.pattern.colour}`;
    this.halo = add(this.svg, "rect", { class: "halo", style, rx: pad, ...padded(boxes.reduce(joined), pad) });
  }

  highlight() {
    for (const [name, rows] of highlights) {
      for (const [shape, notes] of this.notesAt) {
        shape.classList.toggle(name, notes.some((note) => rows.has(data.rowOfNote[note])));
      }
    }
  }

  /** A function from a box in the SVG's units to one in the window's. */
  toWindow() {
    const [frame, { x, y, width }] = [this.svg.getBoundingClientRect(), this.svg.viewBox.baseVal];
    const scale = frame.width / width;
    return (box) => box.map((edge, side) => (side % 2 ? frame.top + (edge - y) * scale : frame.left + (edge - x) * scale));
  }

  /** The shapes whose boxes meet a box in the window, nearest to its middle first. */
  shapesIn([left, top, right, bottom]) {
    const [inWindow, found] = [this.toWindow(), []];
    for (const shape of this.notesAt.keys()) {
      const [a, b, c, d] = inWindow(this.boxOf(shape) ?? []);
      if (!(a <= right && c >= left && b <= bottom && d >= top)) continue;
      found.push([Math.hypot(a + c - left - right, b + d - top - bottom), shape]);
    }
    return found.sort((one, other) => one[0] - other[0]).map(([, shape]) => shape);
  }
}

function addRing(parent, box) {
  const place = padded(box, 0.4 * (box[3] - box[1]));
  add(parent, "rect", { class: "ring", rx: place.height / 2, ...place });
}
