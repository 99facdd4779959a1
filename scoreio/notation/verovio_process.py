"""The only code that calls verovio: a script that `engraver` runs, with JSON in and out.

It imports nothing from Motivic, so that it starts quickly.
"""

import json
import os
import sys
from typing import Any

import verovio


def _run(job: dict[str, Any]) -> list[str]:
    toolkit = verovio.toolkit()
    toolkit.setOptions(job["options"])
    if not toolkit.loadData(job["text"]):
        return []
    if job["output"] == "mei":
        return [toolkit.getMEI()]
    return [toolkit.renderToSVG(page + 1) for page in range(toolkit.getPageCount())]


if __name__ == "__main__":
    # Verovio prints some of its messages to standard output.
    with os.fdopen(os.dup(sys.stdout.fileno()), "w") as answer:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        verovio.enableLog(verovio.LOG_OFF)
        json.dump([_run(job) for job in json.load(sys.stdin)], answer)
