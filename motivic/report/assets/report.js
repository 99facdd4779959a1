// `window.report`, through which a script that is added to the page works it; and the start.

const passageOfRows = (rows) => passageOf(notesOf(rows));

window.report = {
  /**
   * Functions that a script may set:
   * - `draw(request)` gives a promise of `Page.drawing`'s answer. A live page needs it.
   * - `choice(occurrence)` is called once the choice or the patterns have changed.
   * - `key(event)` and `click(event, rows)` come before the page's own handling, and return true to
   *   stop it. Keys in text fields and dialogs, and clicks outside the music, are not passed.
   */
  hooks,
  /** Columns by Score row, in crotchets. */
  notes: { onset: data.onset, duration: data.duration, pitch: data.pitch, staff: data.staff },
  /** The element in which the music scrolls. */
  scroller: stage,
  /** As `motif_data` gives them, in card order. Each occurrence also has `rows` and `pattern`. */
  get patterns() {
    return patterns;
  },
  get current() {
    return state.current;
  },
  choose,
  /** A pattern's occurrence by its index in `Motif.occurrences`, or its prototype. */
  find(label, index) {
    const pattern = patterns.find((each) => each.label === label);
    return index === undefined ? pattern && prototypeOf(pattern) : pattern?.occurrences.find((each) => each.index === index);
  },
  /** Show new `motif_data` on the same engraving, keeping the place and the choice, or going to a `label`. */
  setMotifs: (panels, label) => setMotifs(panels, label && { label }),
  /** The rows of the note that an element belongs to. */
  rowsAt: (element) => rowsOf(notesAt(element)),
  /** The rows whose noteheads meet a rectangle in the window. */
  rowsIn({ left, top, right, bottom }) {
    const notes = sheet()?.shapesIn([left, top, right, bottom]).flatMap(([, own]) => own) ?? [];
    return rowsOf(notes).sort((a, b) => a - b);
  },
  /** Give a class to the notes of these rows, and to no others. */
  highlight(name, rows) {
    highlights.set(name, new Set(rows));
    for (const system of allSystems()) system.highlight();
  },
  reveal: (rows) => reveal(notesOf(rows)),
  /** Colour, shade and reveal any rows, until the next choice or a call without rows. */
  preview(rows, colour = "#1f242b") {
    state.preview = rows?.length ? { ...passageOfRows(rows), pattern: { colour, panel: 0 } } : undefined;
    paint();
    for (const system of allSystems()) system.mark();
    writeStatus($(".status"));
    if (state.preview && state.view === "chart") openView("score");
    if (state.preview) reveal(state.preview.notes);
  },
  play: (rows) => hear(passageOfRows(rows)),
};

const { choice: remembered, ...settings } = history.state?.report ?? {};
Object.assign(state, settings);
tempoBox.value = data.tempo;
settleTempo();
setMotifs(data.panels, remembered);
openView(state.view);
score.load();
if (state.current) choose(state.current);
