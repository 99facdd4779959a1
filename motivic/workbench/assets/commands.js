// What a person can do. `mode` says when a command is offered, and `can` whether it would work.
// `keys` are KeyboardEvent keys, and the first is shown on the button.

const chosen = () => report.current?.pattern;
const modeNow = () => (finding.label ? "finding" : selection.isOn ? "selecting" : report.current ? "chosen" : "idle");
const isPrototype = (occurrence) => occurrence.pattern.occurrences[occurrence.pattern.prototype] === occurrence;
const hasOthers = () => report.patterns.length > 1;
const firstMade = ({ made }) => made[0];

// An edit of the motif or occurrence that is chosen when its turn comes.
const onMotif = (task) => () => link.run(() => chosen() && task(chosen(), { motif: chosen().label }));
const onOccurrence = (task) => () =>
  link.run(() => report.current && task({ motif: chosen().label, occurrence: [...report.current.rows] }, report.current));
const moveEnd = (action, end) => onOccurrence((which) => link.edit(action, { ...which, end }));

function chooseNotes(label, rows) {
  const occurrences = report.find(label)?.pattern.occurrences ?? [];
  const found = occurrences.find((each) => String(each.rows) === String(rows));
  if (found) report.choose(found);
}

// Judging one occurrence leads on to the next.
const judge = (action) =>
  onOccurrence(async (which, occurrence) => {
    const { occurrences } = occurrence.pattern;
    const at = occurrences.indexOf(occurrence);
    const next = occurrences[at + 1] ?? (action === "reject" ? occurrences[at - 1] : undefined);
    await link.edit(action, which);
    if (next) chooseNotes(which.motif, next.rows);
  });

// The cards are grouped by level, so a motif changes places with its neighbour there.
function cardBeside(step) {
  const peers = report.patterns.filter((pattern) => pattern.level === chosen().level);
  return peers[peers.indexOf(chosen()) + step];
}
const reorder = (step) =>
  onMotif((_, which) => cardBeside(step) && link.edit("reorder", { ...which, position: link.state.order.indexOf(cardBeside(step).label) }));

const stepBack = (action) => () =>
  link.run(async () => {
    const before = link.state.order;
    if (!link.state[action]) return;
    finding.proposal = undefined;
    await link.edit(action, {}, ({ order }) => order.find((label) => !before.includes(label)));
    if (finding.label && report.find(finding.label)) return finding.next();
    finding.stop();
  });

const selected = () => [...selection.rows].sort((a, b) => a - b);

const commands = {
  undo: { text: "Undo", keys: ["Ctrl+z"], can: () => link.state.undo, run: stepBack("undo") },
  redo: { text: "Redo", keys: ["Ctrl+Shift+z", "Ctrl+y"], can: () => link.state.redo, run: stepBack("redo") },
  print: { text: "Print…", keys: ["Ctrl+p"], tip: "A handout, the score or a chart, as PDF or a picture", run: askPrint },
  select: {
    text: "New motif", keys: ["n"], mode: ["idle", "chosen"], run: selection.begin,
    tip: "Select notes, for a new motif or a further occurrence",
  },
  suggest: {
    text: "Suggest more motifs", keys: ["u"], tip: "Run discovery again; your work stays as it is",
    run: () => link.run(async () => {
      dock.say("Looking for more motifs…");
      const made = await link.edit("suggest", {}, firstMade);
      finding.stop();
      if (!made.length) dock.say("No further motif was found. Select notes to make your own.");
    }),
  },

  colour: {
    text: "Colour", keys: ["k"], mode: "chosen",
    run: onMotif(async (pattern, which) => {
      const colour = await askColour(pattern);
      if (colour) await link.edit("recolour", { ...which, colour });
    }),
  },
  rename: { text: "Rename", keys: ["r", "F2"], mode: "chosen", run: () => dock.name.select() },
  comment: {
    text: "Comment…", keys: ["c"], mode: "chosen",
    run: onMotif(async (pattern, which) => {
      const text = await askComment(pattern);
      if (text !== undefined) await link.edit("comment", { ...which, text });
    }),
  },
  find: {
    text: "Find more like these", keys: ["f"], mode: "chosen", primary: true, run: onMotif(finding.start),
    tip: "Proposes further occurrences one by one, and learns from your answers",
  },
  split: {
    text: "Split…", keys: ["s"], mode: "chosen", tip: "Make a variant, or the inversions, a motif of their own",
    run: onMotif(async (pattern, which) => {
      const groups = await link.ask("groups", which);
      if (!groups.length) return dock.say(`${titleOf(pattern)} has only one form, so there is no variant to split off.`);
      const options = groups.map(({ name, count, example, bar }) =>
        option(name, make("b", {}, /\d/.test(name) ? `Variant ${name}` : `All ${name}`), aside(`${counted(count, "occurrence")}, as in bar ${bar}: ${example}`)));
      const group = await ask(`Split off from ${titleOf(pattern)}`, [make("div", { className: "options" }, ...options)]);
      if (!group) return;
      await link.edit("split", { ...which, group }, firstMade);
      dock.offerName();
    }),
  },
  merge: {
    text: "Merge…", keys: ["j"], mode: "chosen", can: hasOthers, tip: "Join it to another motif",
    run: onMotif(async (pattern, which) => {
      const into = await askMotif(`Merge ${titleOf(pattern)} into`, pattern);
      if (into) await link.edit("merge", { ...which, into }, firstMade);
    }),
  },
  up: { text: "↑", name: "Move up the list", keys: ["Shift+ArrowUp"], mode: "chosen", can: () => cardBeside(-1), run: reorder(-1) },
  down: { text: "↓", name: "Move down the list", keys: ["Shift+ArrowDown"], mode: "chosen", can: () => cardBeside(1), run: reorder(1) },
  remove: {
    text: "Delete", name: "Delete motif", keys: ["d"], mode: "chosen", tip: "Delete the whole motif; it is not suggested again",
    run: onMotif((_, which) => {
      const next = cardBeside(1) ?? cardBeside(-1);
      return link.edit("delete", which, () => next?.label);
    }),
  },

  confirm: { text: "Confirm", keys: ["y"], mode: "chosen", tip: "Yes, this is an occurrence", run: judge("confirm") },
  reject: { text: "Reject", keys: ["x", "Delete", "Backspace"], mode: "chosen", tip: "No, this is not one", run: judge("reject") },
  move: {
    text: "Move…", keys: ["m"], mode: "chosen", can: hasOthers, tip: "Give this occurrence to another motif",
    run: onOccurrence(async (which, occurrence) => {
      const to = await askMotif("Move this occurrence to", occurrence.pattern);
      if (to) chooseNotes(...(await link.edit("move", { ...which, to })), which.occurrence);
    }),
  },
  prototype: {
    text: "Make prototype", keys: ["t"], mode: "chosen", can: () => !isPrototype(report.current),
    tip: "Compare the other occurrences with this one", run: onOccurrence((which) => link.edit("make_prototype", which)),
  },
  earlier: { text: "Extend", name: "Extend the start by a note", keys: ["1"], mode: "chosen", run: moveEnd("extend", "start") },
  later: { text: "Trim", name: "Trim the first note", keys: ["2"], mode: "chosen", run: moveEnd("trim", "start") },
  shorter: { text: "Trim", name: "Trim the last note", keys: ["3"], mode: "chosen", run: moveEnd("trim", "end") },
  longer: { text: "Extend", name: "Extend the end by a note", keys: ["4"], mode: "chosen", run: moveEnd("extend", "end") },
  alike: {
    text: "Change the others alike", keys: ["a"], mode: "chosen", primary: true, can: () => link.state.unlike[chosen().label],
    tip: "Trim or extend the other occurrences as you did the prototype", run: onMotif((_, which) => link.edit("follow_prototype", which)),
  },

  create: {
    text: "Make a motif", keys: ["Enter"], mode: "selecting", primary: true, can: () => selection.rows.size > 1,
    tip: "Its matches are found at once",
    run: () => link.run(async () => {
      if (!selection.isOn) return;
      await link.edit("create", { notes: selected() }, firstMade);
      selection.clear();
      dock.offerName();
    }),
  },
  add: {
    text: "Add to a motif…", keys: ["a"], mode: "selecting", can: () => selection.rows.size > 1 && report.patterns.length,
    run: () => link.run(async () => {
      const [motif, notes] = [await askMotif("Add these notes as an occurrence of", undefined, chosen()), selected()];
      if (!motif) return;
      await link.edit("add", { motif, notes });
      selection.clear();
      chooseNotes(motif, notes);
    }),
  },
  hear: {
    text: "Play", keys: ["p"], mode: ["selecting", "finding"], can: () => finding.proposal || selection.rows.size,
    run: () => report.play(finding.proposal?.rows ?? selected()),
  },
  cancel: { text: "Cancel", keys: ["Escape"], mode: "selecting", run: selection.clear },

  take: { text: "Take it", keys: ["y"], mode: "finding", primary: true, can: () => finding.proposal, run: () => finding.answer("confirm") },
  leave: { text: "Leave it", keys: ["n", "x"], mode: "finding", can: () => finding.proposal, run: () => finding.answer("reject") },
  finish: { text: "Done", keys: ["Escape"], mode: "finding", run: finding.stop },
};

const isOffered = (command) => !command.mode || command.mode.includes(modeNow());
const isPossible = (command) => isOffered(command) && Boolean(command.can?.() ?? true);

function pressKey(event) {
  if (event.altKey || (event.key === "Enter" && event.target.closest("button"))) return false;
  const isSign = event.key.length === 1 && !/[a-z]/i.test(event.key); // some keyboards shift their digits
  const held = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (event.shiftKey && !isSign ? "Shift+" : "");
  const key = held + (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  const command = Object.values(commands).find((each) => each.keys.includes(key) && isOffered(each));
  if (command && isPossible(command) && !event.repeat) command.run();
  const isHandled = Boolean(command) || (selection.isOn && selection.key(event));
  if (isHandled) event.preventDefault();
  return isHandled;
}
