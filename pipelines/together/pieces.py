"""Reading and naming the scores that are analysed together."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from pipelines.batch.naming import distinct_names
from scoreio.errors import InputError, LimitError, MotivicError
from scoreio.score import Score

MOST_NOTES = 1_000_000
MOST_SCORES = 2_000


class Pieces(NamedTuple):
    """``scores`` are in order of name. ``failures`` say which others could not be read, and why."""

    scores: dict[str, Score]
    failures: list[str]


def named_files(paths: Iterable[Path]) -> dict[str, Path]:
    """Each file once, under its name without extensions; namesakes are told apart by folder."""
    links_first = sorted(paths, key=lambda path: (not os.path.islink(path), path))  # noqa: PTH114
    files = {os.path.realpath(path): path for path in links_first}.values()
    given = {Path(os.path.abspath(path)): path for path in files}  # noqa: PTH100
    names = distinct_names(sorted(given), ())
    return {_spelt_out(name): given[path] for path, name in names.items()}


def originals(scores: Mapping[str, Score]) -> dict[str, str]:
    """For each piece, the one that stands for all with its notes: the most fully notated."""
    first: dict[tuple[str, int], str] = {}
    return {
        name: first.setdefault((scores[name].fingerprint(), int(scores[name].pitch[0])), name)
        for name in sorted(scores, key=lambda name: len(scores[name].estimated))
    }


def read_pieces(readers: Mapping[str, Callable[[], Score]], say: Callable[[str], object]) -> Pieces:
    """``say`` is told of each failure as it happens."""
    from pipelines import learned

    if len(readers) > MOST_SCORES:
        raise LimitError(
            f"{len(readers):,} scores are past the limit of {MOST_SCORES:,} for --together; "
            "choose fewer, or search them with find"
        )
    pieces, notes = Pieces({}, []), 0
    for name in sorted(readers, key=_natural):
        try:
            learned.check_size(score := readers[name]())
        except MotivicError as error:
            pieces.failures.append(str(error))
            say(str(error))
            continue
        pieces.scores[name] = score
        if (notes := notes + len(score.written.row)) > MOST_NOTES:
            raise LimitError(
                f"the scores are past the limit of {MOST_NOTES:,} notes in all for --together; "
                "choose fewer, or search them with find"
            )
    if len(pieces.scores) < 2:
        raise InputError(f"--together needs two or more scores, and has {len(pieces.scores)}")
    return pieces


def _spelt_out(name: str) -> str:
    """Control codes and undecodable bytes would not survive a page or a table."""
    return re.sub(r"[\x00-\x1f\ud800-\udfff]", lambda code: ascii(code[0])[1:-1], name)


def _natural(name: str) -> tuple[list[str], str]:
    """So that "Song 2" comes before "song 10"."""
    parts = re.split("([0-9]+)", name.casefold())
    return [part.zfill(20) if at % 2 else part for at, part in enumerate(parts)], name
