// One result drawn on lines of music. The score and the piano roll are both painted by this.

class Sheet {
  /**
   * `shapes` maps a note to its elements, and `labels` a note to the <text> over it. `boxOf` gives
   * a shape's left, top, right and bottom in its SVG's units.
   */
  constructor(panel, systems, shapes, labels, boxOf) {
    Object.assign(this, { panel, systems, shapes, labels, boxOf });
    this.owners = new Map();
    this.halos = [];
    this.rings = [];
    for (const level of ["section", "theme"]) this.addBands(level);
  }

  shapesOf(occurrence) {
    return occurrence.notes.flatMap((note) => this.shapes.get(note) ?? []);
  }

  /** The box round an occurrence in each system that it reaches. */
  boxesOf(occurrence) {
    const boxes = new Map();
    for (const shape of this.shapesOf(occurrence)) {
      const box = this.boxOf(shape);
      const known = boxes.get(shape.ownerSVGElement) ?? box;
      const joined = box?.map((edge, side) => (side < 2 ? Math.min : Math.max)(edge, known[side]));
      if (joined) boxes.set(shape.ownerSVGElement, joined);
    }
    return [...boxes];
  }

  addBands(level) {
    const strips = new Map();
    const patterns = this.panel.patterns.filter((each) => each.isBand && each.level === level);
    for (const occurrence of patterns.flatMap((pattern) => pattern.occurrences)) {
      const boxes = this.boxesOf(occurrence);
      boxes.forEach(([svg, [left, , right]], index) => {
        const { x, width } = svg.viewBox.baseVal;
        const [from, to] = [left, right].map((edge) => (100 * (edge - x)) / width);
        const isFree = (strip) => strip.spans.every(([a, b]) => b < from + 0.1 || a > to - 0.1);
        let strip = strips.get(svg)?.find(isFree);
        if (!strip) {
          strip = { element: add(svg.parentNode, "div", { class: "bands" }), spans: [] };
          svg.before(strip.element);
          append(strips, svg, strip);
        }
        strip.spans.push([from, to]);
        const { label, colour } = occurrence.pattern;
        const style = `left: ${from}%; width: ${to - from}%; --colour: ${colour}`;
        const attributes = { class: `band ${level}`, style, title: occurrence.text };
        const band = add(strip.element, "button", attributes, index ? `(${label})` : label);
        band.classList.toggle("continued", index > 0);
        band.classList.toggle("continuing", index < boxes.length - 1);
        band.addEventListener("click", () => choose(occurrence));
      });
    }
  }

  /** Colour and label one pattern; or, given another result's or none, all that are not bands. */
  paint(chosen) {
    const isolating = chosen?.panel === this.panel;
    const patterns = isolating ? [chosen] : this.panel.patterns.filter((each) => !each.isBand);
    for (const system of this.systems) system.classList.toggle("isolating", isolating);
    for (const shape of this.owners.keys()) {
      shape.style.color = "";
      shape.classList.remove("coloured");
    }
    this.owners.clear();
    const starting = new Map();
    for (const occurrence of patterns.flatMap((pattern) => pattern.occurrences)) {
      for (const shape of this.shapesOf(occurrence)) {
        if (this.owners.has(shape)) continue;
        this.owners.set(shape, occurrence);
        shape.style.color = occurrence.pattern.colour;
        shape.classList.add("coloured");
      }
      if (!occurrence.pattern.isBand) {
        const { label } = isolating ? occurrence : occurrence.pattern;
        const text = this.labels.get(occurrence.anchor);
        starting.set(text, (starting.get(text) ?? new Map()).set(label, occurrence.pattern.colour));
      }
    }
    for (const text of new Set(this.labels.values())) {
      writeLabel(text, [...(starting.get(text) ?? [])]);
    }
    this.ring(isolating ? chosen.occurrences.flatMap((each) => each.differing) : []);
  }

  /** Draw a ring round these notes, and no others. */
  ring(notes) {
    for (const ring of this.rings.splice(0)) ring.remove();
    for (const shape of new Set(notes.flatMap((note) => this.shapes.get(note)?.[0] ?? []))) {
      const box = this.boxOf(shape);
      if (!box) continue;
      const [left, top, right, bottom] = box;
      const pad = 0.4 * (bottom - top);
      const [width, height] = [right - left + 2 * pad, bottom - top + 2 * pad];
      const place = { x: left - pad, y: top - pad, width, height, rx: height / 2 };
      this.rings.push(add(shape.ownerSVGElement, "rect", { class: "ring", ...place }));
    }
  }

  /** Shade one occurrence, and return the shading of its start. */
  mark(occurrence) {
    for (const halo of this.halos.splice(0)) halo.remove();
    if (occurrence?.pattern.panel !== this.panel) return undefined;
    for (const [svg, [left, top, right, bottom]] of this.boxesOf(occurrence)) {
      const pad = svg.viewBox.baseVal.width / 160;
      const [width, height] = [right - left + 2 * pad, bottom - top + 2 * pad];
      const style = `--colour: ${occurrence.pattern.colour}`;
      const place = { x: left - pad, y: top - pad, width, height, rx: pad };
      this.halos.push(add(svg, "rect", { class: "halo", style, ...place }));
      svg.prepend(this.halos.at(-1));
    }
    return this.halos[0];
  }
}

/** Write pairs of a label and its colour. */
function writeLabel(text, labels) {
  text.replaceChildren();
  labels.slice(0, data.labelsAtANote).forEach(([label, colour], index) => {
    add(text, "tspan", { fill: colour }, index ? ` ${label}` : label);
  });
  if (labels.length > data.labelsAtANote) {
    add(text, "tspan", {}, "+");
    add(text, "title", {}, labels.map(([label]) => label).join(" "));
  }
}

const NOTEHEAD = { width: 230, halfHeight: 110 };

function noteheadBox(note) {
  const place = note.querySelector(":scope > use")?.transform.baseVal[0].matrix;
  const { width, halfHeight } = NOTEHEAD;
  return place && [place.e, place.f - halfHeight, place.e + width, place.f + halfHeight];
}

/** A sheet for each result, made by repeating each engraved system. */
function scoreSheets(container) {
  const drawings = [...container.querySelectorAll(".line")].map((line) => {
    const svg = line.querySelector("svg");
    line.replaceChildren();
    return { line, svg };
  });
  return data.panels.map((panel, number) => {
    const [shapes, labels] = [new Map(), new Map()];
    const systems = drawings.map(({ line, svg }) => {
      const own = number ? svg.cloneNode(true) : svg;
      const system = addSystem(line, panel);
      system.append(own);
      for (const shape of own.querySelectorAll("[data-notes]")) {
        for (const note of shape.dataset.notes.split(" ")) append(shapes, +note, shape);
      }
      for (const label of own.querySelectorAll("[data-at]")) {
        const text = label.querySelector("text");
        text.removeAttribute("font-size");
        for (const note of label.dataset.at.split(" ")) labels.set(+note, text);
      }
      if (number) for (const copy of own.querySelectorAll("[id]")) copy.removeAttribute("id");
      return system;
    });
    return new Sheet(panel, systems, shapes, labels, noteheadBox);
  });
}
