// The engraved score, which comes in pieces.

const NOTEHEAD = { width: 230, halfHeight: 110 };
const SCORE_LABEL_SIZE = 310;
const SCORE_WIDTH = 25000;
const SMALLEST_LABEL_PIXELS = 10;
const PIXELS_FOR_A_STAFF_BAR = 16;

class ScoreSystem extends System {
  boxes = new Map();
  places = new Map();

  constructor(line, panel) {
    super(line, panel);
    this.svg = addEngraving(this.element, line);
    for (const shape of this.svg.querySelectorAll("[data-notes]")) {
      this.register(shape, shape.dataset.notes.split(" ").map(Number));
      if (panel) shape.removeAttribute("id");
    }
    for (const room of this.svg.querySelectorAll("[data-at]")) {
      const place = ["x", "y"].map((axis) => +room.querySelector("text")?.getAttribute(axis));
      for (const note of room.dataset.at.split(" ")) this.places.set(+note, place);
      room.remove();
    }
  }

  boxOf(shape) {
    if (!this.boxes.has(shape)) {
      const transform = shape.querySelector(":scope > use")?.getAttribute("transform");
      const [x, y] = transform?.match(/-?[\d.]+/g).map(Number) ?? [];
      const { width, halfHeight } = NOTEHEAD;
      this.boxes.set(shape, transform && [x, y - halfHeight, x + width, y + halfHeight]);
    }
    return this.boxes.get(shape);
  }

  /** In the room that was engraved for it; or, for an occurrence added since, over the staff. */
  labelAt({ anchor, notes }, letters) {
    if (this.places.has(anchor)) return this.freeLabel(...this.places.get(anchor), letters, SCORE_LABEL_SIZE);
    const [shape] = this.shapes.get(anchor);
    const [x, top] = this.boxOf(shape) ?? [];
    if (x === undefined) return undefined;
    const topLine = shape.closest(".staff")?.querySelector(":scope > path")?.getAttribute("d");
    const tops = [top, ...this.boxesOf(notes.slice(0, 3)).map((box) => box[1]), +topLine?.split(" ")[1] || top];
    return this.freeLabel(x, least(tops) - 140, letters, SCORE_LABEL_SIZE);
  }
}

class ScoreSheet extends Sheet {
  pieces = [];
  lost = 0;

  constructor(element, whenFailed) {
    super(element, ScoreSystem);
    this.whenFailed = whenFailed;
    new ResizeObserver(() => {
      const size = (SMALLEST_LABEL_PIXELS * SCORE_WIDTH) / (element.clientWidth || SCORE_WIDTH);
      element.style.setProperty("--label-size", `${Math.max(size, SCORE_LABEL_SIZE)}px`);
    }).observe(element);
  }

  load() {
    const waiting = add(this.element, "p", { class: "remark waiting" }, "Engraving the score…");
    withDrawing({ kind: "plan" }, ({ pieces, lost, error }) => {
      waiting.remove();
      if (error) return this.whenFailed(error);
      this.noteLoss(lost);
      this.pieces = pieces.map(({ notes, staffBars }, index) => {
        const style = `--height: ${staffBars * PIXELS_FOR_A_STAFF_BAR}px`;
        return { index, notes: new Set(notes), element: add(this.element, "div", { class: "piece", style }) };
      });
      if (stored) for (const piece of this.pieces) this.fetch(piece);
      else this.fetchNearest();
    });
  }

  /** The piece that is waited for, or else the nearest to the window; and so on until all are here. */
  fetchNearest() {
    const distance = ({ element }) => {
      const { top, bottom } = element.getBoundingClientRect();
      return Math.max(top - innerHeight / 2, innerHeight / 2 - bottom, 0);
    };
    const missing = this.pieces.filter((piece) => !piece.isHere).sort((a, b) => distance(a) - distance(b));
    const next = this.awaitedPiece() ?? missing[0];
    if (next) this.fetch(next);
  }

  fetch(piece) {
    withDrawing({ kind: "piece", index: piece.index }, ({ systems, lost, error }) => {
      if (error) return this.whenFailed(error);
      for (const system of systems) this.addLine(piece.element, { ...system, aspect: system.box[2] / system.box[3] });
      piece.isHere = true;
      if (!this.isLazy) this.drawAll();
      this.noteLoss(lost);
      if (this.awaited) this.whenLaidOut(...this.awaited);
      if (!stored) this.fetchNearest();
    });
  }

  noteLoss(notes) {
    if (!notes) return;
    this.lost += notes;
    this.remark ??= add($(".remarks"), "p", { class: "remark" });
    this.remark.textContent = `The engraving lacks ${counted(this.lost, "note")}; the piano roll has them all.`;
  }

  awaitedPiece() {
    return this.pieces.find((piece) => !piece.isHere && this.awaited?.[0].some((note) => piece.notes.has(note)));
  }

  whenLaidOut(notes, use) {
    this.awaited = [notes, use];
    const missing = this.awaitedPiece();
    if (missing && !this.element.hidden) missing.element.scrollIntoView();
    if (missing || !this.pieces.length) return;
    this.awaited = undefined;
    if (!this.element.hidden) use();
  }
}
