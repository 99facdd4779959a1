"""Shared motifs as JSON, CSV or a page."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from motivic import output
from motivic.together.motifs import SharedMotifs
from scoreio.files import spreadsheet_text
from scoreio.results.result_csv import HEADER


def check(paths: Sequence[Path], inputs: Iterable[Path], overwrite: bool) -> None:
    """As `output.check`, for the formats that hold several scores."""
    advice = "for a file for each score, give --out-dir DIR --format EXT"
    output.check_names(paths, _WRITERS, "only {} can hold several scores; " + advice)
    output.check(paths, inputs, overwrite)


def encode(result: SharedMotifs, extension: str) -> Iterable[bytes]:
    return _WRITERS[extension](result)


def _json(result: SharedMotifs) -> Iterator[bytes]:
    from scoreio.results.result_json.joint import write_joint_json

    described = [[(x.relation, x.closeness) for x in motif.occurrences] for motif in result]
    return write_joint_json(result.analysis, described)


def _csv(result: SharedMotifs) -> Iterator[bytes]:
    """A row for each note, as for one score. Occurrences are numbered through all the pieces."""
    text = io.StringIO()
    writer = csv.DictWriter(text, [*HEADER.split(","), "piece"], lineterminator="\n")
    writer.writeheader()
    for motif in result:
        of_motif = {"motif": motif.rank, "label": motif.label, "variant": motif.label}
        of_motif |= {"level": "motif", "confidence": motif.confidence}
        for number, each in enumerate(motif.occurrences, 1):
            own = {"occurrence": number, "relation": each.relation, "closeness": each.closeness}
            for note in output.note_fields(each):
                names = {
                    "part": spreadsheet_text(note["part"]),
                    "piece": spreadsheet_text(each.piece),
                }
                writer.writerow(of_motif | own | note | names)
    yield text.getvalue().encode(errors="replace")


def _html(result: SharedMotifs) -> Iterator[bytes]:
    from motivic.together.page import shared_page

    yield shared_page(result)


_WRITERS = {".json": _json, ".csv": _csv, ".html": _html}
