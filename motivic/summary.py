"""The summary table and index page of a batch."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from motivic.motifs import Motifs
from motivic.report.templates import fill
from motivic.terminal import printable
from pipelines.batch import INDEX_FILE, SUMMARY_FILE, Entry
from scoreio.analysis import Analysis
from scoreio.files import spreadsheet_text, write_whole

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


def write_summary(entries: Mapping[Path, Entry], extensions: Sequence[str], out_dir: Path) -> None:
    """Write the table and the page, each with a row for every score."""
    write_whole(out_dir / SUMMARY_FILE, _table(entries, extensions[0]))
    page = fill("index.html", entries=entries, extensions=extensions, summary_file=SUMMARY_FILE)
    write_whole(out_dir / INDEX_FILE, page)


def _table(entries: Mapping[Path, Entry], extension: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["score", "result", *COLUMNS, "error"])
    for path, entry in entries.items():
        result = "" if entry.error else entry.name + extension
        cells = [path, result, *(entry.summary.get(name, "") for name in COLUMNS), entry.error]
        writer.writerow(spreadsheet_text(printable(str(cell))) for cell in cells)
    return text.getvalue()
