// What is chosen, and the buttons and keys that change it.

const [scoreElement, rollElement] = document.querySelectorAll(".sheet");
const cards = [...document.querySelectorAll(".card")];
const button = (action) => document.querySelector(`[data-action="${action}"]`);
const patterns = cards.map(patternOf);
const engraved = scoreElement.children.length ? scoreSheets(scoreElement) : undefined;

let sheets;
let current;
let lineLength = usualLineLength();

/** Isolate an occurrence's pattern and go to it; or, given nothing, show every pattern. */
function choose(occurrence) {
  const changes = occurrence?.pattern !== current?.pattern;
  current = occurrence;
  stopPlaying();
  if (changes) for (const sheet of sheets) sheet.paint(current?.pattern);
  showChoice();
}

function toggle(pattern) {
  choose(pattern === current?.pattern ? undefined : pattern.occurrences[pattern.prototype]);
}

function showChoice() {
  const pattern = current?.pattern;
  cards.forEach((card, index) => card.setAttribute("aria-pressed", patterns[index] === pattern));
  markMap(current);
  const status = document.querySelector(".status");
  status.replaceChildren();
  if (current) {
    const { colour, occurrences } = pattern;
    add(status, "span", { class: "chip", style: `--colour: ${colour}` }, current.label);
    add(status, "strong", {}, `${occurrences.indexOf(current) + 1} of ${occurrences.length}`);
    status.append(` · ${current.text}`);
    if (current.closeness < 1) add(status, "small", {}, ` closeness\u00a0${current.closeness.toFixed(2)}`);
  } else if (patterns.length) {
    status.append("Choose a motif, or use the arrow keys.");
  }
  button("all").hidden = button("play").disabled = !current;
  const place = sheets.map((sheet) => sheet.mark(current)).find(Boolean);
  const { top, bottom } = place?.getBoundingClientRect() ?? {};
  if (top < 90 || bottom > innerHeight - 20) place.scrollIntoView({ block: "center" });
}

function showSheets(isRoll) {
  [scoreElement.hidden, rollElement.hidden] = [isRoll, !isRoll];
  document.querySelector(".zoom").hidden = !isRoll;
  button("score")?.setAttribute("aria-pressed", !isRoll);
  button("roll")?.setAttribute("aria-pressed", isRoll);
  sheets = isRoll ? rollSheets(rollElement.querySelector(".lines"), lineLength) : engraved;
  for (const sheet of sheets) sheet.paint(current?.pattern);
  showChoice();
}

/** The item `step` places on, going round; from nothing, the first or the last. */
function stepped(items, item, step) {
  return item ? items.at((items.indexOf(item) + step) % items.length) : items.at(Math.min(step, 0));
}

function stepOccurrence(step) {
  const pattern = current?.pattern ?? patterns[0];
  if (pattern) choose(stepped(pattern.occurrences, current, step));
}

function stepPattern(step) {
  const pattern = stepped(patterns, current?.pattern, step);
  cards[patterns.indexOf(pattern)].scrollIntoView({ block: "nearest" });
  choose(pattern.occurrences[pattern.prototype]);
}

function zoom(factor) {
  const whole = endOf(visibleRows.at(-1)) - data.onset[visibleRows[0]];
  if (rollElement.hidden || (factor > 1 ? lineLength > whole : lineLength <= 2)) return;
  lineLength *= factor;
  showSheets(true);
}

function playOrStop() {
  if (playing || !current) return stopPlaying();
  const tempo = document.querySelector(".tempo input");
  const crotchetsAMinute = Math.min(Math.max(+tempo.value || tempo.defaultValue, tempo.min), tempo.max);
  play(current, crotchetsAMinute, () => (button("play").textContent = "Play"));
  button("play").textContent = "Stop";
}

const actions = {
  previous: () => stepOccurrence(-1),
  next: () => stepOccurrence(1),
  play: playOrStop,
  all: () => choose(undefined),
  zoomIn: () => zoom(0.5),
  zoomOut: () => zoom(2),
  score: () => showSheets(false),
  roll: () => showSheets(true),
};
const keys = {
  ArrowLeft: actions.previous,
  ArrowRight: actions.next,
  Escape: actions.all,
  p: actions.play,
  P: actions.play,
  "+": actions.zoomIn,
  "=": actions.zoomIn,
  "-": actions.zoomOut,
};
// Until something is chosen, up and down are left to scroll the page.
const keysOnceChosen = { ArrowUp: () => stepPattern(-1), ArrowDown: () => stepPattern(1) };

for (const [name, action] of Object.entries(actions)) button(name)?.addEventListener("click", action);
document.addEventListener("keydown", (event) => {
  const action = keys[event.key] ?? (current && keysOnceChosen[event.key]);
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  action();
});
document.querySelector("main").addEventListener("click", ({ target }) => {
  const shape = target.closest(".coloured");
  if (shape) choose(sheets.map((sheet) => sheet.owners.get(shape)).find(Boolean));
});
cards.forEach((card, index) => {
  const [pattern, holder] = [patterns[index], card.querySelector(".prototype")];
  if (!holder.children.length) drawThumbnail(holder, pattern.occurrences[pattern.prototype]);
  card.addEventListener("click", ({ target }) => {
    const variant = target.closest(".variant");
    if (variant) choose(pattern.occurrences[variant.dataset.model]);
    else toggle(pattern);
  });
});
button("previous").disabled = button("next").disabled = !patterns.length;
drawMap();
showSheets(!engraved);
