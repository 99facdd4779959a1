// Selecting notes, by click, shift-click, drag or keyboard. Notes are rows of the score.

const DRAG_PIXELS = 6;

function leadsToOccurrence(row) {
  const coloured = report.current ? [report.current.pattern] : report.patterns.filter((pattern) => !pattern.isBand);
  const holdsIt = (occurrence) => occurrence.rows.includes(row);
  return !(report.current && holdsIt(report.current)) && coloured.some((pattern) => pattern.occurrences.some(holdsIt));
}

const selection = {
  rows: new Set(),
  isOn: false,
  anchor: undefined, // where a shift-click's passage starts
  cursor: undefined,
  neighbours: undefined, // for each row, the one before it and the one after it in its voice

  set(rows, cursor) {
    Object.assign(selection, { rows: new Set(rows), cursor, isOn: true });
    finding.stop();
    selection.show();
  },

  clear() {
    Object.assign(selection, { rows: new Set(), cursor: undefined, isOn: false });
    selection.show();
  },

  show() {
    report.highlight("selected", [...selection.rows]);
    report.highlight("cursor", selection.cursor === undefined ? [] : [selection.cursor]);
    dock.update();
  },

  // From the keyboard: at the chosen occurrence, or else at the top of the first chord in view.
  begin() {
    const { onset } = report.notes;
    const rows = report.current?.rows ?? report.rowsIn(report.scroller.getBoundingClientRect());
    const first = rows.reduce((a, b) => Math.min(a, b), rows[0] ?? 0);
    const top = Math.max(first, ...rows.filter((row) => onset[row] === onset[first]));
    document.activeElement?.blur();
    selection.anchor = top;
    selection.set([], top);
    report.reveal([top]);
  },

  toggle(row) {
    const rows = new Set(selection.rows);
    if (!rows.delete(row)) rows.add(row);
    selection.anchor = row;
    selection.set(rows, selection.cursor === undefined ? undefined : row);
  },

  // Along the voice of the earlier note.
  between(...ends) {
    const { onset } = report.notes;
    const [first, last] = ends.sort((a, b) => a - b);
    const rows = [first, last];
    for (let row = first; row >= 0 && onset[row] < onset[last]; row = selection.neighbours.end[row]) rows.push(row);
    return rows;
  },

  // The next note up or down among those that are sounding.
  across(row, direction) {
    const { onset, duration, pitch } = report.notes;
    const distance = (other) => direction * (pitch[other] - pitch[row]);
    const rows = [...onset.keys()].filter((other) => distance(other) > 0 && onset[other] < onset[row] + duration[row] && onset[other] + duration[other] > onset[row] + 1e-6);
    const late = (other) => Math.max(onset[other] - onset[row], 0);
    const beside = () => [...onset.keys()].find((other) => other > row && distance(other) > 0 && report.notes.staff[other] !== report.notes.staff[row]);
    return rows.sort((a, b) => late(a) - late(b) || distance(a) - distance(b))[0] ?? beside() ?? -1;
  },

  key(event) {
    const from = selection.cursor ?? selection.anchor ?? 0;
    const to = {
      ArrowLeft: () => selection.neighbours.start[from],
      ArrowRight: () => selection.neighbours.end[from],
      ArrowUp: () => selection.across(from, 1),
      ArrowDown: () => selection.across(from, -1),
    }[event.key]?.();
    if (to === undefined) {
      if (event.key !== " " || event.target.closest("button")) return false;
      selection.cursor = from;
      selection.toggle(from);
    } else if (to >= 0) {
      const rows = new Set(selection.rows);
      if (event.shiftKey && rows.has(to)) rows.delete(from);
      else if (event.shiftKey) rows.add(from).add(to);
      selection.anchor = to;
      selection.set(rows, to);
      report.reveal([to]);
    }
    return true;
  },

  // A first click on a coloured note chooses its occurrence, as in the report.
  click(event, [row]) {
    if (row === undefined) {
      if (!selection.isOn) return false;
      if (!event.shiftKey && selection.rows.size < 2 && selection.cursor === undefined) selection.clear();
    } else if (event.shiftKey && selection.anchor !== undefined) {
      selection.set([...selection.rows, ...selection.between(selection.anchor, row)]);
    } else if (selection.isOn || event.shiftKey || event.ctrlKey || event.metaKey || !leadsToOccurrence(row)) {
      selection.toggle(row);
    } else {
      selection.anchor = row;
      return false;
    }
    return true;
  },

  drag(down) {
    if (down.button || down.pointerType === "touch" || !down.target.closest("svg") || down.target.closest(".chart")) return;
    const kept = down.shiftKey || down.ctrlKey || down.metaKey ? [...selection.rows] : [];
    const [box, scrolled] = [make("div", { className: "marquee" }), report.scroller.scrollTop];
    const stop = new AbortController();
    const listen = (type, listener) => addEventListener(type, listener, { signal: stop.signal, capture: true });
    listen("pointermove", (move) => {
      if (!move.buttons) return; // the listeners outlast the release by a moment
      if (!box.isConnected && Math.hypot(move.x - down.x, move.y - down.y) < DRAG_PIXELS) return;
      const y = down.y + scrolled - report.scroller.scrollTop;
      const area = new DOMRect(down.x, y, move.x - down.x, move.y - y);
      const style = { left: area.left, top: area.top, width: Math.abs(area.width), height: Math.abs(area.height) };
      for (const [name, pixels] of Object.entries(style)) box.style[name] = `${pixels}px`;
      document.body.append(box);
      const rows = report.rowsIn(area);
      selection.anchor = rows.at(-1) ?? selection.anchor;
      selection.set([...kept, ...rows]);
    });
    listen("pointerdown", () => stop.abort());
    listen("click", (click) => box.isConnected && click.stopPropagation());
    for (const type of ["pointerup", "pointercancel"]) {
      listen(type, () => setTimeout(() => {
        if (box.isConnected && !selection.rows.size) selection.clear();
        box.remove();
        stop.abort();
      }));
    }
  },
};

// "Find more like these": one proposal at a time.
const finding = {
  label: undefined,
  proposal: undefined,
  taken: 0,

  start(pattern) {
    Object.assign(finding, { label: pattern.label, taken: 0 });
    return finding.next();
  },

  async next() {
    const { label } = finding;
    finding.proposal = undefined;
    dock.update();
    if (!label) return;
    const proposal = await link.ask("proposal", { motif: label }).catch((error) => {
      finding.stop();
      throw error;
    });
    if (finding.label !== label) return;
    if (!proposal) {
      finding.stop();
      return dock.say(`Nothing more is like it. You took ${counted(finding.taken, "proposal")}.`);
    }
    finding.proposal = proposal;
    report.preview(proposal.rows, report.find(label).pattern.colour);
    report.highlight("proposed", proposal.rows);
    dock.update();
  },

  // The proposal goes at once, so that a repeated key cannot answer one that nobody has seen.
  answer(action) {
    const { label, proposal } = finding;
    finding.proposal = undefined;
    finding.taken += action === "confirm";
    link.run(() => link.edit(action, { motif: label, occurrence: proposal.rows }).finally(finding.next));
  },

  stop() {
    if (!finding.label) return;
    Object.assign(finding, { label: undefined, proposal: undefined });
    report.preview();
    report.highlight("proposed", []);
    dock.update();
  },
};
