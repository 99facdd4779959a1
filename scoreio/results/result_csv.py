"""Patterns as CSV, with one row for each note of each occurrence."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from scoreio.analysis import Analysis
from scoreio.estimators.exact_time import decimal_text
from scoreio.estimators.metre import bar_and_beat
from scoreio.files import spreadsheet_text
from scoreio.patterns import Details
from scoreio.results import outline
from scoreio.results.listing import Texts, numbered_blocks, occurrence_indices, texts
from scoreio.score import Score
from scoreio.spelling import note_name

HEADER = (
    "motif,label,occurrence,onset,pitch,duration,staff,part,note,bar,beat,level,confidence,"
    "relation,closeness,variant,name"
)

_ROWS_AT_ONCE = 200_000


def write_result_csv(analysis: Analysis) -> Iterator[bytes]:
    """Motifs and occurrences are numbered from 1."""
    yield f"{HEADER}\n".encode()
    notes, labels = _note_cells(analysis.score), outline.labels(analysis.patterns)
    for indices, block in numbered_blocks(analysis.patterns):
        counts, places = np.diff(block.pattern_offsets), occurrence_indices(block)
        motifs = np.repeat(texts(f"{index + 1},{labels[index]}," for index in indices), counts)
        occurrences = texts(f"{place + 1}," for place in range(places.max() + 1))[places]
        endings = np.repeat(_joined([(Details().level, "", "", "", "", "")], "\n"), len(places))
        for index, (first, last) in zip(indices, pairwise(block.pattern_offsets), strict=True):
            if block.details or index < len(analysis.descriptions):
                endings[first:last] = _detail_cells(analysis, index)
        owners = np.repeat(np.arange(len(places)), np.diff(block.occurrence_offsets))
        for start in range(0, len(owners), _ROWS_AT_ONCE):
            owner, rows = (each[start : start + _ROWS_AT_ONCE] for each in (owners, block.notes))
            pieces = np.column_stack(
                (motifs[owner], occurrences[owner], notes[rows], endings[owner])
            )
            yield "".join(pieces.ravel().tolist()).encode()


def _note_cells(score: Score) -> Texts:
    bar, beat = bar_and_beat(score, score.onset)
    columns = (
        decimal_text(score.onset / score.ticks_per_crotchet, 6),
        score.pitch,
        decimal_text(score.duration / score.ticks_per_crotchet, 6),
        score.staff,
        texts(map(spreadsheet_text, score.staff_names))[score.staff],
        map(note_name, score.pitch, score.morphetic),
        bar,
        decimal_text(beat, 3),
    )
    return _joined(zip(*columns, strict=True), ",")


def _detail_cells(analysis: Analysis, index: int) -> Texts:
    """For each occurrence of a pattern; or once for them all, if they are not described."""
    details = analysis.patterns.details[index] if analysis.patterns.details else Details()
    confidence = "" if details.confidence is None else f"{details.confidence:.4g}"
    described: Iterable[Sequence[object]] = [("", "", "")]
    if index < len(analysis.descriptions):
        described = zip(*analysis.descriptions[index][:3], strict=True)
    name = spreadsheet_text(details.name)
    return _joined(((details.level, confidence, *cells, name) for cells in described), "\n")


def _joined(rows: Iterable[Sequence[object]], ending: str) -> Texts:
    """Each row as CSV, quoted where it has to be."""
    text = io.StringIO()
    writer = csv.writer(text)
    stops = np.cumsum([0, *map(writer.writerow, rows)]).tolist()
    whole = text.getvalue()
    return texts(whole[start:stop].removesuffix("\r\n") + ending for start, stop in pairwise(stops))
