"""Shared motifs as JSON, CSV or a page."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from motivic import output
from motivic.together.motifs import SharedMotifs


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


def _csv(result: SharedMotifs) -> Iterable[bytes]:
    """Occurrences are numbered through all the pieces."""
    rows = []
    for motif in result:
        cells = {"motif": motif.rank, "label": motif.label, "variant": motif.label}
        for number, each in enumerate(motif.occurrences, 1):
            own = {"occurrence": number, "confidence": motif.confidence, "piece": each.piece}
            rows.append((each, cells | own))
    return output.joint_csv(rows, "piece")


def _html(result: SharedMotifs) -> Iterator[bytes]:
    from motivic.together.page import shared_page

    yield shared_page(result)


_WRITERS = {".json": _json, ".csv": _csv, ".html": _html}
