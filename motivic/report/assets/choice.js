// What is chosen and which view is open, and keeping the page in step with both.

const score = new ScoreSheet($(".score"), withoutScore);
let roll;
/** The note that the reader last went to, so that repeated zooming does not drift. */
let bookmark;

/** The open sheet; none in the chart. */
const sheet = () => ({ score, roll })[state.view];
const allSystems = () => [...score.systems, ...(roll?.systems ?? [])];
const button = (action) => $(`[data-action="${action}"]`);

/** Isolate an occurrence's pattern and go to it; or, given nothing, show every pattern. */
function choose(occurrence) {
  const changes = occurrence?.pattern !== state.current?.pattern || state.preview;
  Object.assign(state, { current: occurrence, preview: undefined });
  stopPlaying();
  if (occurrence && changes) sheet()?.leaveFor(occurrence.notes);
  if (occurrence && !isClose(occurrence)) setCloseness(Math.floor(20 * occurrence.closeness) / 20);
  else if (changes) paint();
  showChoice();
  if (changes) occurrence?.pattern.card.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (occurrence) reveal(occurrence.notes, occurrence.pattern.panel);
  else keepingPlace(() => sheet()?.element.style.removeProperty("--fit"));
}

function toggle(pattern) {
  choose(pattern === state.current?.pattern ? undefined : prototypeOf(pattern));
}

function reveal(notes, panel) {
  const open = sheet();
  open?.whenLaidOut(notes, () => open.reveal(notes, panel));
}

function paint() {
  planPainting();
  for (const system of allSystems()) system.paint();
}

function showChoice() {
  const { current } = state;
  const losesFocus = !current && [button("all"), button("play")].includes(document.activeElement);
  for (const system of allSystems()) system.mark();
  markCards();
  markMap();
  writeStatus($(".status"));
  if (state.view === "chart") drawChart();
  button("all").hidden = button("play").disabled = !current;
  button("previous").disabled = button("next").disabled = !patterns.length;
  if (losesFocus || document.activeElement.matches(".card-head")) focusCard();
  remember();
  hooks.choice?.(current);
}

function writeStatus(status) {
  const { current } = state;
  status.replaceChildren();
  if (!current) return patterns.length && add(status, "small", {}, "Choose a motif, or use the arrow keys.");
  if (state.preview) return status.append(`Bar ${data.barNumber[barAt(state.preview.start)]}: not yet an occurrence`);
  const { pattern } = current;
  const occurrences = closeOnes(pattern);
  if (data.panels.length > 1) status.append(`${data.panels[pattern.panel].name}: `);
  add(status, "span", { class: "chip", style: `--colour: ${pattern.colour}` }, current.label);
  status.append(pattern.name ? ` ${pattern.mark} · ` : " ");
  add(status, "strong", {}, `${occurrences.indexOf(current) + 1} of ${occurrences.length}`);
  status.append(` · ${current.text}`);
  if (current.closeness < 1) add(status, "small", {}, ` · closeness\u00a0${current.closeness.toFixed(2)}`);
  if (current.status !== "found") add(status, "small", {}, ` · ${current.status}`);
}

/** Make a change of layout, and stay at the same music. */
function keepingPlace(change) {
  const layout = () => [state.view, state.zoom, sheet()?.element.style.getPropertyValue("--fit")].join();
  const before = layout();
  const note = (bookmark = stage.scrollTop ? sheet()?.noteInView(bookmark) : undefined);
  const { top, bottom } = stage.getBoundingClientRect();
  const halos = [...(sheet()?.element.querySelectorAll(".halo") ?? [])].map((halo) => halo.getBoundingClientRect());
  const followsChoice = state.current && (!sheet() || halos.some((box) => box.bottom > top && box.top < bottom));
  change();
  const open = sheet();
  if (!open || before === layout()) return;
  if (followsChoice) reveal(state.current.notes, state.current.pattern.panel);
  else if (note !== undefined) open.whenLaidOut([note], () => open.scrollToLineOf(note));
}

function openView(view) {
  state.view = view === "score" && button("score").hidden ? "roll" : view;
  for (const [name, element] of Object.entries({ score: $(".score"), roll: $(".roll"), chart: paradigm })) {
    element.hidden = name !== state.view;
    button(name).setAttribute("aria-pressed", name === state.view);
  }
  stage.style.setProperty("--zoom", Math.sqrt(state.zoom));
  if (state.view === "roll" && (roll?.zoom !== state.zoom || Math.abs(roll.width - stage.clientWidth) > 100)) {
    roll?.observer.disconnect();
    roll = new RollSheet($(".roll .lines"));
  }
  if (state.view === "chart") drawChart();
  remember();
}

function withoutScore(error) {
  add($(".remarks"), "p", { class: "remark" }, `The piano roll stands in for the score: ${error}.`);
  button("score").hidden = true;
  openView(state.view);
}

function setCloseness(value) {
  state.closeness = Math.round(20 * clamp(value, 0, 1)) / 20;
  $(".closeness input").value = state.closeness;
  $(".closeness span").textContent = state.closeness ? `≥ ${state.closeness.toFixed(2)}` : "any";
  if (state.current && !isClose(state.current)) state.current = prototypeOf(state.current.pattern);
  drawMap();
  paint();
}

function goToBar(bar) {
  if (state.view === "chart") openView("score");
  const row = visibleRows.find((each) => data.onset[each] >= data.barStart[bar]) ?? visibleRows.at(-1);
  const [open, notes] = [sheet(), notesOfRow[row]];
  [bookmark] = notes;
  open.whenLaidOut(notes, () => {
    open.scrollToLineOf(notes[0]);
    const [[left] = []] = open.extentOf(notes, 0);
    if (left) stage.scrollBy(left - stage.getBoundingClientRect().left - 2 * MARGIN, 0);
  });
  $(".bar input").value = data.barNumber[bar];
}

/**
 * Take new patterns. The choice passes to the occurrence of its pattern that shares most notes;
 * or, given a label without rows, goes to that pattern's prototype.
 */
function setMotifs(panels, { label, panel = 0, rows } = choiceMade()) {
  adopt(panels);
  const [pattern, held] = [patterns.find((each) => each.label === label && each.panel === panel), new Set(rows)];
  if (pattern && !rows) {
    drawCards();
    drawMap();
    return choose(prototypeOf(pattern));
  }
  const shared = (each) => each.rows.filter((row) => held.has(row)).length / (each.rows.length + held.size);
  const nearness = (each) => shared(each) || -Math.abs(each.start - data.onset[rows[0]]);
  state.current = pattern?.occurrences.reduce((best, each) => (nearness(each) > nearness(best) ? each : best));
  drawCards();
  setCloseness(state.closeness);
  showChoice();
}

function choiceMade() {
  const { pattern, rows } = state.current ?? {};
  return { label: pattern?.label, panel: pattern?.panel, rows };
}

let remembering;

/** The tab's history keeps the choice through a reload. Browsers limit how often it may be set. */
function remember() {
  const { view, zoom, closeness } = state;
  clearTimeout(remembering);
  const save = () => history.replaceState({ ...history.state, report: { view, zoom, closeness, choice: choiceMade() } }, "");
  remembering = setTimeout(save, 200);
  window.onbeforeunload = () => void save();
}
