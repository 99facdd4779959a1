from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import motivic
from benchmarks.planted import sonata
from motivic.motifs import Motifs
from pipelines import learned
from scoreio.build import make_score
from scoreio.errors import LimitError
from scoreio.spelling import note_name

EXAMPLE = Path(__file__).parents[3] / "examples" / "example.musicxml"
OPENING = ["G4", "A4", "B4", "D5", "C5", "B4", "A4"]


@pytest.fixture(scope="module")
def score():
    return motivic.load(EXAMPLE)


def found(score, **options):
    return motivic.discover(score, **options).analysis.patterns


def as_lists(patterns):
    return [[rows.tolist() for rows in pattern] for pattern in patterns]


def prototype_names(score, patterns, index=0):
    rows = patterns[index][patterns.details[index].prototype]
    return [note_name(score.pitch[row], score.morphetic[row]) for row in rows]


def bare(score, later=0, higher=0):
    onset, pitch = score.onset + later, score.pitch + higher
    return make_score(onset, score.duration, pitch, score.ticks_per_crotchet)


def test_the_default_ranks_the_opening_idea_first_and_names_its_forms(score):
    patterns = found(score)
    assert prototype_names(score, patterns) == OPENING
    forms = Motifs(score, patterns)[0].forms
    assert {"transposed", "inverted"} <= set(forms)
    confidences = [each.confidence for each in patterns.details]
    assert confidences == sorted(confidences, reverse=True)
    assert 0 < confidences[-1] <= confidences[0] < 1


def test_users_can_ask_for_more_or_fewer_and_no_two_are_near_duplicates():
    score = sonata(0)[0]
    usual, many = found(score), found(score, top=30)
    assert len(many) > len(usual) > len(found(score, top=1)) == 1
    notes = [set(np.concatenate(pattern)) for pattern in many]
    for one, other in combinations(notes, 2):
        assert 2 * len(one & other) <= min(len(one), len(other))


def test_notes_alone_are_enough_in_any_key_and_at_any_time(score):
    patterns = found(bare(score))
    assert prototype_names(score, patterns) == OPENING
    moved = bare(score, later=9 * score.ticks_per_crotchet, higher=-5)
    assert as_lists(found(moved)) == as_lists(patterns)


@pytest.mark.parametrize("part", ["melody", "eight bars"])
def test_a_part_of_the_piece_still_gives_the_opening_idea(score, part):
    some = score.select(score.staff == 0) if part == "melody" else motivic.load(score, bars="1-8")
    assert prototype_names(some, found(some))[:6] == OPENING[:6]


def test_another_filter_decides_which_notes_belong(score):
    class Bass:
        def probabilities(self, score):
            return (score.staff == 1).astype(float)

    analysis = motivic.discover(score, mnid=Bass()).analysis
    assert analysis.probability.tolist() == score.staff.tolist()
    assert score.staff[analysis.patterns.covered(len(score))].mean() > 0.9


def test_adding_levels_changes_no_motif(score):
    motifs, everything = found(score), found(score, level="all")
    assert len(everything) > len(motifs)
    assert as_lists(everything)[: len(motifs)] == as_lists(motifs)
    assert as_lists(everything)[len(motifs) :] == as_lists(found(score, level="theme,section"))


@pytest.mark.parametrize("count", [1, 2, 3, 12])
def test_music_that_never_repeats_has_no_motifs(count):
    gap = np.arange(1, count + 1)
    pitch = 60 + np.cumsum(gap * (-1) ** gap)
    assert not len(found(make_score(gap.cumsum(), gap + 1, pitch, 4)))


def test_a_figure_played_just_twice_is_found():
    score = make_score(np.arange(8), np.ones(8), [60, 64, 67, 62] * 2, 1)
    assert as_lists(found(score)) == [[[0, 1, 2, 3], [4, 5, 6, 7]]]


def test_random_notes_give_no_confident_motif():
    pitch = np.random.default_rng(0).integers(55, 80, 400)
    patterns = found(make_score(np.arange(400), np.ones(400), pitch, 1))
    assert all(each.confidence < 0.35 for each in patterns.details)


def test_too_many_notes_are_refused_with_the_way_out(score, monkeypatch):
    monkeypatch.setattr(learned, "MOST_NOTES", 100)
    with pytest.raises(LimitError, match=r"long.*at most 100 notes.*--bars"):
        found(replace(score, source=Path("long.mid")))


@pytest.mark.parametrize(
    ("file", "opening"),
    [
        ("musicxml/beethoven_symphony5_1_piano.mxl", "G G G Eb"),
        ("musicxml/beethoven_fur_elise.mxl", "E D# E D#"),
        ("kern/bach_invention_01.krn", "C D E F D"),
        ("kern/haydn_op76_3_2.krn", "G A B A"),
    ],
)
def test_famous_openings_are_among_the_first_two(shared, file, opening):
    score = motivic.load(shared / "scores" / file)
    patterns = found(score)
    names = [
        " ".join(x[:-1] for x in prototype_names(score, patterns, k))
        for k in range(len(patterns))[:2]
    ]
    assert any(each.startswith(opening) for each in names)
