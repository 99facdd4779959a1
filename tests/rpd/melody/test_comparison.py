from fractions import Fraction

import numpy as np
import pytest

from rpd.melody.closeness import BEST_VARIED, closeness
from rpd.melody.comparison import compare
from rpd.melody.kinship import Family, derivations
from rpd.melody.relation import Kind, PitchInterval
from scoreio.arrays import offsets_of
from scoreio.build import make_score
from scoreio.load import load_score
from scoreio.patterns import Details, Patterns
from tests.rpd.scores import random_score

MODEL = "C4:2 G4:1 F4 E4:2 A4 G4 C5:1 B4"


def notes_of(text):
    """(onset, duration, pitch, step) from names with lengths in quavers, as in a query."""
    notes, time, length = [], 0, 1
    for word in text.split():
        chord, _, digits = word.partition(":")
        length = float(digits or length)
        for name in chord.split("+"):
            step, octave = "CDEFGAB".index(name[0]), int(name[-1]) - 4
            pitch = 12 * octave + (0, 2, 4, 5, 7, 9, 11)[step] + name.count("#") - name.count("b")
            notes.append((4 * time, 4 * length, 60 + pitch, 60 + 7 * octave + step))
        time += length
    return np.array(notes, int)


def passages(*texts):
    """One score with the passages one after another, and the rows of each."""
    parts = [notes_of(text) + np.array([1000 * k, 0, 0, 0]) for k, text in enumerate(texts)]
    onset, duration, pitch, step = np.concatenate(parts).T
    score = make_score(onset, duration, pitch, 8, morphetic=step, staff=0)
    return score, np.split(np.arange(len(score)), np.cumsum([len(x) for x in parts])[:-1])


def relation(copy, model=MODEL, **options):
    score, (old, new) = passages(model, copy)
    return compare(score, old, [new], **options)[0]


@pytest.mark.parametrize(
    ("copy", "words", "expected"),
    [
        (MODEL, "exact", 1),
        ("B#3:2 G4:1 E#4 Fb4:2 A4 G4 C5:1 Cb5", "exact", 1),
        ("G4:2 D5:1 C5 B4:2 E5 D5 G5:1 F#5", "transposed up a perfect 5th", 0.98),
        ("G5:2 D6:1 C6 B5:2 E6 D6 G6:1 Gb6", "transposed up an octave and a perfect 5th", 0.98),
        ("C2:2 G2:1 F2 E2:2 A2 G2 C3:1 B2", "transposed down two octaves", 0.98),
        ("F#4:2 C#5:1 B4 A#4:2 D#5 C#5 F#5:1 E#5", "transposed up an augmented 4th", 0.98),
        ("Gb4:2 Db5:1 Cb5 Bb4:2 Eb5 Db5 Gb5:1 F5", "transposed up a diminished 5th", 0.98),
        ("A3:2 E4:1 D4 C4:2 F4 E4 A4:1 G4", "transposed diatonically down a 3rd", 0.95),
        ("B3:2 F4:1 E4 D4:2 G4 F4 B4:1 A4", "transposed diatonically down a 2nd", 0.95),
        ("C4:2 G4:1 F4 Eb4:2 Ab4 G4 C5:1 B4", "altered accidentals", 0.95),
        ("C5:2 G5:1 F5 Eb5:2 Ab5 G5 C6:1 B5", "transposed up an octave, altered accidentals", 0.95),
        ("G4:2 C4:1 D4 E4:2 B3 C4 G3:1 A3", "inverted", 0.92),
        ("C4:4 G4:2 F4 E4:4 A4 G4 C5:2 B4", "augmented", 0.92),
        ("G4:1 C4:0.5 D4 E4:1 B3 C4 G3:0.5 A3", "inverted, diminished", 0.92),
    ],
)
def test_strict_forms(copy, words, expected):
    found = relation(copy)
    assert (str(found), found.closeness, found.changes) == (words, expected, ())


@pytest.mark.parametrize(
    ("copy", "words"),
    [
        ("C4:2 G4:1 F4 E4:2", "head only (4 notes)"),
        ("D4:4 A4:2 G4 F#4:4 B4", "augmented, transposed up a major 2nd, head only (5 notes)"),
        ("E4:2 A4 G4 C5:1 B4", "tail only (5 notes)"),
        ("G4:1 F4 E4:2 A4 G4", "middle only (5 notes)"),
        ("G4:1 F4 E4:2 A4 G4 C5:1 B4", "first note omitted"),
        (f"{MODEL} A4 G4", "extended by 2 notes"),
        (f"B3:1 {MODEL}", "extended at the start by a note"),
        ("C4:2 G4:1 F4 E4:2 C5 B4 E5:1 D5", "fourth interval widened from a 4th to a 6th"),
        ("C4:2 G4:1 F4 E4:2 C5 G4 C5:1 B4", "fifth note changed"),
        ("C4:2 G4:1 F4 E4:2 A4 G4 F4:1 D4", "ending changed"),
        ("G4:2 C4:1 D4 E4:2 B3 C4 G3:1 E3", "inverted, last note changed (turned down a 3rd)"),
        ("C4:1 E4 G4 F4 E4 F4:0.5 G4 A4:2 G4 C5:1 B4", "decorated"),
        ("C4:2 G4 E4 A4 G4 C5:1 B4", "simplified"),
        ("C4:2 G4:1.5 F4:0.5 E4:2 A4 G4 C5:1 B4", "rhythm changed"),
        ("C4:2 C4:1 A4 A4:2 G4 D5 D4:1 D4", "same rhythm with other pitches"),
        ("C4:2 D4:1 B3 G3:2 F4 C4 D4:1 F3", "same rhythm and contour with other intervals"),
        ("B4:1 C5:2 G4 A4 E4:1 F4 G4:2 C4", "retrograde"),
        (
            "G4:2 C5:1 C5 B4:2 E5 D5 G5:1 F#5",
            "tonal answer up a 5th, second note changed",
        ),
        ("E3+C4:2 G4:1 F4 C4+E4:2 A4 G4 C5:1 B4", "lower notes changed"),
    ],
)
def test_changes(copy, words):
    found = relation(copy)
    assert str(found) == words
    assert (0.25 if "other pitches" in words else 0.5) <= found.closeness <= BEST_VARIED


@pytest.mark.parametrize("copy", ["C4", "F#5:3 F#5:0.5 F#5:5 F#3:0.25 F#5", "C4:1 D4 " * 8])
def test_unrelated_passages_are_far(copy):
    assert relation(copy).closeness < 0.4


@pytest.mark.parametrize(
    ("copy", "words"),
    [
        ("D4:2 A4:1 G4 F#4:2 D4 E4 B3", "transposed up a major 2nd, ending changed"),
        ("B4:2 D4:1 D4 F#4:2 B4 A4 D5", "transposed up a major 2nd, opening changed"),
    ],
)
def test_half_of_a_melody_in_one_run_is_more_than_its_rhythm(copy, words):
    assert str(relation(copy, "C4:2 G4:1 F4 E4:2 A4 G4 C5")) == words


def test_ornaments_that_happen_to_mirror_the_melody_are_no_inversion():
    # The run from A4 to E4 mirrors the model from its second note on.
    florid = "C4:1 A4:0.5 B4 C5 G4 A4 E4 F4:1 F4 D4:2 A4 G4 C5"
    found = relation(florid, "C4:4 G4:1 F4 E4:2 A4 G4 C5")
    assert str(found) == "fourth note changed, decorated"


def test_one_mirrored_move_is_no_inversion():
    assert str(relation("C4:1 Bb3 G4", "Eb4:1 F4 G4")) == "same rhythm with other pitches"
    assert relation("C4:1 C4 C4 F4", "G4:1 G4 G4 Eb4").inverted


def test_a_tonal_answer_may_be_in_the_other_mode():
    found = relation("C5:1 B4 C5 D5 G4 C5 B4 A4 B4", "G4:1 Eb4 F4 G4 C4 F4 Eb4 D4 Eb4")
    assert str(found).startswith("tonal answer up a 5th, first note changed")


def test_altered_accidentals_are_marked_in_any_octave():
    assert relation("C5:2 G5:1 F5 Eb5:2 Ab5 G5 C6:1 B5").differing == (3, 4)


def test_a_florid_return_is_counted_as_decorated_though_a_note_is_changed():
    florid = "C4:1 A4:0.5 B4 C5 G4 A4 E4 F4:1 F4 D4:2 A4 G4 C5"
    assert relation(florid, "C4:4 G4:1 F4 E4:2 A4 G4 C5").form == "decorated"
    assert relation("C4:2 G4:1 F4 E4 G4 D5:2 G4 C5:1 B4").form == "notes changed"


def test_half_of_the_notes_at_their_own_pitch_are_heard_among_ornaments():
    florid = "D4:1 E4 G4 A4:0.5 B4 E4:1 D4 B4 C5 G4 F4 A4:0.5 F4 B4:1"
    assert str(relation(florid)).endswith("changed, decorated")


def test_of_two_like_stretches_the_literal_one_is_meant():
    sequence = "G4:1 A4 B4:3 D5:1 C5 B4 A4:4 A4:1 B4 C5:3 E5:1 D5 C5 B4"
    assert str(relation("G4:1 A4 B4:3 D5:1 C5 B4 A4", sequence)) == "head only (7 notes)"


def test_a_chromatic_scale_is_no_copy_of_a_major_one():
    found = relation("C4 C#4 D4 D#4 E4 F4 F#4", "C4 D4 E4 F4 G4 A4 B4")
    assert found.closeness <= BEST_VARIED
    assert found.changes


def test_the_relation_is_typed_and_aligns_the_notes():
    found = relation("D4:4 A4:2 G4 F#4 G4 D5:4 A4 D5:2 C#5")
    assert (found.speed, found.transposition) == (Fraction(2), PitchInterval(1, 2))
    assert found.kinds == (Kind.NOTES, Kind.DECORATED)
    assert found.partners == (0, 1, 2, 3, None, 4, 5, 6, 7)
    assert found.differing == (4, 5)


def test_lower_notes_are_aligned_too():
    found = relation("D3+A3+D4:2 A4:1 B3+G4 D4+F#4", "C3+G3+C4:2 G4:1 D4+F4 C4+E4")
    assert found.partners == (0, 1, 2, 3, None, 5, 6, 7)
    assert found.differing == (4,)


def test_a_prototype_without_rhythm_matches_any():
    assert str(relation("C4:1 G4:3 F4 E4:1 A4 G4:5 C5 B4", timed=False)) == "exact"
    assert str(relation("C4:1 G4:3 F4 E4:1 G4 A4 G4:5 C5 B4", timed=False)) == "decorated"


def test_scores_with_other_time_units_are_compared_in_crotchets():
    score, (rows,) = passages(MODEL)
    for ticks, words in (24, "exact"), (12, "augmented"):
        other = make_score(3 * score.onset, score.duration, score.pitch, ticks)
        assert str(compare(other, rows, [rows], source=score)[0]) == words


def test_a_long_section_with_a_passage_put_in():
    rng = np.random.default_rng(0)
    gaps, tune = rng.integers(1, 4, 3060), rng.integers(60, 80, 3060)
    kept = np.r_[:1200, 1260:3060]
    gap, pitch = np.r_[gaps[kept], gaps], np.r_[tune[kept], tune + 5]
    onset = np.cumsum(gap) - gap
    score = make_score(np.tile(onset, 2), np.tile(gap, 2), np.r_[pitch, pitch - 16], 2, staff=0)
    (found,) = compare(score, np.arange(6000), [np.arange(6000, len(score))])
    assert str(found) == "transposed up a perfect 4th, 60 notes inserted, lower notes changed"
    assert found.closeness > 0.85
    assert len(found.differing) <= 122


@pytest.mark.parametrize("seed", range(60))
def test_any_passages_have_a_consistent_relation(seed):
    score, rng = random_score(seed), np.random.default_rng(seed)
    model, *copies = (np.unique(rng.integers(0, len(score), rng.integers(1, 14))) for _ in range(9))
    copies.append(model)
    timed = bool(seed % 3)
    found = compare(score, model, copies, timed=timed)
    offsets = offsets_of([len(rows) for rows in copies])
    together = closeness(score, model, np.concatenate(copies), offsets, timed=timed)
    assert [each.closeness for each in found] == together.tolist()
    assert str(found[-1]) == "exact"
    for rows, each in zip(copies, found, strict=True):
        assert each == compare(score, model, [rows], timed=timed)[0]
        assert 0 <= each.closeness <= 1
        assert bool(each.changes) == (each.closeness <= BEST_VARIED)
        partners = [old for old in each.partners if old is not None]
        assert len(set(partners)) == len(partners) <= len(each.partners) == len(rows)


def test_occurrences_fall_into_forms():
    mirror, other = "G4:2 C4:1 D4 E4:2 B3 C4 G3:1 A3", "C4:0.5 C4 C4 C4:6 F#5"
    higher = "G4:2 D5:1 C5 B4:2 E5 D5 G5:1 E5"
    score, occurrences = passages(mirror, MODEL, higher, mirror, other)
    models, form = Family(score, occurrences, 1).groups
    assert (models, form.tolist()) == ([1, 0, 4], [1, 0, 0, 1, 2])


def test_motifs_that_derive_from_another():
    texts = "G4:2 C4:1 D4 E4:2 B3 C4 G3:1 A3", "C4:1 D4 E4 F4", "D4:2 A4:1 G4 F#4", "C4:2 G4:1 F4"
    score, (model, *others) = passages(MODEL, *texts)
    details = [*[Details()] * len(others), Details("theme")]
    found = derivations(score, Patterns.from_lists([[rows] for rows in (*others, model)], details))
    words = {label: [*map(str, each)] for label, each in found.items() if each}
    assert words == {"M1": ["T1 inverted"], "M3": ["the head of T1", "the head of M1 inverted"]}


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ("D4:3 B3:1 E4", "E4:2 G4:4 D4", ["M1 inverted, rhythm changed"]),
        ("D4:3 E4:1 C4", "G4:2 A4:4 F4", []),
        ("C4:3 G4:1 E4", "F4:2 C5:4 A4", []),
        ("C4:3 D4:1 G4 A4", "F4:1 G4:4 C5:1 D5", []),
    ],
)
def test_only_a_telling_shape_is_related_in_another_rhythm(first, second, words):
    score, rows = passages(first, second)
    found = derivations(score, Patterns.from_lists([[each] for each in rows]))
    assert [*map(str, found["M2"])] == words


@pytest.mark.shared
def test_a_nocturnes_ornamented_returns_are_decorated(shared):
    score = load_score(shared / "scores" / "musicxml" / "chopin_nocturne_op9_2.mxl")
    tune = np.flatnonzero(score.staff == 0)
    bar = score.bars.number[score.bars.index_at(score.onset[tune])]
    model, *returns = (
        tune[np.searchsorted(bar, first) - 1 : np.searchsorted(bar, first + 2)]
        for first in (1, 5, 13, 21)
    )
    for each in compare(score, model, returns):
        assert Kind.DECORATED in each.kinds
        assert not each.inverted
        assert each.closeness > 0.55
