// The map: a lane for each pattern, with a block for each occurrence, over a ruler of bars.

const RULER_SPACING = 46;
const mapStart = data.onset[visibleRows[0]];
const mapLength = most(visibleRows.map(endOf)) - mapStart;
const ruler = $(".ruler .track");

function placeOnMap(start, end) {
  const percent = (crotchets) => `${(100 * crotchets) / mapLength}%`;
  return `left: ${percent(Math.max(start - mapStart, 0))};` + (end === undefined ? "" : `width: ${percent(end - start)};`);
}

function drawMap() {
  const onPage = redraw($(".lanes"), drawLanes);
  for (const pattern of patterns) {
    pattern.lane = onPage(pattern.lane);
    targets.set(pattern.lane, prototypeOf(pattern));
    const blocks = pattern.lane.querySelectorAll("i");
    closeOnes(pattern).forEach((occurrence, at) => targets.set((occurrence.block = blocks[at]), occurrence));
  }
}

function drawLanes(lanes) {
  for (const panel of data.panels.filter((each) => each.patterns.length)) {
    if (data.panels.length > 1) add(lanes, "h2", { class: "result" }, panel.name);
    for (const level of ["section", "theme", "motif"]) {
      panel.patterns.filter((each) => each.level === level).forEach((pattern, at) => {
        drawLane(add(lanes, "div", { class: at ? "lane" : "lane first" }), pattern);
      });
    }
  }
}

function drawLane(lane, pattern) {
  const { label, name, colour, panel } = pattern;
  Object.assign(lane.dataset, { panel, label });
  lane.title = `${label} ${name}`.trim();
  lane.style.setProperty("--colour", colour);
  add(lane, "span", {}, label);
  const track = add(lane, "div", { class: "track" });
  for (const [from, to] of gaps) add(track, "b", { style: placeOnMap(from, to), title: "These bars are not shown" });
  // Blocks that overlap share the lane's height, so that each can be seen and clicked.
  const occurrences = closeOnes(pattern);
  const tiers = tiersOf(occurrences.map(({ start, end }) => [start, Math.max(end, start + mapLength / 900)]));
  const share = 100 / (most(tiers) + 1);
  occurrences.forEach((occurrence, at) => {
    const style = `${placeOnMap(occurrence.start, occurrence.end)} top: ${tiers[at] * share}%; height: ${share}%`;
    add(track, "i", { style, title: `${label}, ${occurrence.text}` });
  });
  pattern.lane = lane;
}

function drawRuler() {
  ruler.replaceChildren();
  const pixels = ruler.clientWidth / mapLength;
  const [first, last] = [barAt(mapStart), barAt(data.onset[visibleRows.at(-1)])];
  const every = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((bars) => (bars * ruler.clientWidth) / (last - first + 1) >= RULER_SPACING);
  let numbered = -Infinity;
  for (let bar = first; bar <= last; bar++) {
    const at = Math.max(data.barStart[bar] - mapStart, 0) * pixels;
    const isRound = bar === first || data.barNumber[bar] % (every ?? 1000) === 0;
    if (!isRound || at - numbered < RULER_SPACING / 2 || at > ruler.clientWidth - 22) continue;
    numbered = at;
    add(ruler, "i", { style: placeOnMap(data.barStart[bar]) }, data.barNumber[bar]);
  }
}

function markMap() {
  const chosen = state.current?.pattern;
  for (const pattern of patterns) {
    pattern.lane.classList.toggle("faded", pattern.panel === chosen?.panel && pattern !== chosen);
    pattern.lane.classList.toggle("chosen", pattern === chosen);
  }
  $(".lane .current")?.classList.remove("current");
  state.current?.block?.classList.add("current");
  chosen?.lane.scrollIntoView({ block: "nearest" });
}

$(".lanes").addEventListener("click", ({ target }) => {
  const lane = target.closest(".lane");
  if (target.matches("i")) choose(targets.get(target));
  else if (lane) toggle(targets.get(lane).pattern);
});
ruler.addEventListener("click", ({ clientX }) => {
  const { left, width } = ruler.getBoundingClientRect();
  goToBar(barAt(mapStart + (mapLength * (clientX - left + 1)) / width));
});
new ResizeObserver(drawRuler).observe(ruler);
