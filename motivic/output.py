"""Sends a result to the writer that a file's extension calls for."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from motivic import report
from pipelines.outputs import check_outputs
from scoreio.analysis import Analysis
from scoreio.errors import OutputError
from scoreio.files import write_whole
from scoreio.save import WRITERS
from scoreio.score import Score

EXTENSIONS = (*WRITERS, *report.EXTENSIONS)


def check(paths: Sequence[Path], inputs: Iterable[Path]) -> None:
    """Refuse an output of unknown format, one that is an input, or one that cannot be written."""
    for path in paths:
        if path.suffix.lower() not in EXTENSIONS:
            raise OutputError(
                f"{path}: an output's name must end in one of {', '.join(EXTENSIONS)}"
            )
    check_outputs(paths, inputs)


def check_formats(score: Score, extensions: Iterable[str]) -> None:
    """Refuse a format that needs notation which ``score`` does not have."""
    for extension in extensions:
        if extension.lower() not in WRITERS:
            report.check_output(score, extension.lower())


def encode(analysis: Analysis, extension: str) -> Iterable[bytes]:
    """The contents of a file with one of `EXTENSIONS`, in chunks."""
    if extension in WRITERS:
        return WRITERS[extension](analysis)
    check_formats(analysis.score, [extension])
    return [report.render([analysis], extension)]


def save(analysis: Analysis, path: Path) -> None:
    """Write one file, whole or not at all, and never over the score."""
    check([path], filter(None, [analysis.score.source]))
    write_whole(path, encode(analysis, path.suffix.lower()))
