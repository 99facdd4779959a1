import numpy as np

from pipelines.datasets import Piece
from pipelines.datasets.variants import bare, without_repeats
from scoreio.bars import Bars
from scoreio.build import make_score
from scoreio.patterns import Patterns


def piece_of(numbers, pitches, motifs):
    """Two crotchets in each bar."""
    twos = np.full(len(numbers), 2)
    bars = Bars(np.arange(len(numbers)) * 2, twos, np.array(numbers), twos, twos * 2)
    onset = np.arange(len(pitches))
    score = make_score(onset, np.ones_like(onset), pitches, 1, morphetic=60, staff=3, bars=bars)
    truth = Patterns.from_lists(motifs)
    return Piece("piece", score, truth, truth.covered(len(score)), fold=2)


def listed(patterns):
    return [[rows.tolist() for rows in pattern] for pattern in patterns]


def test_bare_hides_staves_spelling_and_bars_but_keeps_the_rows():
    piece = piece_of([7, 8], [60, 64, 67, 72], [[[0, 1], [2, 3]]])
    hidden = bare(piece)
    assert hidden.score.estimated >= {"staves", "spelling", "bars"}
    assert hidden.score.staff.max() < 3
    assert hidden.score.morphetic.tolist() == [60, 62, 64, 67]
    assert hidden.score.fingerprint() == piece.score.fingerprint()
    assert listed(hidden.truth) == listed(piece.truth)


def test_repeats_are_cut_and_the_truth_follows():
    pitches = [60, 61, 62, 63] * 2 + [64, 65, 66, 67]
    only_in_the_repeat = [[0, 1], [4, 5]]
    across_the_cuts = [[1, 2], [3, 4], [7, 8], [10, 11]]
    piece = without_repeats(
        piece_of([1, 2, 1, 2, 3, 4], pitches, [only_in_the_repeat, across_the_cuts])
    )
    assert piece.score.pitch.tolist() == list(range(60, 68))
    assert piece.score.onset.tolist() == list(range(8))
    assert piece.score.bars.number.tolist() == [1, 2, 3, 4]
    assert piece.score.bars.start.tolist() == [0, 2, 4, 6]
    assert listed(piece.truth) == [[[1, 2], [3, 4], [6, 7]]]
    assert np.flatnonzero(piece.labels).tolist() == [1, 2, 3, 4, 6, 7]


def test_a_bar_split_in_two_is_not_a_repeat():
    piece = piece_of([1, 2, 2, 3], range(60, 68), [[[0, 1], [4, 5]]])
    assert without_repeats(piece) is piece
