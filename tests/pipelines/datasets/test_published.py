import numpy as np
import pytest

from pipelines.datasets import load_dataset
from pipelines.datasets.bps_bars import bps_bars
from pipelines.datasets.tables import numbers, read_columns
from scoreio.errors import InputError


@pytest.fixture(scope="module")
def bps(shared):
    return load_dataset("bps-motif", shared / "data")


def totals(pieces):
    """Notes, motifs, occurrences and motif notes."""
    counts = [
        (len(p.score), len(p.truth), p.truth.pattern_offsets[-1], p.labels.sum()) for p in pieces
    ]
    return np.sum(counts, axis=0).tolist()


def test_bps_motif_has_the_papers_counts_and_folds(bps):
    assert totals(bps) == [126_048, 263, 4_944, 36_634]
    assert np.bincount([piece.fold for piece in bps]).tolist() == [7, 7, 6, 6, 6]


def test_bps_motif_equals_the_papers_cleaned_files(bps, shared):
    folder = shared / "data/tismir2025/datasets/Beethoven_motif-main/csv_notes_clean"
    for piece in bps:
        clean, score = read_columns(folder / f"{piece.name}.csv"), piece.score
        assert np.array_equal(score.pitch, numbers(clean["midi_number"]))
        assert np.array_equal(score.staff, numbers(clean["staff_number"]))
        assert np.array_equal(piece.labels, np.array(clean["type"]) != "")
        crotchets = score.onset / score.ticks_per_crotchet
        assert np.abs(crotchets - numbers(clean["onset"])).max() < 0.0051


def test_bps_motif_has_printed_bars(bps):
    first = bps[0].score.bars
    assert first.number.tolist() == [*range(49), *range(1, 153)]
    assert first.start[0] == -4 * bps[0].score.ticks_per_crotchet
    changing = bps[12].score.bars
    assert set(zip(changing.numerator, changing.denominator, strict=True)) == {(4, 4), (6, 8)}


def test_stray_bar_numbers_are_outvoted_and_repeats_are_believed():
    measure = np.array([0, 1, 2, 9, 4, 5, 1, 2, 0], float)
    onset = np.arange(-1, 24, 3)
    onset[1:] -= 2
    bars = bps_bars(np.arange(0, 30, 3), onset, measure, [(0, "2/4"), (50, "6/8")], 1)
    assert bars.number.tolist() == [0, 1, 2, 3, 4, 5, 1, 2, 3]
    assert bars.start[0] == -3
    assert set(bars.numerator) == {6}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("jku-pdd", [6_421, 23, 91, 2_002]),
        ("jku-pdd-poly", [6_421, 26, 121]),
        ("jku-pdd-mono", [3_386, 31, 136]),
    ],
)
def test_jku_pdd_has_the_published_counts(shared, name, expected):
    assert totals(load_dataset(name, shared / "data"))[: len(expected)] == expected


def test_an_incomplete_copy_is_refused(tmp_path):
    for folder in ("bps-motif", "tismir2025/datasets/BPS_FH_Dataset", "jku-pdd/groundTruth"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("bps-motif", "jku-pdd-mono"):
        with pytest.raises(InputError, match=r"missing.*motivic data"):
            load_dataset(name, tmp_path)
