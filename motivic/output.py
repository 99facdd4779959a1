"""Sends a result to the writer that a file's extension calls for."""

import csv
import io
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from motivic import report
from motivic.motifs import Motif, Motifs, Occurrence
from pipelines.execution.outputs import check_outputs
from pipelines.execution.written import check_replaceable, written_beside
from scoreio.analysis import Analysis, Description
from scoreio.errors import MotivicError, OutputError
from scoreio.files import spreadsheet_text
from scoreio.results.result_csv import HEADER
from scoreio.results.result_midi import check_midi
from scoreio.results.save import WRITERS
from scoreio.score import Score

EXTENSIONS = (*WRITERS, *report.EXTENSIONS)
_WITH_WORDS = (".json", ".csv")

# Of the published methods' 100,000 patterns, a file describes the first, up to so many notes.
MAX_DESCRIBED_NOTES = 20_000


def check(paths: Sequence[Path], inputs: Iterable[Path], overwrite: bool) -> None:
    """Refuse an output of unknown format, an input, a person's work, or what cannot be written."""
    check_names(paths, EXTENSIONS, "an output's name must end in one of {}")
    check_outputs(paths, inputs)
    check_replaceable(() if overwrite else paths)


def check_names(paths: Sequence[Path], extensions: Collection[str], refusal: str) -> None:
    """Refuse a path with none of the ``extensions``, which fill the {} of ``refusal``."""
    for path in paths:
        if path.suffix.lower() not in extensions:
            raise OutputError(f"{path}: {refusal.format(', '.join(extensions))}")


def check_format(score: Score, extension: str) -> None:
    """Refuse a format that cannot hold a result on ``score``."""
    if extension == ".mid":
        check_midi(score)
    elif extension not in WRITERS:
        report.check_output(score, extension)


def encode(analysis: Analysis, extension: str) -> Iterable[bytes]:
    """The contents of a file with one of `EXTENSIONS`, in chunks."""
    if extension in WRITERS:
        return WRITERS[extension](_described(analysis) if extension in _WITH_WORDS else analysis)
    return [report.render([analysis], extension)]


def _described(analysis: Analysis) -> Analysis:
    patterns = analysis.patterns
    count = len(patterns)
    if not patterns.details:
        count = int(np.searchsorted(patterns.note_counts().cumsum(), MAX_DESCRIBED_NOTES)) + 1
    motifs = Motifs(analysis.score, patterns)[:count]
    return replace(analysis, descriptions=[_description(motif) for motif in motifs])


def _description(motif: Motif) -> Description:
    return Description(
        [each.relation for each in motif.occurrences],
        [each.closeness for each in motif.occurrences],
        [motif.variant_of(each).label for each in motif.occurrences],
        [motif.occurrences.index(variant.model) for variant in motif.variants],
        [str(each) for each in motif.related],
    )


def note_fields(occurrence: Occurrence) -> list[dict[str, Any]]:
    """Its notes, under the headings of a result's CSV and rounded as they are there."""
    notes = [dict(vars(note)) for note in occurrence.notes]
    for note in notes:
        note["note"] = note.pop("name")
        for name, digits in ("onset", 6), ("duration", 6), ("beat", 3):
            note[name] = int(value) if (value := round(note[name], digits)) % 1 == 0 else value
    return notes


def joint_csv(
    occurrences: Iterable[tuple[Occurrence, dict[str, Any]]], *names: str
) -> Iterable[bytes]:
    """As for one score, from each occurrence and its cells. ``names`` head further text columns."""
    text = io.StringIO()
    writer = csv.DictWriter(text, [*HEADER.split(","), *names], lineterminator="\n")
    writer.writeheader()
    for each, cells in occurrences:
        cells = dict(cells, level="motif", relation=each.relation, closeness=each.closeness)
        for row in (cells | note for note in note_fields(each)):
            writer.writerow(row | {name: spreadsheet_text(row[name]) for name in ("part", *names)})
    return [text.getvalue().encode(errors="replace")]


def write_all(
    paths: Sequence[Path], contents: Callable[[str], Iterable[bytes]], overwrite: bool
) -> None:
    """Write the ``contents`` for each file's extension. One that fails does not stop the others."""
    written, failures = [], []
    for path in paths:
        try:
            check_replaceable(() if overwrite else [path])  # it may have been edited meanwhile
            written_beside(path).write(path, contents(report.format_of(path)))
            written.append(str(path))
        except Exception as error:
            failures.append(error)
    if len(paths) > 1 and failures and all(isinstance(each, MotivicError) for each in failures):
        causes = "; ".join(dict.fromkeys(map(str, failures)))
        raise OutputError(causes + f" (wrote {', '.join(written)})" * bool(written))
    if failures:
        raise failures[0]
