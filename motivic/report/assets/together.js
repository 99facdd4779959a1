// Opens a score's own report over the page, at the occurrence that was clicked.

const reports = new Map(JSON.parse(document.querySelector(".reports").textContent));
const dialog = document.querySelector("dialog");
let frame, wanted;

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".open")) return;
  const { piece, label, index } = target.dataset;
  wanted = { label, index: Number(index) };
  frame = Object.assign(document.createElement("iframe"), { title: piece, sandbox: "allow-scripts" });
  dialog.showModal();
  const own = frame;
  own.srcdoc = await unpacked(reports.get(piece));
  if (dialog.open && own === frame) dialog.append(own);
});

addEventListener("message", ({ source }) => {
  if (source !== frame?.contentWindow) return;
  source.postMessage(wanted, "*");
  frame.focus();
});

dialog.addEventListener("close", () => frame.remove());
