// The buttons, keys and clicks.

const ZOOMS = { least: 1 / 8, most: 16 };
const CLICK_REACH = 4;
const [tempoBox, barBox, closenessSlider] = [".tempo", ".bar", ".closeness"].map((name) => $(`${name} input`));

/** The item `step` places on, going round; from nothing, the first or the last. */
function stepped(items, item, step) {
  return item ? items.at((items.indexOf(item) + step) % items.length) : items.at(Math.min(step, 0));
}

function stepOccurrence(step) {
  const pattern = state.current?.pattern ?? patterns[0];
  if (pattern) choose(stepped(closeOnes(pattern), state.current, step));
}

function stepPattern(step) {
  const inCards = $(".cards").contains(document.activeElement);
  if (patterns.length) choose(prototypeOf(stepped(patterns, state.current?.pattern, step)));
  if (inCards) focusCard();
}

function zoom(factor) {
  keepingPlace(() => {
    state.zoom = clamp(state.zoom * factor, ZOOMS.least, ZOOMS.most);
    openView(state.view);
  });
}

function showView(view) {
  if (view === "chart" && !state.current) stepPattern(1);
  keepingPlace(() => openView(view));
}

function filter(closeness) {
  setCloseness(closeness);
  showChoice();
}

function hear(passage) {
  stopPlaying();
  settleTempo();
  play(passage, +tempoBox.value, () => (button("play").textContent = "Play"));
  button("play").textContent = "Stop";
}

function settleTempo() {
  tempoBox.value = clamp(Math.round(+tempoBox.value || data.tempo), +tempoBox.min, +tempoBox.max);
}

/** A number that is printed twice, as in a repeat, leads to its first bar. */
function goToTypedBar() {
  const distances = data.barNumber.map((number) => Math.abs(number - barBox.value));
  if (barBox.value) goToBar(distances.indexOf(least(distances)));
}

const actions = {
  previous: () => stepOccurrence(-1),
  next: () => stepOccurrence(1),
  play: () => (playing || !(state.preview ?? state.current) ? stopPlaying() : hear(state.preview ?? state.current)),
  all: () => choose(undefined),
  zoomIn: () => zoom(2),
  zoomOut: () => zoom(0.5),
  score: () => showView("score"),
  roll: () => showView("roll"),
  chart: () => showView("chart"),
};
const keys = {
  arrowleft: actions.previous,
  arrowright: actions.next,
  arrowup: () => stepPattern(-1),
  arrowdown: () => stepPattern(1),
  pageup: () => stage.scrollBy(0, -0.85 * stage.clientHeight),
  pagedown: () => stage.scrollBy(0, 0.85 * stage.clientHeight),
  escape: actions.all,
  p: actions.play,
  g: () => barBox.select(),
  v: () => showView(stepped(["score", "roll", "chart"], state.view, 1)),
  "+": actions.zoomIn,
  "=": actions.zoomIn,
  "-": actions.zoomOut,
  "[": () => filter(state.closeness - 0.05),
  "]": () => filter(state.closeness + 0.05),
};

function onKey(event) {
  const [key, { target }] = [event.key.toLowerCase(), event];
  const isOwnBox = [tempoBox, barBox].includes(target);
  if (event.defaultPrevented || $("dialog[open]")) return;
  if (isOwnBox && (key === "enter" || key === "escape")) {
    if (target === barBox && key === "enter") goToTypedBar();
    return stage.focus({ preventScroll: true });
  }
  if (isOwnBox ? !/^[a-z]$/.test(key) || event.ctrlKey || event.metaKey : isKeyOf(target, key)) return;
  if (hooks.key?.(event)) return event.preventDefault();
  // In the music, up and down scroll until something is chosen.
  const scrolls = target === stage && !state.current && /^arrow(up|down)$/.test(key);
  if (!keys[key] || scrolls || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[key]();
}

function isKeyOf(field, key) {
  return field === closenessSlider ? /^(arrow|page)/.test(key) : field.matches("input, textarea, select");
}

/** The note that was clicked, or is just beside the click, as in the hollow of a minim. */
function noteAt({ target, clientX: x, clientY: y }) {
  if (target.closest(".label, .band")) return [];
  const near = sheet()?.shapesIn([x - CLICK_REACH, y - CLICK_REACH, x + CLICK_REACH, y + CLICK_REACH]);
  const shape = target.closest(".note");
  return near?.find(([each]) => each === shape) ?? near?.[0] ?? [shape, notesAt(shape)];
}

function notesAt(element) {
  const { notes, row } = element?.closest("[data-notes], [data-row]")?.dataset ?? {};
  return notes?.split(" ").map(Number) ?? notesOfRow[row] ?? [];
}

stage.addEventListener("click", (event) => {
  const [shape, notes = []] = noteAt(event);
  if (hooks.click?.(event, rowsOf(notes))) return;
  const occurrence = [shape, ...event.composedPath()].map((each) => targets.get(each)).find(Boolean);
  if (occurrence && occurrence !== state.preview) choose(occurrence);
});
for (const [name, action] of Object.entries(actions)) button(name).addEventListener("click", action);
document.addEventListener("keydown", onKey);
tempoBox.addEventListener("change", settleTempo);
barBox.addEventListener("change", goToTypedBar);
closenessSlider.addEventListener("input", () => filter(+closenessSlider.value));
addEventListener("resize", () => openView(state.view));
addEventListener("beforeprint", () => sheet()?.drawAll());
