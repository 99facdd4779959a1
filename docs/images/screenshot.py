"""Rebuilds ``report.png`` from the example: ``python docs/images/screenshot.py``.

It needs the ``dev`` extra, and ``chromium`` on the PATH.
"""

import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import motivic

FOLDER = Path(__file__).parent


def screenshot(page_text: str) -> bytes:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800}, device_scale_factor=1.25)
        page.set_content(page_text)
        return page.screenshot()


if __name__ == "__main__":
    result = motivic.discover(FOLDER.parents[1] / "examples" / "example.musicxml")
    report = motivic.report.render([result.analysis], ".html").decode()
    picture = Image.open(io.BytesIO(screenshot(report))).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(
        FOLDER / "report.png", optimize=True
    )
