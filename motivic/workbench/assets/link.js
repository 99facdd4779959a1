// The link to the server, which holds the analysis. The page only shows it and asks for changes.

const POLL_MS = 1500;

class Refusal extends Error {
  constructor(message, status) {
    super(message[0].toUpperCase() + message.slice(1) + ".");
    this.status = status;
  }
}

const link = {
  state: { revision: -1, order: [], unlike: {} },
  trouble: "", // why nothing can be saved at present
  waiting: 0,
  queue: Promise.resolve(),

  async request(route, body) {
    const headers = { "Content-Type": "application/json" };
    const options = body ? { method: "POST", headers, body: JSON.stringify(body) } : {};
    const response = await fetch(route, options).catch(() => undefined);
    if (!response || response.status === 403) {
      const saved = `all your earlier changes are in ${link.state.file ?? "the result file"}`;
      throw new Refusal(`the workbench has stopped, and ${saved}. Run motivic edit again to go on`);
    }
    if (!response.ok) throw new Refusal(await response.text(), response.status);
    return response;
  },

  async ask(route, body) {
    return (await link.request(route, body)).json();
  },

  // Tasks run one at a time, so each sees what the one before it did.
  run(task) {
    link.waiting += 1;
    dock.showSaving();
    link.queue = link.queue
      .then(task)
      .catch(async (error) => {
        if (!(error instanceof Refusal)) return reportError(error);
        await link.refresh();
        if (!link.trouble) dock.say(error.message, "warning");
      })
      .finally(() => {
        link.waiting -= 1;
        dock.showSaving();
      });
  },

  // Gives the labels of the motifs that the edit made or filled. `leadsTo(state)` may name one to choose.
  async edit(action, given = {}, leadsTo = () => undefined) {
    const state = await link.ask("edit", { revision: link.state.revision, action, arguments: given });
    link.show(state, leadsTo(state));
    dock.say(action === "undo" ? `Undone: ${state.redo}.` : `${state.undo}.`);
    return state.made;
  },

  async refresh() {
    const known = link.state.revision;
    const state = await link.ask(`state?revision=${known}`).catch((error) => ({ stopped: error.message }));
    if (link.state.revision !== known) return;
    link.trouble = state.stopped ?? (state.problem ? `Editing waits until the file is mended. ${state.problem}` : "");
    if (state.motifs) {
      link.show(state);
      if (known >= 0) dock.say(`${state.file} was changed in another tab or program. This is how it stands now.`, "warning");
    }
    dock.showSaving();
  },

  show(state, label) {
    link.state = state;
    report.setMotifs(state.motifs, label);
    dock.update();
  },

  watch() {
    const look = () => link.waiting || document.hidden || link.refresh();
    setInterval(look, POLL_MS);
    addEventListener("focus", look);
    addEventListener("beforeunload", (event) => {
      document.activeElement?.blur(); // which sends a name that is being typed
      if (link.waiting) event.preventDefault();
    });
  },
};

report.hooks.draw = (request) => link.ask("drawing", request);
