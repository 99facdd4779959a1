"""The text format of MIREX's Discovery of Repeated Themes and Sections task."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from scoreio.analysis import Analysis
from scoreio.arrays import offsets_of
from scoreio.errors import InputError
from scoreio.files import MEGABYTE, read_text
from scoreio.results.annotation import Annotation
from scoreio.results.listing import join_nested, numbered_blocks, occurrence_indices, texts
from scoreio.tables.note_table import MAX_NOTES, check_note_count

MAX_BYTES = 500 * MEGABYTE

_HEADING = re.compile(r"(pattern|occurrence)\s*\d*[\s,;:]*", re.IGNORECASE)
_PATTERN, _OCCURRENCE, _BLANK = -1, -2, -3
_LINE_END = re.compile(r"\r\n?|\n")
_CHUNK = 4 * MEGABYTE


def write_mirex(analysis: Analysis) -> Iterator[bytes]:
    """Five decimals, as in JKU-PDD, because MIREX's own scoring compares them exactly."""
    score = analysis.score
    onsets = (score.onset / score.ticks_per_crotchet).tolist()
    lines = texts(map("{:.5f}, {:.5f}\n".format, onsets, score.pitch.tolist()))
    for indices, block in numbered_blocks(analysis.patterns):
        places = occurrence_indices(block)
        heads = texts(f"occurrence{place + 1}\n" for place in range(places.max() + 1))
        patterns = texts(f"pattern{index + 1}\n" for index in indices)
        yield join_nested(block, patterns, heads[places], lines[block.notes])


def read_mirex(path: Path) -> Annotation:
    """Read patterns in MIREX text. An empty file is a result with no patterns."""
    text = read_text(path, MAX_BYTES, "keep fewer patterns")
    meanings = _Meanings(path)
    chunks, lines_done = [np.zeros(0, np.int32)], 0
    for lines in _line_chunks(text):
        try:
            chunks.append(np.fromiter(map(meanings.__getitem__, lines), np.int32, len(lines)))
        except KeyError as error:
            line = error.args[0]
            raise InputError(
                f"{path}: line {lines_done + lines.index(line) + 1}: {line[:30]!r} is not "
                "patternN, occurrenceN or 'onset, pitch'"
            ) from None
        lines_done += len(lines)
    codes = np.concatenate(chunks)
    del text, chunks

    filled = codes[codes != _BLANK]
    before = np.append(np.int32(_BLANK), filled[:-1])
    misplaced = ((before == _BLANK) & (filled != _PATTERN)) | ((before == _PATTERN) & (filled >= 0))
    if misplaced.any():
        line_number = np.flatnonzero(codes != _BLANK)[misplaced.argmax()] + 1
        wanted = "occurrence1" if misplaced.argmax() else "pattern1"
        raise InputError(f"{path}: line {line_number}: {wanted} is missing before it")
    headings = np.flatnonzero(filled < 0)
    is_occurrence = filled[headings] == _OCCURRENCE
    sizes = np.diff(headings, append=len(filled)) - 1
    counts = np.diff(np.flatnonzero(~is_occurrence), append=len(headings)) - 1
    return Annotation(
        np.array(list(meanings.points), np.float64).reshape(-1, 2),
        filled[filled >= 0],
        offsets_of(sizes[is_occurrence]),
        offsets_of(counts),
        str(path),
    )


class _Meanings(dict[str, int]):
    """From a line to its point's index or its kind. Lines repeat, so each is parsed once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.points: dict[tuple[float, float], int] = {}

    def __missing__(self, line: str) -> int:
        if len(self) > MAX_NOTES:
            self.clear()
            check_note_count(len(self.points) or 1, self.path)
        self[line] = self._parse(line)
        return self[line]

    def _parse(self, line: str) -> int:
        content = line.strip()
        if not content.strip(",;"):
            return _BLANK
        if heading := _HEADING.fullmatch(content):
            return _PATTERN if heading[1].lower() == "pattern" else _OCCURRENCE
        try:
            onset, pitch = map(float, re.split(r"\s*,\s*|\s+", content, maxsplit=2))
        except ValueError:
            raise KeyError(line) from None
        return self.points.setdefault((onset, pitch), len(self.points))


def _line_chunks(text: str) -> Iterator[list[str]]:
    start = 0
    while start < len(text):
        line_end = _LINE_END.search(text, start + _CHUNK)
        stop = line_end.end() if line_end else len(text)
        yield text[start:stop].splitlines()
        start = stop
