"""Classical pieces of the corpus, with model-labelled themes.

A row of ``classical.tsv`` is a theme in the top line of the first staff: its length in bars, and
the bars where it is stated. They are counted from 0, and an upbeat's bar counts.
"""

import csv
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from mnid.resources import FOLD_COUNT
from pipelines.datasets import Piece, find_data
from rpd.levels.phrases import UNEXPECTED_UPBEAT, bar_borders
from rpd.levels.printed import as_printed
from rpd.levels.repeats import find_repeats, usual_bar
from rpd.search.texture import Texture
from scoreio.arrays import Ints
from scoreio.load import load_score
from scoreio.patterns import Patterns
from scoreio.score import Score


def classical_pieces(data_dir: Path | None = None) -> Iterator[Piece]:
    """Each piece whole, and then its melody alone, in the same fold."""
    corpus = find_data("corpus", data_dir, fetchable=False)
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        table = list(csv.DictReader(file, delimiter="\t"))
    for at, (name, group) in enumerate(groupby(table, lambda row: row["piece"])):
        themes = [(int(row["bars"]), np.array(row["starts"].split(), int)) for row in group]
        whole = load_score(corpus / f"{name}.csv.gz")
        alone = whole.select(np.isin(np.arange(len(whole)), melody_of(whole)))
        for title, score in ((name, whole), (f"{name}, melody", alone)):
            melody = melody_of(score)
            truth = Patterns.from_lists(statements(score, melody, *theme) for theme in themes)
            yield Piece(title, score, truth, truth.covered(len(score)), at % FOLD_COUNT)


def melody_of(score: Score) -> Ints:
    lines = Texture(score).staff_tops
    return lines.row[lines.line == 0]


def statements(score: Score, rows: Ints, bars: int, starts: Ints) -> list[Ints]:
    """Of a melody's ``rows``, so many ``bars`` from each start, with a phrase's upbeats."""
    bar = np.full(len(starts), int(usual_bar(score)))
    onset, downbeat = score.onset[rows], score.bars.start[starts]
    pause = np.diff(onset, prepend=onset[0] - 2 * bar[0])
    ratio = np.ones_like(bar)
    if onset[bar_borders(onset, pause, downbeat, bar, ratio)[0]] >= downbeat[0]:
        ratio *= UNEXPECTED_UPBEAT
    first, stop = (bar_borders(onset, pause, downbeat + x * bar, bar, ratio) for x in (0, bars))
    return [rows[slice(*span)] for span in zip(first, stop, strict=True)]


def printed_piece(piece: Piece) -> Piece:
    """As themes are sought in it: less its played repeats, and themes that only they restate."""
    if not (printed := as_printed(piece.score, find_repeats(Texture(piece.score)))):
        return piece
    kept = ([printed.row[x] for x in each if printed.kept[x].mean() > 0.5] for each in piece.truth)
    truth = Patterns.from_lists(
        [np.unique(rows[rows >= 0]) for rows in each] for each in kept if len(each) > 1
    )
    labels = truth.covered(len(printed.score))
    return replace(piece, score=printed.score, truth=truth, labels=labels)
