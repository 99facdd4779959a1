// Engraving comes with the file; or, in a live page, from `hooks.draw`.

const stored = JSON.parse($("script.drawings").textContent);
const drawn = { examples: new Map(), charts: new Map() };
const asked = new Set();

const hooksAreSet = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

/** Pass the answer to a request to `use`, at once if it is stored. It may be just an `error`. */
function withDrawing(request, use) {
  const take = (answer) => {
    if (answer.glyphs) addGlyphs(answer);
    use(answer);
  };
  if (stored) return take(stored.error ? stored : (stored[request.kind][request.index] ?? stored[request.kind]));
  hooksAreSet.then(() => hooks.draw(request)).then(take, () => use({ error: "Motivic did not answer" }));
}

function addGlyphs({ glyphs, font }) {
  const group = add($(".glyphs defs"), "g");
  const known = new Set([...$(".glyphs").querySelectorAll("[id]")].map((glyph) => glyph.id));
  group.innerHTML = glyphs;
  for (const glyph of [...group.children]) if (known.has(glyph.id)) glyph.remove();
  if (font && !$("style.font")) add(document.head, "style", { class: "font" }, font);
}

/** Fill `drawn[kind]` for the keys that were never asked for, and then call `done`. */
function fetchDrawn(kind, wanted, done) {
  const keys = wanted.filter((key) => !asked.has(key));
  if (!keys.length) return;
  for (const key of keys) asked.add(key);
  withDrawing({ kind, keys }, (answer) => {
    for (const key of keys) {
      const drawing = answer.drawn?.[key];
      if (drawing || stored || answer.error) drawn[kind].set(key, drawing);
      else asked.delete(key); // an edit overtook the request
    }
    done();
  });
}

function addEngraving(parent, { box, shapes }) {
  const svg = add(parent, "svg", { class: "engraving", viewBox: box.join(" "), "aria-hidden": true });
  svg.innerHTML = shapes;
  return svg;
}
