"""What holds for all five methods."""

import pickle

import numba
import numpy as np
import pytest

from rpd.cosiatec import Cosiatec
from rpd.csa import Csa
from rpd.csa import method as csa
from rpd.protocol import Method
from rpd.siatec import Siatec
from rpd.siatec_compress import SiatecCompress
from rpd.siatec_cs import SiatecCS
from rpd.tec import candidates, ceilings, mtps, points
from scoreio.errors import LimitError, ParameterError
from tests.rpd.scores import as_lists, score_of

METHODS = [Csa(), Siatec(), SiatecCS(), Cosiatec(), SiatecCompress()]
for_each_method = pytest.mark.parametrize("method", METHODS, ids=lambda m: type(m).__name__)


def tune(note_count):
    rng = np.random.default_rng(0)
    onset = rng.choice([0, 1, 2], note_count, p=[0.1, 0.7, 0.2]).cumsum()
    return np.column_stack((onset, rng.integers(60, 68, note_count)))


def listed(patterns):
    assert len(patterns) > 1
    every = patterns.take(np.arange(len(patterns)))
    return [a.tolist() for a in (every.notes, every.occurrence_offsets, every.pattern_offsets)]


@for_each_method
def test_follows_the_protocol_and_its_result_can_be_sent_between_processes(method):
    assert isinstance(method, Method)
    found = method.discover(score_of(tune(100)))
    assert listed(pickle.loads(pickle.dumps(found))) == listed(found)


@for_each_method
def test_threads_change_nothing(method, monkeypatch):
    score = score_of(tune(400))
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    expected = listed(method.discover(score))
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)
    monkeypatch.setattr(mtps, "JOB_PAIRS", 20_000)
    monkeypatch.setattr(candidates, "JOB_PAIRS", 5000)
    monkeypatch.setattr(ceilings, "JOB_MTPS", 500)
    monkeypatch.setattr(csa, "JOB_STARTS", 16)
    assert listed(method.discover(score)) == expected


@for_each_method
def test_shifts_the_time_unit_and_the_order_of_notes_change_nothing(method):
    notes, unit = tune(150), 2**40 + 1
    expected = listed(method.discover(score_of(notes)))
    assert (
        listed(method.discover(score_of(notes[::-1] + np.array([-(10**12), 60 - 12])))) == expected
    )
    assert listed(method.discover(score_of(notes * (unit, 1) - (0, 60), 2 * unit))) == expected


@for_each_method
@pytest.mark.parametrize(
    "notes",
    [
        [(0, 60)],
        [(0, 60), (2 * 10**9, 60)],
        [(0, 0), (1, 127), (3, 64), (7, 2), (12, 90), (20, 41)],
    ],
    ids=["one note", "two far apart", "no repeats"],
)
def test_nothing_to_find_is_an_empty_result(method, notes):
    score = score_of(notes)
    assert as_lists(method.discover(score)) == []
    nothing = method.discover(score.select(np.zeros(len(score), bool)))
    assert len(nothing) == len(nothing.take([]).notes) == len(list(nothing.blocks())) == 0


@for_each_method
def test_too_many_notes_are_refused(method, monkeypatch):
    monkeypatch.setattr(csa, "MAX_NOTES", 9)
    monkeypatch.setattr(points, "MAX_NOTES", 9)
    with pytest.raises(LimitError, match=r"over the limit of 9 .*--mnid skyline"):
        method.discover(score_of(tune(20)))


@for_each_method
def test_a_span_that_would_overflow_is_refused(method):
    with pytest.raises(LimitError, match="ticks"):
        method.discover(score_of([(0, 60), (2**54, 60)]))


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (Csa, "window", -1),
        (Csa, "max_gap", float("nan")),
        (Csa, "min_distance", float("inf")),
        (Csa, "onset_tolerance", "1"),
        (Csa, "pitch_tolerance", 0.5),
        (Csa, "similarity", 50),
        (Csa, "min_notes", 1),
        (Siatec, "min_ratio", 0.5),
        (SiatecCS, "mode", "box"),
        (Cosiatec, "pitch", "diatonic"),
        (Cosiatec, "remove_redundant", "no"),
        (SiatecCompress, "min_notes", True),
        (SiatecCompress, "mode", None),
    ],
)
def test_a_bad_setting_is_named(kind, name, value):
    with pytest.raises(ParameterError, match=f"^{name} must be"):
        kind(**{name: value})
