// The map: a lane for each pattern, with a block for each occurrence.

const lanes = [...document.querySelectorAll(".lane")];

function drawMap() {
  const start = data.onset[visibleRows[0]];
  const length = most(visibleRows.map(endOf)) - start;
  const percent = (crotchets) => `${(100 * crotchets) / length}%`;

  for (const lane of lanes) {
    const pattern = patternOf(lane);
    const blocks = new Map();
    for (const occurrence of pattern.occurrences) {
      const [left, width] = [occurrence.start - start, occurrence.end - occurrence.start];
      const style = `left: ${percent(left)}; width: ${percent(width)}`;
      occurrence.block = add(lane.lastElementChild, "i", { style, title: occurrence.text });
      blocks.set(occurrence.block, occurrence);
    }
    lane.addEventListener("click", ({ target }) => {
      if (blocks.has(target)) choose(blocks.get(target));
      else toggle(pattern);
    });
  }

  const ruler = document.querySelector(".ruler .track");
  const [first, last] = [barAt(start), barAt(data.onset[visibleRows.at(-1)])];
  const every = 2 ** Math.max(Math.ceil(Math.log2((last - first + 1) / 18)), 0);
  const opening = data.barStart[first] < start - 1e-3 && first < last ? first + 1 : first;
  for (let bar = opening; bar <= last - (every >> 1); bar += every) {
    const style = `left: ${percent(Math.max(data.barStart[bar] - start, 0))}`;
    add(ruler, "i", { style }, data.barNumber[bar]);
  }
}

function markMap(occurrence) {
  const chosen = occurrence?.pattern;
  for (const lane of lanes) {
    const pattern = patternOf(lane);
    lane.classList.toggle("faded", pattern.panel === chosen?.panel && pattern !== chosen);
  }
  document.querySelector(".lane .current")?.classList.remove("current");
  occurrence?.block.classList.add("current");
}
