"""How soon the workbench answers in Chromium: ``python -m benchmarks.workbench [SCORE...]``.

Times are elapsed, from the request or key until the next frame with the answer. "Ready" includes
reading the score and the saved result; discovery is not timed. Without a score, it takes a table
of 4,500 notes from BPS-Motif.
"""

import gc
import shutil
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

import motivic
from benchmarks.commands import write_sonatas
from benchmarks.timing import loop_seconds
from motivic.workbench.bench import Workbench
from motivic.workbench.server import listen, server_for

NOTES = 4_500
PAUSE_MS = 400  # between a person's keys
# The last key of each is timed.
EDITS = {
    "confirm": "y",
    "reject": "x",
    "undo": "Control+z",
    "extend": "4",
    "prototype": "ArrowRight t",
    "rename": "r a Enter",
    "recolour": "k ArrowRight Enter",
    "reorder": "Shift+ArrowDown",
    "delete": "d",
    "undo delete": "Control+z",
    "move": "m Enter",
    "merge": "j Enter",
    "undo merge": "Control+z",
}

_KEY_TO_FRAME = """() => void addEventListener("keydown", (event) => {
  window.answered = new Promise((resolve) => {
    const elapsed = () => resolve(performance.now() - event.timeStamp);
    const frame = () => requestAnimationFrame(() => setTimeout(elapsed));
    const observer = new MutationObserver(() => document.body.dataset.busy === "false" && frame());
    observer.observe(document.body, { attributes: true });
  });
}, { capture: true, once: true })"""

_SCROLL = """async () => {
  const frames = [];
  for (let count = 0; count < 300; count++) {
    report.scroller.scrollBy(0, 40);
    frames.push(await new Promise(requestAnimationFrame));
  }
  return frames.slice(1).map((time, at) => time - frames[at]);
}"""


def key_seconds(page: Page, keys: str) -> float:
    *before, key = keys.split()
    for each in before:
        page.keyboard.press(each)
        page.wait_for_selector("body[data-busy=false], dialog[open]")
    page.wait_for_timeout(PAUSE_MS)
    page.evaluate(_KEY_TO_FRAME)
    page.keyboard.press(key)
    return page.evaluate("window.answered") / 1000


def measure(page: Page, path: Path, result: Path) -> str:
    warm = motivic.edit(path, result)
    warm.find_more(warm.result[0])
    start = time.perf_counter()
    editor = motivic.edit(path, result)
    with listen(0) as listener:
        server, address = server_for(Workbench(editor), listener)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.goto(address)
        page.wait_for_selector("body[data-busy=false] .score .note")
        ready = time.perf_counter() - start
        page.wait_for_load_state("networkidle")
        page.keyboard.press("ArrowDown")
        edits = {name: key_seconds(page, keys) for name, keys in EDITS.items()}
        if page.locator(".card.chosen .variant").count():
            edits["split"] = key_seconds(page, "s Enter")
            page.keyboard.press("Escape")  # from the box for the new motif's name
        more = [key_seconds(page, key) for key in "fyny"]
        page.keyboard.press("Escape")
        frames = page.evaluate(_SCROLL)
        server.shutdown()

    def spread(seconds: list[float]) -> str:
        middle, worst = np.percentile(seconds, [50, 100]) / loop_seconds()
        return f"median {middle:.2f} L, worst {worst:.2f} L"

    return (
        f"{path.name}, {len(editor.score):,} notes: ready {ready / loop_seconds():.1f} L; "
        f"edit {spread([*edits.values()])} ({max(edits, key=edits.__getitem__)}); "
        f"find more {spread(more)}; scrolling frames "
        f"median {np.median(frames):.0f} ms, 95% under {np.percentile(frames, 95):.0f} ms"
    )


def main() -> None:
    gc.set_threshold(100_000)  # as the `motivic` command does
    print(f"L = {loop_seconds():.2f} s")
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        paths = [*map(Path, sys.argv[1:])] or [write_sonatas(folder / "sonatas.csv", NOTES)]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for number, path in enumerate(paths):
            with browser.new_page(viewport={"width": 1366, "height": 700}) as page:
                page.set_default_timeout(0)
                print(measure(page, path, folder / f"{number}.json"), flush=True)


if __name__ == "__main__":
    main()
