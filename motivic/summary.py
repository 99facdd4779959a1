"""The summary table and index page of a batch."""

import csv
import io
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path

from motivic.motifs import Motifs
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
    return dict(zip(COLUMNS, values, strict=True))  # type: ignore[arg-type]


def write_summary(entries: Mapping[Path, Entry], extensions: Sequence[str], out_dir: Path) -> None:
    """Write the table and the page, each with a row for every score."""
    write_whole(out_dir / SUMMARY_FILE, _table(entries, extensions[0]))
    write_whole(out_dir / INDEX_FILE, _page(entries, extensions))


def _table(entries: Mapping[Path, Entry], extension: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["score", "result", *COLUMNS, "error"])
    for path, entry in entries.items():
        result = "" if entry.error else entry.name + extension
        cells = [path, result, *(entry.summary.get(name, "") for name in COLUMNS), entry.error]
        writer.writerow(spreadsheet_text(printable(str(cell))) for cell in cells)
    return text.getvalue()


def _page(entries: Mapping[Path, Entry], extensions: Sequence[str]) -> str:
    from jinja2 import Environment

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["printable"] = lambda value: printable(str(value))
    template = (files("motivic") / "templates" / "index.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        entries=entries, extensions=extensions, summary_file=SUMMARY_FILE
    )
