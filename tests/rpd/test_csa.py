from fractions import Fraction

import numpy as np
import pytest

from rpd.csa import Csa, method, partners
from rpd.csa.candidates import CsaCandidates
from rpd.csa.contexts import Rules
from rpd.csa.merging import MergedMotifs
from scoreio.errors import LimitError
from scoreio.patterns import Patterns
from tests.rpd import naive_csa as naive
from tests.rpd.scores import as_lists, score_of


def random_case(seed, note_count=45):
    """A wandering line with some chords, rests and a second staff, and any settings."""
    rng = np.random.default_rng(seed)
    onset = rng.choice([0, 1, 2, 5], note_count, p=[0.12, 0.7, 0.15, 0.03]).cumsum()
    pitch = 60 + rng.integers(0, rng.integers(2, 7), note_count)
    staff = rng.random(note_count) < rng.choice([0, 0.3])
    score = score_of(np.column_stack((onset, pitch - rng.choice([0, 12]) * staff)), staff=staff)
    return score, Csa(
        window=rng.choice([2.25, 4, 6, None]),
        pitch_tolerance=rng.integers(4),
        onset_tolerance=rng.choice([0, 0, 0, 0.5]),
        similarity=float(rng.choice([0.3, 0.5, 0.5, 0.7, 1])),
        max_gap=rng.choice([0.75, 1, 2]),
        min_distance=rng.choice([0, 1.25, 2]),
        min_notes=rng.choice([2, 3, 4, 4, 5]),
    )


def test_equals_its_naive_twin():
    motifs = 0
    for seed in range(100):
        score, csa = random_case(seed)
        expected = naive.csa(score, csa)
        assert as_lists(csa.discover(score)) == expected, (seed, csa)
        motifs += len(expected)
    assert motifs > 300


@pytest.mark.parametrize("limit", ["MAX_ENTRIES", "MAX_INDEX_WORDS"])
def test_the_index_of_starts_changes_nothing(limit, monkeypatch):
    cases = [random_case(seed, 300) for seed in range(15)]
    with_index = [csa.discover(score) for score, csa in cases]
    monkeypatch.setattr(partners, limit, 5)
    for (score, csa), expected in zip(cases, with_index, strict=True):
        found = csa.discover(score)
        assert np.array_equal(found.notes, expected.notes)
        assert np.array_equal(found.pattern_offsets, expected.pattern_offsets)


def test_merging_keeps_the_order_of_a_list_sorted_after_each_candidate():
    for seed in range(150):
        rng = np.random.default_rng(seed)
        threshold = Fraction(rng.choice(["1/3", "1/2", "7/10"]))
        found = [
            [
                sorted({first, *(first + rng.integers(1, 7, 4)).tolist()})
                for first in np.unique(rng.integers(58, 66, 3)).tolist()
            ]
            for _ in range(20)
        ]
        motifs = MergedMotifs(80, Rules(0, 0, 0, 0, 0, 0, *threshold.as_integer_ratio()))
        for job in map(Patterns.from_lists, (found[:3], found[3:])):
            motifs.add(CsaCandidates(job.notes, job.occurrence_offsets, job.pattern_offsets, 0))
        assert as_lists(motifs.patterns()) == naive.merge(found, threshold), seed


def test_an_onset_tolerance_admits_a_dotted_rhythm():
    pitches = [60, 64, 62, 67, 71]
    onsets = [0, 2, 4, 6, 8, 32, 35, 36, 39, 40]
    score = score_of(list(zip(onsets, pitches * 2, strict=True)), 4)
    assert not len(Csa(window=4).discover(score))
    found = Csa(window=4, onset_tolerance=0.25).discover(score)
    assert as_lists(found) == [[[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]]]


@pytest.fixture
def no_merging(monkeypatch):
    monkeypatch.setattr(MergedMotifs, "add", lambda *_: pytest.fail("the search began"))


@pytest.mark.usefixtures("no_merging")
@pytest.mark.parametrize("limit", ["MAX_STEPS", "MAX_CANDIDATE_NOTES", "MAX_MATCHED_NOTES"])
def test_each_limit_names_the_way_out(limit, monkeypatch):
    monkeypatch.setattr(method, limit, 10)
    with pytest.raises(LimitError, match=r"csa would .*window=4"):
        Csa().discover(score_of([(time, 60) for time in range(100)]))


@pytest.mark.usefixtures("no_merging")
@pytest.mark.parametrize("preset", Csa.PRESETS)
@pytest.mark.parametrize("ticks", [1, 2, 4], ids=["quavers", "crotchets", "minims"])
def test_a_note_repeated_without_end_is_refused_before_the_search(preset, ticks):
    with pytest.raises(LimitError, match="so many passages are alike"):
        Csa(**Csa.PRESETS[preset]).discover(score_of([(ticks * k, 60) for k in range(10_000)]))


def test_the_sample_meets_many_phases_of_music_with_its_own_period():
    stride = method.SAMPLE_STRIDE
    assert len(set(method._sample_of(np.arange(stride**2)) % stride)) > stride / 2


def test_equals_its_naive_twin_where_a_step_passes_a_huge_chord():
    figure = [(0, 100), *((1, pitch) for pitch in range(20, 90)), (2, 102), (3, 104), (4, 101)]
    score = score_of([(time + start, pitch) for start in (0, 12) for time, pitch in figure])
    csa = Csa(window=2.5)
    assert as_lists(csa.discover(score)) == naive.csa(score, csa) != []
