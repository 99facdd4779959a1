from dataclasses import replace

import numpy as np
import pytest

from rpd.cosiatec import Cosiatec
from rpd.siatec import Siatec
from rpd.siatec_compress import SiatecCompress
from rpd.siatec_cs import SiatecCS
from rpd.tec import candidates, ceilings, choice, mtps
from scoreio.errors import InputError, LimitError
from tests.rpd import naive_siatec as naive
from tests.rpd.scores import as_lists, random_score, score_of

TWINS = {
    Siatec: naive.siatec,
    SiatecCS: naive.siatec_cs,
    Cosiatec: naive.cosiatec,
    SiatecCompress: naive.siatec_compress,
}


def random_method(kind, rng):
    mode = str(rng.choice(["raw", "raw", "bb", "segment"]))
    if kind is Siatec:
        return Siatec(rng.choice([1, 1.5, 2, 2, 2.5]))
    if kind is SiatecCS:
        return SiatecCS(mode)
    pitch = str(rng.choice(["midi", "morphetic"]))
    return kind(pitch, rng.random() < 0.5, rng.choice([1, 1, 4]), mode)


def check_against_twin(kind, seed):
    score = random_score(seed, most_notes=30)
    method = random_method(kind, np.random.default_rng(seed))
    heights = score.morphetic if getattr(method, "pitch", "") == "morphetic" else score.pitch
    row_of = {}
    for row, point in enumerate(zip(score.onset.tolist(), heights.tolist(), strict=True)):
        row_of.setdefault(point, row)
    points, mode = sorted(row_of), getattr(method, "mode", "raw")
    tecs = TWINS[kind](points, method)

    found = method.discover(score)
    assert as_lists(found) == [
        [[row_of[point] for point in naive.widened(o, points, mode)] for o in tec.occurrences()]
        for tec in tecs
    ], (seed, method)
    if kind is not Siatec and tecs:
        encoding, covered = found.encoding, set().union(*map(naive.Tec.covered, tecs))
        assert [
            ([*map(tuple, pattern)], [*map(tuple, translators)])
            for pattern, translators in zip(encoding.patterns, encoding.translators, strict=True)
        ] == tecs
        assert encoding.compression_ratio == len(covered) / sum(map(naive.Tec.cost, tecs))


@pytest.mark.parametrize("kind", TWINS)
def test_equals_its_naive_twin(kind):
    for seed in range(80):
        check_against_twin(kind, seed)


@pytest.mark.parametrize("kind", TWINS)
def test_equals_its_naive_twin_when_split_into_many_jobs(kind, monkeypatch):
    monkeypatch.setattr(mtps, "BAND_PAIRS", 20)
    monkeypatch.setattr(mtps, "BAND_PAIRS_PER_POINT", 0)
    monkeypatch.setattr(mtps, "JOB_PAIRS", 50)
    monkeypatch.setattr(candidates, "JOB_PAIRS", 100)
    monkeypatch.setattr(candidates, "JOB_SHAPES", 1)
    monkeypatch.setattr(choice, "TIER", 2)
    monkeypatch.setattr("rpd.tec.tecs.JOB_TECS", 2)
    for seed in range(80, 100):
        check_against_twin(kind, seed)


def test_cosiatec_equals_its_naive_twin_with_the_shortcuts_of_a_long_piece(monkeypatch):
    monkeypatch.setattr("rpd.cosiatec.FEW_POINTS", 0)
    monkeypatch.setattr(ceilings, "FEW_MTPS", 0)
    monkeypatch.setattr(ceilings, "JOB_MTPS", 20)
    for seed in range(100, 160):
        check_against_twin(Cosiatec, seed)


@pytest.mark.parametrize("remove_redundant", [False, True])
def test_cosiatec_takes_the_same_tecs_as_when_every_round_seeks_them_all(
    remove_redundant, monkeypatch
):
    rng, method = np.random.default_rng(0), Cosiatec("midi", remove_redundant, min_notes=1)
    onsets, pitches = rng.integers(0, 3, (6, 500)).cumsum(axis=1), rng.integers(60, 72, (6, 500))
    scores = [score_of(notes) for notes in np.dstack((onsets, pitches))]
    found = [as_lists(method.discover(score)) for score in scores]
    monkeypatch.setattr("rpd.cosiatec.FEW_POINTS", 500)
    assert found == [as_lists(method.discover(score)) for score in scores]


def test_morphetic_pitch_finds_a_diatonic_sequence():
    major = [60, 62, 64, 65, 67, 69, 71, 72]
    figure = [(0, 0), (1, 2), (3, 1), (7, 4), (12, 3)]
    notes = [(40 * k + time, k + step) for k in range(3) for time, step in figure]
    score = score_of(
        [(time, major[step]) for time, step in notes], morphetic=[60 + step for _, step in notes]
    )
    found = Cosiatec().discover(score)
    assert as_lists(found) == [np.arange(15).reshape(3, 5).tolist()]
    assert (found.encoding.pitch, found.encoding.compression_ratio) == ("morphetic", 15 / 7)
    assert found.encoding.translators[0].tolist() == [[0, 0], [40, 1], [80, 2]]


def test_rows_rise_where_spelling_crosses_pitch():
    chord = [(0, 59), (0, 60), (1, 70), (3, 76)]
    score = score_of(
        [(time + start, pitch) for start in (0, 20) for time, pitch in chord],
        morphetic=[60, 59, 66, 69] * 2,
    )
    assert as_lists(Cosiatec().discover(score)) == [[[0, 1, 2, 3], [4, 5, 6, 7]]]


def test_impossible_morphetic_pitches_are_refused():
    with pytest.raises(InputError, match="morphetic"):
        Cosiatec().discover(score_of([(0, 60), (1, 62)], morphetic=[60, 600]))


@pytest.mark.parametrize("mode", ["raw", "bb", "segment"])
def test_a_result_lists_counts_and_renumbers_its_notes(mode):
    score = score_of([(time, 60 + time * time % 7) for time in range(25)])
    found = replace(Siatec(1.3).discover(score), mode=mode)
    listed = as_lists(found)
    assert len(listed) > 3
    assert found.note_counts().tolist() == [sum(map(len, pattern)) for pattern in listed]
    assert as_lists(found.take([3, 0, 3])) == [listed[3], listed[0], listed[3]]
    assert as_lists(found.renumbered(2 * np.arange(len(score)))) == [
        [[2 * row for row in rows] for rows in pattern] for pattern in listed
    ]


def test_running_out_of_memory_is_a_refusal(monkeypatch):
    def exhaust(_):
        raise MemoryError

    monkeypatch.setattr(candidates, "find_mtps", exhaust)
    with pytest.raises(LimitError, match=r"ran out of memory.*--bars"):
        SiatecCS().discover(random_score(0))
