"""Rebuilds the pictures from the example: ``python docs/images/screenshot.py``.

It needs the ``dev`` extra, and ``chromium`` on the PATH.
"""

import io
import shutil
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, sync_playwright

import motivic
from motivic.workbench.bench import Workbench
from motivic.workbench.server import listen, server_for

FOLDER = Path(__file__).parent
EXAMPLE = FOLDER.parents[1] / "examples" / "example.musicxml"


def report(page: Page) -> bytes:
    page.set_content(motivic.report.render([motivic.discover(EXAMPLE).analysis], ".html").decode())
    return page.screenshot()


def workbench(page: Page) -> bytes:
    with TemporaryDirectory() as folder, listen(0) as listener:
        editor = motivic.edit(EXAMPLE, Path(folder) / "example.json")
        editor.rename("M1", "call")
        server, address = server_for(Workbench(editor), listener)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.goto(address)
        page.wait_for_selector("body[data-busy=false] .score .note")
        for key in ("ArrowDown", "ArrowRight"):
            page.keyboard.press(key)
        page.wait_for_load_state("networkidle")
        picture = page.screenshot(animations="disabled")
        server.shutdown()
    return picture


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for draw in (report, workbench):
            tab = browser.new_page(
                viewport={"width": 1280, "height": 800}, device_scale_factor=1.25
            )
            picture = Image.open(io.BytesIO(draw(tab))).convert("RGB")
            picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(
                FOLDER / f"{draw.__name__}.png", optimize=True
            )
