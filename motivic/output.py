"""Sends a result to the writer that a file's extension calls for."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import motivic
from pipelines.outputs import check_outputs
from scoreio.analysis import Analysis
from scoreio.errors import OutputError
from scoreio.files import write_whole
from scoreio.save import WRITERS
from scoreio.score import Score


def is_format(extension: str) -> bool:
    """Whether there is a writer for a lower-case extension."""
    return extension in WRITERS or extension in all_formats()


def all_formats() -> tuple[str, ...]:
    """The extensions of every writer."""
    return (*WRITERS, *motivic.report.EXTENSIONS)


def check(paths: Sequence[Path], inputs: Iterable[Path]) -> None:
    """Refuse an output of unknown format, one that is an input, or one that cannot be written."""
    for path in paths:
        if not is_format(path.suffix.lower()):
            raise OutputError(
                f"{path}: an output's name must end in one of {', '.join(all_formats())}"
            )
    check_outputs(paths, inputs)


def check_formats(score: Score, extensions: Iterable[str]) -> None:
    """Refuse a format that needs notation which ``score`` does not have."""
    for extension in extensions:
        if extension.lower() not in WRITERS:
            motivic.report.check_output(score, extension.lower())


def encode(analysis: Analysis, extension: str) -> Iterable[bytes]:
    """The contents of a file in one of `all_formats`, in chunks."""
    if extension in WRITERS:
        return WRITERS[extension](analysis)
    check_formats(analysis.score, [extension])
    return [motivic.report.render([analysis], extension)]


def save(analysis: Analysis, path: Path) -> None:
    """Write one file, whole or not at all, and never over the score."""
    check([path], filter(None, [analysis.score.source]))
    write_whole(path, encode(analysis, path.suffix.lower()))
