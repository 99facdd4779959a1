// Lines of music, in the score or the piano roll. Of a long piece, only those near the window are drawn.

const stage = $(".stage");
const MOST_NOTES_DRAWN_AT_ONCE = 2500;
const SMALLEST_FIT = 0.45;
const MARGIN = 28;

class Sheet {
  lines = [];
  linesOfNote = new Map();
  lineOfElement = new WeakMap();

  /** `Kind` is the subclass of System that draws a line. */
  constructor(element, Kind) {
    Object.assign(this, { element, Kind });
    this.isLazy = visibleRows.length > MOST_NOTES_DRAWN_AT_ONCE;
    const follow = (entries) => {
      for (const { target, isIntersecting } of entries) {
        const line = this.lineOfElement.get(target);
        if (isIntersecting) this.draw(line);
        else if (!element.closest("[hidden]")) this.erase(line);
      }
    };
    this.observer = new IntersectionObserver(follow, { root: stage, rootMargin: "120% 0px" });
  }

  /** A line has `notes`, and `aspect`: the width of its drawing over the height. */
  addLine(parent, line) {
    const style = `aspect-ratio: ${line.aspect / data.panels.length}`;
    Object.assign(line, { sheet: this, systems: [], element: add(parent, "div", { class: "line", style }) });
    this.lines.push(line);
    this.lineOfElement.set(line.element, line);
    for (const note of line.notes) append(this.linesOfNote, note, line);
    if (this.isLazy) this.observer.observe(line.element);
  }

  linesOf(note) {
    return this.linesOfNote.get(note) ?? [];
  }

  get systems() {
    return this.lines.flatMap((line) => line.systems);
  }

  draw(line) {
    if (line.systems.length) return;
    line.element.style.aspectRatio = "";
    line.systems = data.panels.map((_, panel) => new this.Kind(line, panel));
    for (const system of line.systems) {
      system.paint();
      system.mark();
    }
  }

  drawAll() {
    for (const line of this.lines) this.draw(line);
  }

  erase(line) {
    if (!line.systems.length) return;
    const { width, height } = line.element.getBoundingClientRect();
    line.element.style.aspectRatio = width / height;
    line.element.replaceChildren();
    line.systems = [];
  }

  /** Before a jump to some distant notes: the lines that are left behind need not be coloured again. */
  leaveFor(notes) {
    if (!this.isLazy || this.linesOf(notes[0])[0]?.systems.length) return;
    for (const line of this.lines.filter((each) => each.systems.length)) {
      this.erase(line);
      this.observer.unobserve(line.element);
      this.observer.observe(line.element);
    }
  }

  /** The box in the window round some notes: their first line's part, and the whole. */
  extentOf(notes, panel) {
    const all = [...new Set(notes.flatMap((note) => this.linesOf(note)))];
    const boxes = [all[0], all.at(-1)].filter(Boolean).flatMap((line) => {
      this.draw(line);
      const system = line.systems[panel];
      const own = system.boxesOf(notes);
      return own.length ? [system.toWindow()(own.reduce(joined))] : [];
    });
    return boxes.length ? [boxes[0], boxes.reduce(joined)] : [];
  }

  /** Scroll some notes into view. If they do not fit, but would in smaller music, it shrinks. */
  reveal(notes, panel = 0) {
    const before = this.element.style.getPropertyValue("--fit");
    this.element.style.removeProperty("--fit");
    let [opening, whole] = this.extentOf(notes, panel);
    if (!whole) return;
    const room = stage.clientHeight - 2 * MARGIN;
    const fit = Math.min(room / (whole[3] - whole[1]), stage.clientWidth / (whole[2] - whole[0] + 1));
    if (fit < 1 && fit >= SMALLEST_FIT) this.element.style.setProperty("--fit", 0.95 * fit);
    if (before || fit < 1) [opening, whole] = this.extentOf(notes, panel);
    const frame = stage.getBoundingClientRect();
    const shift = (from, to, start, size) => {
      if (from >= start + MARGIN / 2 && to <= start + size - MARGIN / 2) return 0;
      return from - start - (to - from <= size ? (size - (to - from)) / 2 : MARGIN);
    };
    const [left, , right] = whole[2] - whole[0] <= stage.clientWidth ? whole : opening;
    stage.scrollBy(
      shift(left, right, frame.left, stage.clientWidth),
      shift(whole[1], whole[3], frame.top, stage.clientHeight),
    );
    // Lines that are drawn later, just above, would push the notes down.
    const [first, top] = [this.linesOf(notes[0])[0], stage.getBoundingClientRect().top];
    const place = first?.element.getBoundingClientRect().top;
    let above = first?.element;
    while ((above = above?.previousElementSibling) && above.getBoundingClientRect().bottom > top) {
      if (this.lineOfElement.has(above)) this.draw(this.lineOfElement.get(above));
    }
    if (first) stage.scrollBy(0, first.element.getBoundingClientRect().top - place);
  }

  linesIn(top, bottom) {
    return this.lines.filter(({ element }) => {
      const box = element.getBoundingClientRect();
      return box.bottom > top && box.top < bottom;
    });
  }

  /** The `preferred` note if it is on the line at the top of the window, or else that line's first. */
  noteInView(preferred) {
    const { top, bottom } = stage.getBoundingClientRect();
    const lines = this.linesIn(top + 2 * MARGIN, bottom);
    if (lines.length && this.linesOf(preferred).includes(lines[0])) return preferred;
    return lines.flatMap((line) => line.notes.find((note) => this.linesOf(note)[0] === line) ?? [])[0];
  }

  scrollToLineOf(note) {
    const [line] = this.linesOf(note);
    if (!line) return;
    this.draw(line);
    stage.scrollBy(0, line.element.getBoundingClientRect().top - stage.getBoundingClientRect().top - 4);
  }

  /** Call `use` once the lines of some notes exist. */
  whenLaidOut(notes, use) {
    use();
  }

  /** The shapes in a box in the window, each with its notes. */
  shapesIn(box) {
    const systems = this.linesIn(box[1], box[3]).flatMap((line) => line.systems);
    return systems.flatMap((system) => system.shapesIn(box).map((shape) => [shape, system.notesAt.get(shape)]));
  }
}
