// A card for each pattern.

function drawCards() {
  const list = $(".cards");
  const focused = list.contains(document.activeElement);
  const onPage = redraw(list, (draft) => data.panels.forEach((panel) => drawPanel(draft, panel)));
  for (const pattern of patterns) {
    pattern.card = onPage(pattern.card);
    targets.set(pattern.card, prototypeOf(pattern));
  }
  $(".summary").textContent = data.panels.length > 1 ? "" : data.panels[0].summary;
  drawExamples();
  markCards();
  if (focused && !list.contains(document.activeElement)) focusCard();
}

function drawPanel(list, panel) {
  if (data.panels.length > 1) add(add(list, "h2", { class: "result" }, panel.name), "small", {}, panel.summary);
  for (const remark of panel.remarks) add(list, "p", { class: "remark" }, remark);
  if (!panel.patterns.length) add(list, "p", { class: "remark" }, "Nothing was found to colour.");
  panel.patterns.forEach((pattern, at) => {
    if (pattern.level !== panel.patterns[at - 1]?.level) add(list, "h2", {}, `${pattern.level}s`);
    drawCard(list, pattern);
  });
}

function drawCard(list, pattern) {
  const { label, name, comment, colour, confidence, status, panel } = pattern;
  const attributes = { class: "card", "data-panel": panel, "data-label": label, style: `--colour: ${colour}` };
  const card = (pattern.card = add(list, "div", attributes));
  const line = (kind, text) => text && add(card, "p", { class: kind }, text);

  const head = add(card, "button", { class: "card-head" });
  add(head, "span", { class: "chip" }, label);
  if (name) add(head, "strong", { class: "name" }, name);
  add(head, "span", { class: "count" });
  if (status !== "found") add(head, "span", { class: "confidence" }, status);
  else if (confidence !== null) {
    const rating = add(head, "span", { class: "confidence", title: "Confidence" });
    add(rating, "span", {}, "confidence ");
    rating.append(confidence.toFixed(2));
  }
  line("comment", comment);
  add(card, "div", { class: "prototype" });
  line("forms", pattern.forms && (data.visible ? "In these bars: " : "") + pattern.forms);
  const { rows, place } = prototypeOf(pattern);
  const within = pattern.within.length ? ` · within ${pattern.within.join(", ")}` : "";
  line("where", `${counted(rows.length, "note")} from ${place}${within}`);
  const inner = data.panels[panel].patterns.filter((each) => each.within.includes(label));
  line("contains", inner.length && `Contains ${inner.map((each) => each.mark).join(", ")}`);
  for (const relation of pattern.related) line("related", `${label} is ${/^\w+$/.test(relation) ? "the same as " : ""}${relation}`);
  for (const variant of pattern.variants) {
    const button = add(card, "button", { class: "variant", title: "Go to this variant's model", value: variant.model });
    add(button, "b", {}, variant.label);
    button.append(` ${variant.count} × ${variant.names}`);
  }
  if (pattern.occurrences.some((each) => each.differing.length)) line("ring-key", "Ringed notes differ from the prototype");
}

$(".cards").addEventListener("click", ({ target }) => {
  const [{ pattern } = {}, variant] = [targets.get(target.closest(".card")), target.closest(".variant")];
  if (variant) choose(pattern.occurrences[variant.value]);
  else if (pattern) toggle(pattern);
});

/** Pictures outlast their cards, so that an edit need not draw them again. */
let pictures = new Map();

function drawExamples() {
  const kept = new Map();
  for (const pattern of patterns) {
    const [holder, example] = [pattern.card.querySelector(".prototype"), drawn.examples.get(pattern.exampleKey)];
    const key = `${pattern.panel} ${pattern.label} ${pattern.exampleKey} ${Boolean(example)}`;
    const picture = pictures.get(key) ?? add(holder, "div");
    if (!picture.hasChildNodes() && example) drawExample(picture, example, prototypeOf(pattern).rows.length);
    else if (!picture.hasChildNodes()) drawThumbnail(picture, prototypeOf(pattern));
    if (holder.firstChild !== picture) holder.replaceChildren(picture);
    kept.set(key, picture);
  }
  pictures = kept;
  fetchDrawn("examples", patterns.map((pattern) => pattern.exampleKey), drawExamples);
}

function drawExample(holder, { systems, count }, whole) {
  for (const system of systems) addEngraving(holder, system);
  if (count < whole) add(holder, "p", { class: "cut" }, `… the first ${count} of ${whole} notes`);
}

/** The prototype in miniature, for a card that has no engraving. */
function drawThumbnail(holder, { rows, start, end }) {
  const pitches = rows.map((row) => data.pitch[row]);
  const [low, high] = [least(pitches), most(pitches)];
  const [height, width] = [Math.max(high - low + 1, 10), Math.max(end - start, 4)];
  const frame = { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none" };
  const svg = add(holder, "svg", { class: "thumbnail", "aria-hidden": true, ...frame });
  for (const row of rows) {
    const y = (height - 1 + high + low) / 2 - data.pitch[row];
    add(svg, "rect", { x: data.onset[row] - start, y, width: 0.92 * data.duration[row], height: 1 });
  }
}

let lastChosen;

/** Tab reaches one card: the chosen one, or the last that was. Up and down reach the others. */
function cardInTabOrder() {
  const isSame = ({ label, panel }) => label === lastChosen?.label && panel === lastChosen.panel;
  return (patterns.find(isSame) ?? patterns[0])?.card;
}

function focusCard() {
  cardInTabOrder()?.querySelector(".card-head").focus({ preventScroll: true });
}

function markCards() {
  lastChosen = state.current?.pattern ?? lastChosen;
  const reachable = cardInTabOrder();
  for (const pattern of patterns) {
    const { card, count } = pattern;
    const [isChosen, hidden] = [pattern === state.current?.pattern, pattern.occurrences.length - closeOnes(pattern).length];
    card.classList.toggle("chosen", isChosen);
    card.querySelector(".card-head").setAttribute("aria-pressed", isChosen);
    const [tally, words] = [card.querySelector(".count"), hidden ? `${count - hidden} of ${count} shown` : counted(count, "occurrence")];
    if (tally.textContent !== words) tally.textContent = words;
    for (const button of card.querySelectorAll(".card-head, .variant")) button.tabIndex = card === reachable ? 0 : -1;
  }
}
