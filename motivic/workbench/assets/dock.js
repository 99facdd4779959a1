// The controls: a few that are always there, and under the score those for what is chosen.

const KEY_NAMES = { Escape: "Esc", ArrowUp: "↑", ArrowDown: "↓" };
const STATUS_WORDS = { found: "This occurrence", confirmed: "✓ Confirmed", added: "✓ Added by you" };

const buttons = [];

function button(id) {
  const command = commands[id];
  const key = command.keys[0].replace(/\w+$/, (name) => KEY_NAMES[name] ?? (name[1] ? name : name.toUpperCase()));
  const element = make("button", { className: command.primary ? "tool primary" : "tool" }, command.text);
  if (!key.includes("+")) element.append(make("kbd", { ariaHidden: "true" }, key));
  element.dataset.command = id;
  if (command.name) element.ariaLabel = command.name;
  element.onclick = (event) => {
    if (event.detail) element.blur(); // after a mouse click, Enter belongs to the page again
    if (isPossible(command)) command.run();
  };
  buttons.push([element, command, key]);
  return element;
}

const row = (...children) => make("div", { className: "row" }, ...children);
const joined = (...ids) => make("span", { className: "joined" }, ...ids.map(button));
const quiet = (...children) => make("span", { className: "quiet" }, ...children);
const kbd = (name) => make("kbd", {}, name);

const dock = {
  name: make("input", { className: "name", placeholder: "Name this motif (R)", ariaLabel: "Name", maxLength: 200 }),
  message: make("p", { className: "message", role: "status" }),
  alarm: make("p", { className: "alarm", role: "alert", hidden: true }),
  saving: make("span", { className: "saving" }),
  advice: make("b"),
  label: make("span"),
  standing: make("span", { className: "standing" }),
  count: make("b", { ariaLive: "polite" }),
  question: make("span", { className: "question", ariaLive: "polite" }),

  build() {
    dock.colour = button("colour");
    dock.alike = button("alike");
    dock.panels = {
      idle: [
        row(dock.advice),
        row(quiet("To make your own, drag across some notes, or click the first and shift-click the last. By keyboard: ", kbd("↓"), " chooses a motif, ", kbd("N"), " selects notes.")),
      ],
      chosen: [
        row(dock.label, dock.name, dock.colour, button("comment"), button("find"), button("split"), button("merge"), joined("up", "down"), button("remove")),
        row(dock.standing, button("confirm"), button("reject"), button("move"), button("prototype"), quiet("Start"), joined("earlier", "later"), quiet("End"), joined("shorter", "longer")),
      ],
      selecting: [
        row(dock.count, button("create"), button("add"), button("hear"), button("cancel")),
        row(quiet("Click or drag to select; shift-click takes the voice up to there. Or move with ", kbd("←"), kbd("→"), kbd("↑"), kbd("↓"), " and select with ", kbd("Shift"), " + ", kbd("→"), " or ", kbd("Space"), ".")),
      ],
      finding: [
        row(dock.question),
        row(button("take"), button("leave"), button("hear"), button("finish"), quiet("The proposals learn from your answers.")),
      ],
    };
    const news = make("div", { className: "news" }, dock.message, dock.alike, dock.saving, joined("undo", "redo"));
    const element = make("section", { className: "dock", ariaLabel: "Editing" }, dock.alarm, news, ...Object.values(dock.panels).flat());
    report.scroller.after(element);
    document.querySelector("nav").prepend(make("div", { className: "makers" }, button("select"), button("suggest")));
    document.querySelector("header").append(button("print"));

    dock.name.onchange = () => {
      const [motif, name] = [dock.name.dataset.motif, dock.name.value];
      link.run(() => link.edit("rename", { motif, name }));
    };
    dock.name.onkeydown = (event) => {
      if (event.key === "Escape") dock.name.value = chosen()?.name ?? "";
      if (event.key === "Escape" || event.key === "Enter") dock.name.blur();
      event.stopPropagation();
    };
    dock.update();
  },

  update() {
    const [mode, pattern] = [modeNow(), chosen()];
    // A name that is being typed belongs to the motif that was chosen then.
    if (dock.name.dataset.motif !== pattern?.label) dock.name.blur();
    for (const [name, rows] of Object.entries(dock.panels)) for (const each of rows) each.hidden = name !== mode;
    for (const [element, command, key] of buttons) {
      element.ariaDisabled = !isPossible(command);
      element.title = `${link.state[element.dataset.command] || (command.tip ?? command.name ?? command.text)} (${key})`;
    }
    dock.advice.textContent = report.patterns.length
      ? "Click a motif on the left, or a coloured note, to name it and correct it."
      : "There are no motifs. Ask for suggestions on the left, or make one.";
    dock.alike.hidden = !isPossible(commands.alike);
    dock.count.textContent = selection.rows.size ? `${counted(selection.rows.size, "note")} selected` : "Select the notes";
    if (pattern) {
      dock.label.replaceChildren(chip(pattern));
      dock.colour.style.setProperty("--colour", pattern.colour);
      dock.standing.textContent = STATUS_WORDS[report.current.status];
      dock.name.dataset.motif = pattern.label;
      if (document.activeElement !== dock.name) dock.name.value = pattern.name;
    }
    const [asked, proposal] = [finding.label && report.find(finding.label)?.pattern, finding.proposal];
    if (!asked || !proposal) return dock.question.replaceChildren("Searching…");
    const how = `${proposal.place} · closeness ${proposal.closeness.toFixed(2)} · ${proposal.relation}`;
    dock.question.title = how;
    dock.question.replaceChildren(make("b", {}, "Are the pink notes an occurrence of ", chip(asked), asked.name && ` ${asked.name}`, "? "), how);
  },

  // A motif that has just been made waits for its name.
  offerName() {
    dock.update();
    dock.name.select();
  },

  say(text, kind = "") {
    dock.message.textContent = text;
    dock.message.className = `message ${kind}`;
  },

  showSaving() {
    if (dock.alarm.textContent !== link.trouble) dock.alarm.textContent = link.trouble;
    dock.alarm.hidden = !link.trouble;
    dock.saving.textContent = link.trouble ? "Not saving" : link.state.file ? `Saved in ${link.state.file}` : "";
    document.body.dataset.busy = link.waiting > 0;
  },
};

dock.build();
Object.assign(report.hooks, {
  key: pressKey,
  click: selection.click,
  choice(occurrence) {
    if (finding.proposal || occurrence?.pattern.label !== finding.label) finding.stop();
    dock.update();
  },
});
report.scroller.addEventListener("pointerdown", selection.drag);
link.run(async () => {
  [selection.neighbours] = await Promise.all([link.ask("neighbours"), link.refresh()]);
  link.watch();
});
