// Elements and dialogs. Users' words only ever go in as text nodes.

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

function chip(pattern) {
  const element = make("span", { className: "chip" }, pattern.label);
  element.style.setProperty("--colour", pattern.colour);
  return element;
}

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const titleOf = (pattern) => pattern.name || pattern.label;

// Resolves to the value of the button that closed it, or to "". It covers the page and keeps the
// focus by itself, since `showModal` has the browser restyle every note on opening and on closing.
function ask(heading, contents, ...buttons) {
  const cancel = make("button", { type: "button", className: "tool" }, "Cancel");
  const form = make("form", { method: "dialog" }, make("h3", {}, heading), ...contents, make("footer", {}, ...buttons, cancel));
  const dialog = make("dialog", { className: "ask", ariaLabel: heading, ariaModal: "true", tabIndex: -1 }, form);
  cancel.onclick = () => dialog.close("");
  dialog.onkeydown = (event) => {
    event.stopPropagation();
    if (event.key === "Escape") dialog.close("");
    const options = [...dialog.querySelectorAll(".option, .swatch")];
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    const at = options.indexOf(event.target);
    if (step && at >= 0) {
      event.preventDefault();
      options.at((at + step) % options.length).focus();
    }
  };
  const keepFocus = ({ target, relatedTarget }) => {
    if (dialog.open && !dialog.contains(target)) (dialog.contains(relatedTarget) ? cancel : dialog).focus();
  };
  addEventListener("focusin", keepFocus);
  document.body.append(dialog);
  dialog.show();
  return new Promise((resolve) => {
    form.onsubmit = ({ submitter }) => resolve(submitter.value); // a frame sooner than on closing
    dialog.onclose = () => {
      removeEventListener("focusin", keepFocus);
      dialog.remove();
      resolve(dialog.returnValue);
    };
  });
}

const option = (value, ...children) => make("button", { className: "option", value }, ...children);
const submit = (text) => make("button", { className: "tool primary", value: "yes" }, text);
const aside = (text) => make("small", {}, text);

function askMotif(heading, except, likeliest) {
  const options = report.patterns
    .filter((pattern) => pattern.label !== except?.label)
    .map((pattern) => option(pattern.label, chip(pattern), pattern.name, aside(counted(pattern.occurrences.length, "occurrence"))));
  for (const each of options) each.autofocus = each.value === likeliest?.label;
  return ask(heading, [make("div", { className: "options" }, ...options)]);
}

const COLOURS = {
  blue: "#0072b2", vermilion: "#d55e00", green: "#009e73", purple: "#aa4499", amber: "#b07a00",
  indigo: "#332288", sky: "#2e93c9", wine: "#882255", red: "#cc2233", olive: "#77771a",
};

async function askColour(pattern) {
  const swatches = Object.entries(COLOURS).map(([name, value]) => {
    const owner = report.patterns.find((each) => each.colour === value);
    const swatch = make("button", { className: "swatch", value, title: name, ariaLabel: name }, owner?.label);
    swatch.style.setProperty("--colour", value);
    swatch.autofocus = value === pattern.colour;
    return swatch;
  });
  const other = make("input", { type: "color", value: pattern.colour });
  other.onchange = () => other.closest("dialog").close(other.value);
  const contents = [make("div", { className: "swatches" }, ...swatches), make("label", {}, "Another colour", other)];
  return ask(`Colour of ${titleOf(pattern)}`, contents);
}

async function askComment(pattern) {
  const text = make("textarea", { value: pattern.comment, rows: 5, maxLength: 10000, ariaLabel: "Comment" });
  const save = submit("Save");
  text.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && save.click());
  const answer = await ask(`Comment on ${titleOf(pattern)}`, [text, aside("It is shown on the motif’s card and in the handout.")], save);
  return answer ? text.value : undefined;
}

const FIGURES = {
  handout: ["Handout", "each motif with examples"],
  score: ["Score", "the music with brackets and labels"],
  chart: ["Chart", "occurrences one above another"],
  roll: ["Piano roll", "the whole piece at a glance"],
};
const lastPrinted = { figure: "handout", bars: "", caption: "", paper: "a4", format: "pdf" };

function askPrint() {
  const menu = (name, choices) =>
    make("select", { name }, ...choices.map(([value, text]) => new Option(text, value, false, value === lastPrinted[name])));
  const field = (text, control) => make("label", { className: "field" }, make("span", {}, text), control);
  const figures = Object.entries(FIGURES).map(([value, [name, meaning]]) =>
    make("label", {}, make("input", { type: "radio", name: "figure", value, checked: value === lastPrinted.figure }), name, aside(meaning)));
  // The motifs that a person has named are the ones that they care about.
  const named = report.patterns.some((pattern) => pattern.name);
  const motifs = report.patterns.map((pattern) =>
    make("label", {}, make("input", { type: "checkbox", name: "motifs", value: pattern.label, checked: !named || !!pattern.name }), chip(pattern), pattern.name));
  const [download, status] = [submit("Download"), make("p", { className: "problem", role: "status" })];
  download.onclick = async (event) => {
    event.preventDefault();
    const entries = new FormData(download.form);
    const wanted = { ...Object.fromEntries(entries), motifs: entries.getAll("motifs") };
    Object.assign(lastPrinted, wanted);
    if (motifs.length && !wanted.motifs.length) return void (status.textContent = "Tick at least one motif.");
    download.closest("dialog").focus();
    [download.disabled, download.textContent, status.textContent] = [true, "Engraving…", ""];
    try {
      await link.queue;
      const href = URL.createObjectURL(await (await link.request("print", wanted)).blob());
      const name = `${link.state.file.replace(/\.json$/i, "")}-${wanted.figure}.${wanted.format}`;
      make("a", { href, download: name }).click();
      download.closest("dialog").close();
      dock.say(`Downloaded ${name}.`);
    } catch (error) {
      [download.disabled, download.textContent, status.textContent] = [false, "Download", error.message];
      download.focus();
    }
  };
  ask("Print", [
    make("fieldset", { className: "figures", ariaLabel: "What to print" }, ...figures),
    make("fieldset", { className: "ticks", ariaLabel: "Motifs" }, ...motifs),
    field("Bars", make("input", { name: "bars", value: lastPrinted.bars, placeholder: "all, or such as 1-8, 17" })),
    field("Title", make("input", { name: "title", value: lastPrinted.title ?? document.querySelector("h1").textContent })),
    field("Caption", make("input", { name: "caption", value: lastPrinted.caption })),
    field("Format", menu("format", [["pdf", "PDF"], ["png", "PNG"], ["svg", "SVG"]])),
    field("Paper", menu("paper", [["a4", "A4"], ["letter", "US Letter"]])),
    status,
  ], download);
}
