"""The summary table and index page of a batch."""

import csv
import io
from collections.abc import Sequence

from motivic.motifs import Motifs
from motivic.tables.terminal import printable
from pipelines.batch import INDEX_FILE, SUMMARY_FILE, BatchTally
from scoreio.analysis import Analysis
from scoreio.files import spreadsheet_text

COLUMNS = ("title", "notes", "patterns", "first_pattern", "first_pattern_count")


def summarise(analysis: Analysis) -> dict[str, str | int]:
    """One score's values for `COLUMNS`."""
    best = Motifs(analysis.score, analysis.patterns)[:1]
    values = (
        analysis.score.title,
        len(analysis.score),
        len(analysis.patterns),
        best[0].prototype.names() if best else "",
        len(best[0].occurrences) if best else 0,
    )
    return dict(zip(COLUMNS, values, strict=True))


def overview(tally: BatchTally, extensions: Sequence[str]) -> dict[str, bytes]:
    """The table and the page, each with a row for every score."""
    from motivic.report.templates import fill

    results = {
        path: [
            name
            for name in (entry.name + extension for extension in extensions)
            if name in entry.digests or not entry.error
        ]
        for path, entry in tally.entries.items()
    }
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["score", "result", *COLUMNS, "error", "assumed", "edited"])
    for path, entry in tally.entries.items():
        cells = [
            path,
            next(iter(results[path]), ""),
            *(entry.summary.get(name, "") for name in COLUMNS),
            entry.error,
            " | ".join(entry.assumed),
            " | ".join(name for name in results[path] if name in tally.edited),
        ]
        writer.writerow(spreadsheet_text(printable(str(cell))) for cell in cells)
    page = fill("index.html", tally=tally, results=results, summary_file=SUMMARY_FILE)
    return {SUMMARY_FILE: text.getvalue().encode(errors="replace"), INDEX_FILE: page}
